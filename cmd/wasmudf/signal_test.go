//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestInterruptCleansUp(t *testing.T) {
	t.Parallel()
	module := built(t, faultyGuest)
	stream := warm(t, "n\n1\n", "run", module, "-", "-f", "double(n) as m", "--format", "arrows").stdout
	for name, c := range map[string]struct{ call, input string }{
		"busy guest":  {"spin(n)", stream},
		"silent pipe": {"double(n)", stream[:len(stream)-8]}, // without its end marker
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			cmd, stderr := process(t, "run", module, "-", "-f", c.call, "-o", filepath.Join(dir, "out.csv"))
			stdin, err := cmd.StdinPipe()
			check(t, err)
			check(t, cmd.Start())
			_, err = io.WriteString(stdin, c.input)
			check(t, err)
			exited := make(chan error, 1)
			go func() { exited <- cmd.Wait() }()

			// The temporary file shows that the run has begun.
			for entries := []os.DirEntry{}; len(entries) == 0; entries, _ = os.ReadDir(dir) {
				select {
				case err := <-exited:
					t.Fatalf("ended early with %v: %s", err, stderr)
				case <-time.After(10 * time.Millisecond):
				}
			}
			check(t, cmd.Process.Signal(os.Interrupt))
			if err := <-exited; err == nil {
				t.Fatal("the run succeeded")
			}
			outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, exitInterrupted, "interrupted")
			wantFiles(t, dir, 0)
		})
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	check(t, err)
	defer func() { check(t, w.Close()) }()
	check(t, r.Close())
	module := built(t, goGuest)
	for _, args := range [][]string{
		{"run", module, "-", "-f", "gcd(a, b)"}, {"inspect", module}, {"version"}, {"completion", "bash"}, {"new", t.TempDir()},
	} {
		cmd, stderr := process(t, args...)
		cmd.Stdin, cmd.Stdout = strings.NewReader(pairs), w
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitClosedPipe || stderr.Len() > 0 {
			t.Errorf("%s: got %v and %q", args[0], err, stderr)
		}
	}
}
