package python_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/python"
	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/runtime"
)

// The tests run one at a time, in one runtime, and share its log.
var (
	sandbox python.Sandbox
	logged  lines
)

type lines struct {
	slog.Handler
	all []string
}

func (l *lines) Enabled(context.Context, slog.Level) bool { return true }
func (l *lines) WithAttrs([]slog.Attr) slog.Handler       { return l }
func (l *lines) Handle(_ context.Context, r slog.Record) error {
	l.all = append(l.all, r.Message)
	return nil
}

// TestMain gives builds an empty cache, but keeps the user's for the interpreter's compiled code.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "wasmudf-test-")
	if err == nil {
		config := runtime.Config{Engine: testkit.Engine(testkit.Engines()[0]), CacheDir: cache.UserDir(), Logger: slog.New(&logged)}
		sandbox.Runtime, err = runtime.New(config)
	}
	if err == nil {
		err = testkit.UseCache(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// exporting is the end of a module whose function value gives an expression as text.
func exporting(expression string) string {
	return "\nfrom wasmudf.guest import export\n@export\ndef value(n: int) -> str:\n    return str(" + expression + ")\n"
}

// folder writes files. Content that starts with "-> " makes a link.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	testkit.Need(t, "python")
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			testkit.Must(t, os.Symlink(target, file))
		} else {
			testkit.Must(t, os.WriteFile(file, []byte(text), 0o600))
		}
	}
	return dir
}

func build(t *testing.T, path ...string) []byte {
	t.Helper()
	module, err := sandbox.Build(t.Context(), filepath.Join(path...))
	testkit.Must(t, err)
	return module
}

// wantError builds a path within dir, and leaves dir out of the error.
func wantError(t *testing.T, dir, path string, want ...string) string {
	t.Helper()
	_, err := sandbox.Build(t.Context(), filepath.Join(dir, path))
	if err == nil {
		t.Fatalf("it was built; want an error with %q", want)
	}
	got := strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("the error lacks %q:\n%s", text, got)
		}
	}
	return got
}

// load forgets what was logged before.
func load(t *testing.T, module []byte, options ...runtime.LoadOption) testkit.Module {
	t.Helper()
	tenant, err := sandbox.Runtime.Tenant(rand.Text(), runtime.Limits{})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, tenant.Close()) })
	logged.all = nil
	return testkit.LoadBytes(t, tenant, module, options...)
}

// value calls that function in a new instance.
func value(t *testing.T, m testkit.Module) string {
	t.Helper()
	return valueIn(t, m, handlers.Plan{Fresh: true})
}

func valueIn(t *testing.T, m testkit.Module, plan handlers.Plan) string {
	t.Helper()
	plan.Calls, plan.Workers = []handlers.Call{{Func: m.Must("value"), Args: handlers.Columns("n")}}, 1
	n := testkit.Array(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Int64, "[1]")
	out, err := handlers.Run(t.Context(), plan, testkit.Slices(testkit.Batch(t, "n", n)))
	testkit.Must(t, err)
	defer out.Release()
	rows, err := testkit.Rows(out)
	testkit.Must(t, err)
	return strings.Trim(strings.TrimPrefix(rows[0], "1,"), `"`)
}

func wantValue(t *testing.T, m testkit.Module, want string) {
	t.Helper()
	if got := value(t, m); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// attached lists a module's files under a folder, less bytecode.
func attached(t *testing.T, module []byte, under string) string {
	t.Helper()
	all, err := wasm.ReadAttachments(module, len(wasm.Split(module)))
	testkit.Must(t, err)
	names := map[string]bool{}
	for name := range all.Files() {
		if rest, ok := bytes.CutPrefix(name, []byte(under)); ok && !bytes.Contains(name, []byte("__pycache__")) {
			names[string(rest)] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), " ")
}

func wantAttached(t *testing.T, module []byte, under, want string) {
	t.Helper()
	if got := attached(t, module, under); got != want {
		t.Errorf("under %s the module has %q, want %q", under, got, want)
	}
}
