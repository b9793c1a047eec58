// Package udftest runs a guest's functions in the sandbox from go test, with Go values in and out.
//
//	got, err := udftest.Run[float64](t, "celsius(value)", []float64{32, 212})
//
// It drives the wasmudf command, which is the file named by the environment variable WASMUDF, or
// else is found on PATH. The guest is built once for each test binary, and runs on wazero.
// examples/events/sandbox_test.go is a whole test.
package udftest

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Run evaluates a call, written as for wasmudf run, over rows.
//
// Rows is a slice. A struct's fields are columns, named and tagged as in a guest; any other type is
// one column named "value". Pointers are nullable.
//
// The result has no input columns unless Flags asks for them with --keep. If Out is a struct with a
// column for each field, it gets those. Otherwise it gets the last result, without keys or error
// text. Times come in UTC, and empty lists and maps as nil.
//
// The error is that of the run. A guest that does not build, or a Go type that does not fit, fails
// the test. What the guest prints goes to the test's log.
func Run[Out, In any](t testing.TB, call string, rows []In, options ...Option) ([]Out, error) {
	t.Helper()
	r := &request{dir: ".", scratch: t.TempDir()}
	input := r.writeRows("input", rows)
	for _, o := range options {
		if o.apply != nil {
			o.apply(r)
		}
	}
	g, err := build(r.dir, r.scratch, r.files)
	module := r.write("guest.wasm", g.wasm)
	if err := cmp.Or(err, r.err); err != nil {
		t.Fatalf("udftest: %v", err)
	}

	args := []string{"run", module, input, "--function=" + call, "--engine=wazero", "--format=jsonl"}
	if g.keepsColumns(call, r.flags) {
		args = append(args, "--keep=") // or an input column could pass for a result of the same name
	}
	output, log, err := command(t.Context(), slices.Concat(args, r.files, r.flags)...)
	if log != "" {
		t.Log(strings.TrimSpace(log))
	}
	if _, ok := errors.AsType[runError](err); ok {
		return nil, err
	}
	var out []Out
	if err == nil {
		out, err = decodeRows[Out](output)
	}
	if err != nil {
		t.Fatalf("udftest: %v", err)
	}
	return out, nil
}

// request collects the files and flags of a run, and the first error in making them.
type request struct {
	dir, scratch string
	// files are the flags that grant side files.
	flags, files []string
	err          error
}

func (r *request) write(name string, content []byte) (path string) {
	path = filepath.Join(r.scratch, name)
	r.err = cmp.Or(r.err, os.WriteFile(path, content, 0o600))
	return path
}

func (r *request) writeRows(name string, rows any) (path string) {
	stream, err := encodeRows(rows)
	r.err = cmp.Or(r.err, err)
	return r.write(name+".arrows", stream)
}

// An Option changes a run. It can be used for any number of them.
type Option struct{ apply func(*request) }

// Dir names the guest's folder. The default is that of the package under test.
func Dir(dir string) Option { return Option{func(r *request) { r.dir = dir }} }

// Flags adds flags of wasmudf run, as in Flags("--group-by", "user", "--on-error", "null").
func Flags(flags ...string) Option {
	return Option{func(r *request) { r.flags = append(r.flags, flags...) }}
}

// File lets the guest read the file or folder at path under a name.
func File(name, path string) Option {
	return Option{func(r *request) { r.files = append(r.files, "--file="+name+"="+path) }}
}

// Right gives the second input of a cogroup.
func Right[In any](rows []In) Option { return rowsFlag("right", rows) }

// InitialState gives the rows that a stateful function starts from, with their key columns.
func InitialState[In any](rows []In) Option { return rowsFlag("initial-state", rows) }

func rowsFlag(name string, rows any) Option {
	return Option{func(r *request) { r.flags = append(r.flags, "--"+name, r.writeRows(name, rows)) }}
}

// NewState makes an empty state that lasts until the test ends. Each run that is given it is a
// micro-batch, which goes on from the last that succeeded.
func NewState(t testing.TB) Option { return Flags("--state", filepath.Join(t.TempDir(), "state")) }

// ProcessingTime sets the clock for timers and TTL. For event time, give Flags the flags
// --event-time and --watermark-delay, and the rows move the clock.
func ProcessingTime(now time.Time) Option {
	return Flags("--processing-time", now.UTC().Format(time.RFC3339Nano))
}

// Drain fires every timer that is set, after the rows.
func Drain() Option { return Flags("--drain") }
