package udftest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// runError is the message of a command that failed.
type runError string

func (e runError) Error() string { return string(e) }

// command runs wasmudf. Its log is what it printed before any error.
func command(ctx context.Context, args ...string) (output []byte, log string, err error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("WASMUDF"), "wasmudf"))
	if err != nil {
		return nil, "", fmt.Errorf(`%w; install wasmudf with "go install ./cmd/wasmudf" in a clone of it, `+
			"and put it on PATH or set WASMUDF to its path", err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stderr = &stderr
	output, err = cmd.Output()
	log = stderr.String()

	const prefix = "\nwasmudf: "
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		if at := strings.LastIndex("\n"+log, prefix); at >= 0 {
			return nil, log[:at], runError(strings.TrimSpace(log[at+len(prefix)-1:]))
		}
	}
	return output, log, err
}

// guest is a built module.
type guest struct {
	wasm      []byte
	Functions []struct {
		Name     string
		EvalType string `json:"eval_type"`
	}
}

// builds holds modules in memory, as nothing could delete a file when the test binary ends.
var builds sync.Map

// build starts the guest, to learn its functions, and so needs its side files.
func build(dir, scratch string, files []string) (guest, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return guest{}, err
	}
	once, _ := builds.LoadOrStore(fmt.Sprintf("%q %q", dir, files), sync.OnceValues(func() (g guest, err error) {
		// Listing the folder tells the cache of go test that the result depends on its files.
		if _, err := os.ReadDir(dir); err != nil {
			return g, err
		}
		path := filepath.Join(scratch, "built.wasm")
		if _, _, err := command(context.Background(), "build", dir, "-o", path); err != nil {
			return g, err
		}
		manifest, _, err := command(context.Background(), append([]string{"inspect", path, "--json", "--engine=wazero"}, files...)...)
		if err != nil {
			return g, err
		}
		if g.wasm, err = os.ReadFile(path); err != nil {
			return g, err
		}
		err = json.Unmarshal(manifest, &g)
		return g, err
	}))
	return once.(func() (guest, error))()
}

// keepsColumns reports whether a call's result would start with the input's columns.
func (g guest) keepsColumns(call string, flags []string) bool {
	name, _, _ := strings.Cut(call, "(")
	for _, f := range g.Functions {
		if f.Name == strings.TrimSpace(name) && slices.Contains([]string{"scalar", "scalar_iter", "table"}, f.EvalType) {
			return true
		}
	}
	return slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == "--frame" || name == "--range"
	})
}
