package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/internal/files"
	"github.com/wasmudf/wasmudf/internal/golden"
	"github.com/wasmudf/wasmudf/runtime"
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
		Long: `Build the guest in DIR, and run the cases DIR/tests/*.case. A case looks like this:

  call: add(a, b) as sum
  flags: --keep a
  -- input.csv --
  a,b
  1,2
  -- expected --
  a,sum
  1,3

In the place of the expected rows, "-- error --" gives text that the run's error must contain.
"-- next --" starts another micro-batch, with the same state, calls and flags.`,
		Example: "  wasmudf test ./pricing --thorough\n  wasmudf test --run refund --update",
		Args:    operands(0, 1, "at most one folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter, err := regexp.Compile(pattern)
			if err != nil {
				return usageError("--run: %v", err)
			}
			suite.Engines = []string{engine}
			if suite.VaryBatches && hasWasmtime && !cmd.Flags().Changed("engine") {
				suite.Engines = append(suite.Engines, "wasmtime")
			}
			return a.test(cmd.Context(), append(args, ".")[0], filter, suite)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&suite.Update, "update", false, "rewrite the expected rows of each case from its result")
	flags.StringVar(&pattern, "run", "", "run only the cases whose names match `REGEXP`")
	flags.BoolVar(&suite.VaryBatches, "thorough", false, "repeat each case in batches of 1 and 3 rows, and on every engine")
	flags.Var(oneOf(&engine, "auto", "wazero", "wasmtime"), "engine", "the engine; auto is wasmtime where it is built in")
	return cmd
}

func (a *app) test(ctx context.Context, dir string, filter *regexp.Regexp, suite golden.Suite) error {
	cases, err := golden.Load(dir, filter)
	if err != nil {
		return err
	}
	suite.ParseFlags = func(flags []string) error { return a.runCommand().ParseFlags(flags) }
	if err := suite.Check(cases); err != nil {
		return err
	}
	guest := &testedGuest{load: a.load, modules: map[sandbox]*module{}}
	defer guest.close()
	if err := guest.build(ctx, dir, suite.Engines); err != nil {
		return err
	}
	suite.Execute = guest.execute

	failed := 0
	for _, c := range cases {
		result, err := suite.Run(ctx, c)
		if err != nil {
			return err
		}
		verdict, details := "ok", ""
		if result.Failure != nil {
			failed++
			verdict, details = "FAIL", printableLines(strings.Join(result.Failure, "\n"), "    ")+"\n"
		} else if result.Updated {
			verdict = "updated"
		}
		if err := writeFile("-", a.stdout, fmt.Appendf(nil, "%-7s %s\n%s", verdict, files.Printable(result.Path), details)); err != nil {
			return err
		}
	}
	if err := writeFile("-", a.stdout, fmt.Appendf(nil, "%d passed, %d failed\n", len(cases)-failed, failed)); err != nil || failed == 0 {
		return err
	}
	a.stderr = io.Discard // the count is the last word
	return runtime.ErrFunction
}

// testedGuest runs the run command on one build, which it loads once for each sandbox.
type testedGuest struct {
	load    loader
	path    string
	modules map[sandbox]*module
	log     lockedBuffer
}

// build also loads the module, so that a bad one is reported once and not by every case.
func (g *testedGuest) build(ctx context.Context, dir string, engines []string) error {
	wasm, err := buildGuest(ctx, dir)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "wasmudf-test-")
	if err != nil {
		return err
	}
	g.path = filepath.Join(scratch, "guest.wasm")
	if err := os.WriteFile(g.path, wasm, 0o600); err != nil {
		return err
	}
	for _, engine := range engines {
		if _, err := g.module(ctx, g.path, sandbox{engine: engine}, nil); err != nil {
			return err
		}
	}
	return nil
}

// module is a loader whose modules stay open.
func (g *testedGuest) module(ctx context.Context, path string, s sandbox, _ io.Writer) (*module, error) {
	if g.modules[s] == nil {
		m, err := g.load(ctx, path, s, &g.log)
		if err != nil {
			return nil, err
		}
		g.modules[s] = m
	}
	return &module{Module: g.modules[s].Module, close: func() {}}, nil
}

func (g *testedGuest) execute(ctx context.Context, input string, flags []string) golden.Outcome {
	var stdout, stderr bytes.Buffer
	inner := &app{stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, load: g.module}
	status := inner.execute(ctx, append(append([]string{"run"}, flags...), "--", g.path, input))
	outcome := golden.Outcome{Rows: stdout.String(), Log: g.log.take()}
	if status != 0 {
		// Notes may come before the error.
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		outcome.Error = strings.TrimPrefix(lines[len(lines)-1], "wasmudf: ")
	}
	return outcome
}

func (g *testedGuest) close() {
	for _, m := range g.modules {
		m.close()
	}
	if g.path != "" {
		_ = os.RemoveAll(filepath.Dir(g.path))
	}
}

// lockedBuffer collects the logs of several modules.
type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.text.Reset()
	return b.text.String()
}
