package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/render"
	"github.com/wasmudf/wasmudf/internal/job"
	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/internal/project/golden"
)

func (a *app) testCommand() *cobra.Command {
	var (
		suite   golden.Suite
		pattern string
		engine  = "wazero"
	)
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Build a guest's folder and run its golden cases",
		Long: `Build the guest in DIR, and run the cases DIR/tests/*.case. In the place of DIR,
a .py file has its tests folder beside it. A case looks like this:

  call: add(a, b) as sum
  flags: --keep a
  -- input.csv --
  a,b
  1,2
  -- expected --
  a,sum
  1,3

In the place of the expected rows, "-- error --" gives text that the run's error
must contain. "-- next --" starts another micro-batch, with the same state, calls
and flags.`,
		Example: "  wasmudf test ./pricing --thorough\n  wasmudf test --run refund --update",
		Args:    operands(0, 1, "at most one folder or .py file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter, err := regexp.Compile(pattern)
			if err != nil {
				return usageError("--run: %v", err)
			}
			suite.Engines = []string{engine}
			if suite.VaryBatches && job.HasWasmtime && !cmd.Flags().Changed("engine") {
				suite.Engines = append(suite.Engines, "wasmtime")
			}
			return a.test(cmd.Context(), append(args, ".")[0], filter, suite)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&suite.Update, "update", false, "rewrite the expected rows of each case from its result")
	flags.StringVar(&pattern, "run", "", "run only the cases whose names match `REGEXP`")
	flags.BoolVar(&suite.VaryBatches, "thorough", false, "repeat each case in batches of 1 and 3 rows, and on every engine")
	flags.Var(oneOf(&engine, job.Engines...), "engine", engineHelp)
	return cmd
}

func (a *app) test(ctx context.Context, dir string, filter *regexp.Regexp, suite golden.Suite) error {
	folder := dir
	if build.IsPythonFile(dir) {
		folder = filepath.Dir(dir)
	}
	cases, err := golden.Load(folder, filter)
	if err != nil {
		return err
	}
	suite.ParseFlags = func(flags []string) error { return new(runFlags).parse(flags) }
	if err := suite.Check(cases); err != nil {
		return err
	}
	wasm, err := job.Sandbox{Engine: suite.Engines[0]}.Build(ctx, dir, a.stderr)
	if err != nil {
		return err
	}
	// Each run loads the module anew, from the compile cache, so that no case sees what another left
	// in the guest's global variables.
	load := func(s job.Sandbox, ctx context.Context, name string, log io.Writer) (*job.Module, error) {
		return s.Load(ctx, "the guest in "+name, wasm, log)
	}
	// A bad module is reported once, and not by every case.
	if !slices.ContainsFunc(cases, (*golden.Case).GrantsFiles) {
		module, err := load(job.Sandbox{Engine: suite.Engines[0]}, ctx, dir, io.Discard)
		if err != nil {
			return err
		}
		module.Close()
	}
	suite.Execute = func(ctx context.Context, input string, flags []string) golden.Outcome {
		var rows, log strings.Builder
		f := &runFlags{module: dir, spec: job.Spec{Input: job.Input{Paths: []string{input}}}}
		err := f.parse(flags)
		if err == nil {
			err = (&app{stdin: strings.NewReader(""), stdout: &rows, stderr: &log, load: load}).run(ctx, f)
		}
		if err != nil {
			return golden.Outcome{Error: explain(err), Log: log.String()}
		}
		return golden.Outcome{Rows: rows.String(), Log: log.String()}
	}

	failed := 0
	for _, c := range cases {
		result, err := suite.Run(ctx, c)
		if err != nil {
			return err
		}
		verdict, details := "ok", ""
		if result.Failure != nil {
			failed++
			verdict, details = "FAIL", render.PrintableLines(strings.Join(result.Failure, "\n"), "    ")+"\n"
		} else if result.Updated {
			verdict = "updated"
		}
		if err := files.WriteFile("-", a.stdout, fmt.Appendf(nil, "%-7s %s\n%s", verdict, render.Printable(result.Path), details)); err != nil {
			return err
		}
	}
	if err := files.WriteFile("-", a.stdout, fmt.Appendf(nil, "%d passed, %d failed\n", len(cases)-failed, failed)); err != nil || failed == 0 {
		return err
	}
	a.stderr = io.Discard // the count is the last word
	return fault.ErrFunction
}

// parse reads the flags of a case, which are those of run.
func (f *runFlags) parse(flags []string) error {
	cmd := &cobra.Command{}
	f.addFlags(cmd)
	return cmd.ParseFlags(flags)
}
