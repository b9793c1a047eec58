package golden

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Outcome is what a run gave.
type Outcome struct {
	// Rows is CSV with a header.
	Rows string
	// Error is the message of a run that failed.
	Error string
	Log   string
}

// Suite says how cases run.
type Suite struct {
	// ParseFlags checks flags as the run command does.
	ParseFlags func(flags []string) error
	// Execute is the run command, on the guest under test.
	Execute func(ctx context.Context, input string, flags []string) Outcome
	// Engines each run every case. Update takes its rows from the first.
	Engines []string
	// VaryBatches repeats each case with small batches, unless it sets their size itself.
	VaryBatches bool
	// Update rewrites the expected rows where they differ.
	Update bool
}

// Result is the verdict on a case.
type Result struct {
	Path    string
	Updated bool
	// Failure is empty if the case passed. Its lines hold text from the guest.
	Failure []string
}

// Check finds what is wrong with cases before the guest is built.
func (s Suite) Check(cases []*Case) error {
	for _, c := range cases {
		for _, r := range c.runs {
			for _, f := range r.flags {
				if err := s.ParseFlags([]string{f.arg()}); err != nil {
					return c.errorf(f.line, "%v", err)
				}
			}
			if r.expected == nil && r.fails == nil && !s.Update {
				return c.errorf(r.line, `there is no section "-- expected --" or "-- error --"; wasmudf test --update adds the expected rows`)
			}
		}
	}
	return nil
}

// variant is one way to run a case. Zero batchRows is the default.
type variant struct {
	engine    string
	batchRows int
}

func (s Suite) variants(c *Case) (all []variant) {
	sizes := []int{0}
	// The last run has the flags of all.
	if s.VaryBatches && !c.runs[len(c.runs)-1].has("--batch-rows") {
		sizes = append(sizes, 1, 3)
	}
	for _, engine := range s.Engines {
		for _, size := range sizes {
			all = append(all, variant{engine, size})
		}
	}
	return all
}

// Run runs a case. An error means that it could not.
func (s Suite) Run(ctx context.Context, c *Case) (Result, error) {
	result, updates := Result{Path: c.path}, map[*run]string{}
	for i, v := range s.variants(c) {
		failure, err := s.attempt(ctx, c, v, updates, s.Update && i == 0)
		if err != nil {
			return result, err
		}
		if failure == nil {
			continue
		}
		if v.batchRows > 0 {
			result.Failure = []string{fmt.Sprintf("the result depends on batching: it changes with --batch-rows %d on %s", v.batchRows, v.engine)}
		} else if i > 0 {
			result.Failure = []string{fmt.Sprintf("the result on %s is not that on %s", v.engine, s.Engines[0])}
		}
		result.Failure = append(result.Failure, failure...)
		return result, nil
	}
	if len(updates) > 0 {
		if err := c.rewrite(updates); err != nil {
			result.Failure = []string{err.Error()}
			return result, nil
		}
		result.Updated = true
	}
	return result, nil
}

// attempt goes through a case's runs from an empty state, and describes the first that fails.
// Rows in updates stand for the expected ones, and if record is set it adds those that differ.
func (s Suite) attempt(ctx context.Context, c *Case, v variant, updates map[*run]string, record bool) ([]string, error) {
	scratch, err := os.MkdirTemp("", "wasmudf-case-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	paths := map[string]string{}
	locate := func(name string) string { return cmp.Or(paths[name], c.diskPath(name)) }
	for _, r := range c.runs {
		delete(paths, r.input) // it may be on disk this time
		for _, file := range r.files {
			paths[file.name] = filepath.Join(scratch, file.name)
			if err := os.WriteFile(paths[file.name], []byte(file.text), 0o600); err != nil {
				return nil, err
			}
		}
		args := r.args(v, locate)
		if len(c.runs) > 1 || r.has("--batch-id") {
			args = append(args, "--state="+filepath.Join(scratch, "state"))
		}
		got := s.Execute(ctx, locate(r.input), args)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		got.Rows = unixLines(got.Rows)
		got.Error = strings.ReplaceAll(got.Error, scratch+string(filepath.Separator), "")

		want := *cmp.Or(r.expected, &section{line: r.line})
		if record && r.fails == nil && got.Error == "" && (r.expected == nil || diff(want, got.Rows) != nil) {
			updates[r] = got.Rows
		}
		want.text = cmp.Or(updates[r], want.text)
		if failure := c.judge(want, r.fails, got); failure != nil {
			for line := range strings.Lines(got.Log) {
				failure = append(failure, "log: "+strings.TrimSuffix(line, "\n"))
			}
			return failure, nil
		}
	}
	return nil, nil
}

func (r *run) args(v variant, locate func(string) string) []string {
	// Inputs spell a row of nulls as the expected rows do. The case's own flags come later, and so prevail.
	args := []string{"--format=csv", "--engine=" + v.engine,
		"--blank-rows=null", "--right-option=blank-rows=null", "--initial-state-option=blank-rows=null"}
	if v.batchRows > 0 {
		args = append(args, fmt.Sprint("--batch-rows=", v.batchRows))
	}
	for _, call := range r.calls {
		args = append(args, "--function="+call)
	}
	for _, f := range r.flags {
		if before, name, ok := f.file(); ok {
			f.values = []string{before + locate(name)}
		}
		args = append(args, f.arg())
	}
	return args
}

// judge says how an outcome differs from the rows, or from the error if one is wanted.
func (c *Case) judge(rows section, fails *section, got Outcome) []string {
	say := func(s section, format string, args ...any) []string {
		return strings.Split(c.errorf(s.line, format, args...).Error(), "\n")
	}
	switch {
	case fails == nil && got.Error != "":
		return say(rows, "want rows, but the run failed: %s", got.Error)
	case fails == nil:
		if lines := diff(rows, got.Rows); lines != nil {
			return append(say(rows, "the rows differ (- expected, + got)"), lines...)
		}
	case got.Error == "":
		return say(*fails, "want an error, but the run succeeded")
	default:
		for line := range strings.Lines(fails.text) {
			if line = strings.TrimSpace(line); !strings.Contains(got.Error, line) {
				return say(*fails, "want an error with %q, but got: %s", line, got.Error)
			}
		}
	}
	return nil
}
