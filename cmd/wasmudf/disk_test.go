//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func manyKeys() string {
	var text strings.Builder
	text.WriteString("k,n\n")
	for row := range 200_000 {
		fmt.Fprintf(&text, "%d,%d\n", row*7919%1000, row)
	}
	return text.String()
}

// runWithLittleDisk limits the size of files. That fails a write as a full disk does, and needs no privileges.
func runWithLittleDisk(t *testing.T, cmd *exec.Cmd) {
	// Compiling needs room too, so the code must be in the cache.
	first, _ := process(t, "run", built(t, goGuest), tempFile(t, "in.csv", "n\n1\n"), "-f", "total(n)", "--engine", "wazero")
	check(t, first.Run())
	shell, err := exec.LookPath("sh")
	check(t, err)
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", `ulimit -f 200 && exec "$@"`, "sh"}, cmd.Args...)
	cmd.Args = append(cmd.Args, "--engine", "wazero") // wasmtime keeps a guest's first memory in a file
	_ = cmd.Run()
}

func TestFullDiskLosesNoState(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	args := []string{"-f", "distinct_pages()", "--group-by", "user", "--state", dir, "-o", filepath.Join(out, "out.csv")}
	warm(t, "user,page\nada,/\n", append([]string{"run", built(t, goGuest), "-"}, args...)...).wantOutput(t, "")
	state, output := dump(t, dir), contentOf(t, filepath.Join(out, "out.csv"))

	input := tempFile(t, "in.csv", "user,page\n"+strings.TrimPrefix(manyKeys(), "k,n\n"))
	cmd, stderr := process(t, append([]string{"run", built(t, goGuest), input}, args...)...)
	runWithLittleDisk(t, cmd)
	outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, exitLimit, "no room for the state in "+dir)
	wantFiles(t, out, 1)
	if dump(t, dir) != state || contentOf(t, filepath.Join(out, "out.csv")) != output {
		t.Error("the failed run changed the state or the output")
	}
}

func TestFullDiskWhileSpilling(t *testing.T) {
	t.Parallel()
	spill, out := t.TempDir(), t.TempDir()
	cmd, stderr := process(t, "run", built(t, goGuest), tempFile(t, "in.csv", manyKeys()),
		"-f", "total(n)", "--group-by", "k", "--group-memory", "64KiB", "-o", filepath.Join(out, "out.csv"))
	cmd.Env = append(cmd.Env, "TMPDIR="+spill)
	runWithLittleDisk(t, cmd)
	outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, exitLimit, "cannot spill rows", spill, "TMPDIR")
	wantFiles(t, spill, 0)
	wantFiles(t, out, 0)
}

func TestInterruptWhileSpilling(t *testing.T) {
	t.Parallel()
	module, spill := built(t, goGuest), t.TempDir()
	stream := warm(t, manyKeys(), "run", module, "-", "-f", "identity()", "--format", "arrows").stdout
	cmd, stderr := process(t, "run", module, "-", "-f", "total(n)", "--group-by", "k", "--group-memory", "64KiB")
	cmd.Env = append(cmd.Env, "TMPDIR="+spill)
	stdin, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = stdin.Write([]byte(stream[:len(stream)-8])) // without its end marker
	check(t, err)
	for deadline := time.Now().Add(2 * time.Minute); !holdsFileIn(cmd.Process.Pid, spill); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run never spilled")
		}
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, exitInterrupted, "interrupted")
	wantFiles(t, spill, 0)
}

func holdsFileIn(pid int, dir string) bool {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			return true
		}
	}
	return false
}

func TestAGoGuestRunsWhereAddressesAreShort(t *testing.T) {
	t.Parallel()
	cmd, stderr := process(t, "run", built(t, goGuest), tempFile(t, "in.csv", "a\n12\n"), "-f", "gcd(a, 18)")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -v 32000000 && exec "$@"`, "sh"}, cmd.Args...)
	if out, err := cmd.Output(); err != nil || string(out) != "a,gcd\n12,6\n" {
		t.Errorf("got %q, %v and %s", out, err, stderr)
	}
}
