package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

// status gives a field of a process's status, or "" if the process is gone.
func status(pid int, field string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	value, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	return value
}

// awaitCompiler finds a child of parent that has begun to compile, and so has a limit on its time.
func awaitCompiler(t *testing.T, parent int) (pid int) {
	runtime.Eventually(t, "a child to begin", func() bool {
		found, _ := os.ReadDir("/proc")
		for _, entry := range found {
			if pid, _ = strconv.Atoi(entry.Name()); status(pid, "PPid") == strconv.Itoa(parent) {
				limits, _ := os.ReadFile(fmt.Sprintf("/proc/%d/limits", pid))
				if strings.Contains(strings.Join(strings.Fields(string(limits)), " "), "Max cpu time 62 ") {
					return true
				}
			}
		}
		return false
	})
	return pid
}

func awaitEnd(t *testing.T, pid int) {
	runtime.Eventually(t, "the child to end", func() bool {
		state := status(pid, "State")
		return state == "" || state[0] == 'Z'
	})
}

// asHost runs the current test again in a process of its own, after a shell command.
func asHost(t *testing.T, before string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", before+` && exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "WASMUDF_TEST_HOST=1", "TMPDIR="+t.TempDir())
	return cmd
}

func passAsHost(t *testing.T, before string) {
	if out, err := asHost(t, before).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func isHost() bool { return os.Getenv("WASMUDF_TEST_HOST") != "" }

func TestCancelKillsTheChild(t *testing.T) {
	bin := manyBranches()
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		rt := newRuntime(t, config)
		tenant, err := rt.Tenant("acme", runtime.Limits{})
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() {
			_, err := tenant.Load(ctx, bin)
			done <- err
		}()
		pid := awaitCompiler(t, os.Getpid())
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		awaitEnd(t, pid)
		must(t, rt.Close())
		if left, _ := filepath.Glob(filepath.Join(temp, "*")); len(left) > 0 || tenant.Usage().CompileTime == 0 {
			t.Errorf("the compile left %v, and was charged %v", left, tenant.Usage().CompileTime)
		}
	})
}

func TestChildDiesWithTheHost(t *testing.T) {
	bin := manyBranches()
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		if isHost() {
			load(t, newTenant(t, config, runtime.Limits{}), bin)
			return
		}
		host := asHost(t, "true")
		must(t, host.Start())
		pid := awaitCompiler(t, host.Process.Pid)
		must(t, syscall.Kill(pid, syscall.SIGSTOP)) // so that it can't end of itself
		must(t, host.Process.Kill())
		_ = host.Wait()
		awaitEnd(t, pid)
	})
}

func TestChildStaysWithinItsMemory(t *testing.T) {
	const budget = 128 << 20
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		// A child's peak begins at its parent's, so the host must be small.
		if !isHost() {
			passAsHost(t, "true")
			return
		}
		_, err := newTenant(t, config, runtime.Limits{CompileMemory: budget}).Load(t.Context(), manyFills())
		wantError(t, err, runtime.ErrCompile, "Limits.CompileMemory")
		var children syscall.Rusage
		must(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children))
		if peak := children.Maxrss << 10; peak > budget && !raceDetector() {
			t.Errorf("the child held %d MiB", peak>>20)
		}
	})
}

func TestFewAddresses(t *testing.T) {
	if raceDetector() {
		t.Skip("the race detector needs terabytes of addresses")
	}
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		if !isHost() {
			passAsHost(t, "ulimit -v 8000000")
			return
		}
		mod := load(t, newTenant(t, config, runtime.Limits{Memory: 16 << 20}), wat{run: `
			(drop (memory.grow (i32.const 1))) (i32.store (local.get $arg) (i32.const 7)) (call $result (i32.load (local.get $arg)))`}.bin(t))
		for range 50 {
			in := reserve(t, mod, guest.Reservation{})
			t.Cleanup(in.Release)
			if err := in.Run(t.Context(), nil, 100_000, 0); err != nil || result(in) != 7 {
				t.Fatalf("a grown memory gave %d, %v", result(in), err)
			}
			wantError(t, in.Run(t.Context(), nil, 1<<30, 0), runtime.ErrTrap, "outside its memory")
		}
	})
}

func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestNoRoomForCode(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		if !isHost() {
			passAsHost(t, "ulimit -f 0")
			return
		}
		_, err := newTenant(t, config, runtime.Limits{}).Load(t.Context(), withRun(""))
		wantError(t, err, runtime.ErrSpill, "cannot write the compiled code")
	})
}

func TestReplacedProgram(t *testing.T) {
	if isHost() {
		must(t, os.Remove(os.Args[0]))
		load(t, newTenant(t, runtime.Config{}, runtime.Limits{}), wat{}.bin(t))
		return
	}
	copied := filepath.Join(t.TempDir(), "host")
	passAsHost(t, `cp "$1" '`+copied+`' && shift && set -- '`+copied+`' "$@"`)
}
