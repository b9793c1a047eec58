// Wasmudf builds WebAssembly functions and runs them, sandboxed, over Arrow, Parquet and text files.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// stopGrace is how long an interrupted command gets to clean up.
const stopGrace = 3 * time.Second

// ballast is never touched, so it takes no memory. It keeps a small heap from being collected all the time.
var ballast []byte //nolint:unused // it only has to exist

func main() {
	// The heap is mostly rows, which cost the collector nothing to scan. By default it would let
	// garbage double what --group-memory allows.
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 128<<20)
		debug.SetGCPercent(25)
	}
	// A closed pipe must fail the write and not kill the process, or temporary files would stay.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // a second signal kills at once
		// A write to a full pipe, or a compile on wasmtime, does not notice the context.
		time.Sleep(stopGrace)
		os.Exit(exitInterrupted)
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run runs a command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return (&app{stdin: stdin, stdout: stdout, stderr: stderr, load: loadModule}).execute(ctx, args)
}

// app is the surroundings of a command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	load           loader
}

func (a *app) execute(ctx context.Context, args []string) (status int) {
	defer func() {
		if p := recover(); p != nil {
			status = a.report(ctx, fmt.Errorf("internal error: %v", p))
		}
	}()
	root := &cobra.Command{
		Use:           "wasmudf",
		Short:         "Run sandboxed WebAssembly functions over Arrow data",
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noSuchCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.AddCommand(a.newCommand(), a.runCommand(), a.inspectCommand(), a.buildCommand(), a.testCommand(), a.stateCommand(), a.serveCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError("%v; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	return a.report(ctx, root.ExecuteContext(ctx))
}

// noSuchCommand stands in for cobra's answer to an unknown command, which takes several lines.
func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError("there is no command %q; see %s --help", args[0], cmd.CommandPath())
	}
	return nil
}

// operands checks the number of a command's arguments.
func operands(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError("%s takes %s, but got %q; see %s --help", cmd.Name(), what, args, cmd.CommandPath())
		}
		return nil
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
