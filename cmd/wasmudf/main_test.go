package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job"
)

const (
	conformanceDir = "../../guests/conformance"
	goGuest        = conformanceDir + "/go"
	faultyGuest    = "testdata/faulty"

	// asCommand makes the test binary act as wasmudf, for tests that need a process.
	asCommand = "WASMUDF_TEST_AS_COMMAND"
)

// shared holds built guests and the compile cache, for all tests.
var shared string

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	var err error
	if shared, err = os.MkdirTemp("", "wasmudf-test-"); err == nil {
		err = testkit.UseCache(filepath.Join(shared, "cache"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(shared)
	os.Exit(status)
}

func engines() []string {
	if job.HasWasmtime {
		return []string{"wazero", "wasmtime"}
	}
	return []string{"wazero"}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// once computes each key's value once, however many goroutines ask.
func once[T any](memo *sync.Map, key any, compute func() (T, error)) (T, error) {
	get, _ := memo.LoadOrStore(key, sync.OnceValues(compute))
	return get.(func() (T, error))()
}

var builtGuests, loadedModules sync.Map

// built returns the path of a guest's module.
func built(t *testing.T, dir string) string {
	t.Helper()
	path, err := once(&builtGuests, dir, func() (string, error) {
		path := filepath.Join(shared, filepath.Base(dir)+".wasm")
		if got := wasmudf(t, "", "build", dir, "-o", path); got.status != 0 {
			return "", fmt.Errorf("building %s: %s", dir, got.stderr)
		}
		return path, nil
	})
	check(t, err)
	return path
}

// loadOnce is a loader that keeps modules for the life of the test binary. It drops their logs.
func loadOnce(s job.Sandbox, _ context.Context, path string, _ io.Writer) (*job.Module, error) {
	return once(&loadedModules, fmt.Sprintf("%q %#v", path, s), func() (*job.Module, error) {
		m, err := s.LoadPath(context.Background(), path, io.Discard)
		if err == nil {
			m.Close = func() {}
		}
		return m, err
	})
}

type outcome struct {
	status         int
	stdout, stderr string
}

// wasmudf runs a command line from scratch.
func wasmudf(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// warm runs a command line with a module that may already be loaded.
func warm(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	a := &app{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr, load: loadOnce}
	status := a.execute(t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

func (o outcome) wantOutput(t *testing.T, want string) {
	t.Helper()
	if o.status != 0 || o.stdout != want {
		t.Errorf("got %+v, want the output %q", o, want)
	}
}

// wantFailure checks the status, and that stderr is one line with those texts.
func (o outcome) wantFailure(t *testing.T, status int, texts ...string) {
	t.Helper()
	if o.status != status || !strings.HasPrefix(o.stderr, "wasmudf: ") || strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("got status %d and %q, want status %d and one line", o.status, o.stderr, status)
	}
	for _, text := range texts {
		if !strings.Contains(o.stderr, text) {
			t.Errorf("%q lacks %q", o.stderr, text)
		}
	}
}

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func wantFiles(t *testing.T, dir string, count int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	if len(entries) != count {
		t.Errorf("the folder holds %v, want %d files", entries, count)
	}
}

// process runs the test binary as the command.
func process(t *testing.T, args ...string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	self, err := os.Executable()
	check(t, err)
	cmd, stderr = exec.CommandContext(t.Context(), self, args...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(os.Environ(), asCommand+"=1"), stderr
	return cmd, stderr
}
