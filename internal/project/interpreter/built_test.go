package interpreter_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/runtime"
)

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(t, err)
	return content
}

func built(t *testing.T) string {
	t.Helper()
	dir, err := interpreter.Find()
	if err != nil && os.Getenv("WASMUDF_NO_SKIP") == "" {
		t.Skip(err)
	}
	testkit.Must(t, err)
	return dir
}

// The checks are in testdata/checks.py. A compile takes many seconds, so the quick test makes only one: of
// the interpreter that has everything, on the engine with the smaller stack.
func TestInterpreterAnswersAsOnLinux(t *testing.T) {
	dir := built(t)
	files := map[string][]byte{
		interpreter.Stdlib:           read(t, dir, interpreter.Stdlib),
		interpreter.NumPy:            read(t, dir, interpreter.NumPy),
		"sdk/wasmudf/guest/_boot.py": read(t, "testdata", "checks.py"),
	}
	check := func(t *testing.T, engine, name string) {
		module := wasm.Attach(read(t, dir, name), files, nil)
		testkit.LoadBytes(t, testkit.Tenant(t, engine, runtime.Limits{}), module).Must("checked")
	}
	if os.Getenv("WASMUDF_LONG") == "" {
		check(t, "wazero", interpreter.NumPyWasm)
		return
	}
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		check(t, engine, interpreter.Wasm)
		check(t, engine, interpreter.NumPyWasm)
	})
}

func TestInterpreterHoldsNoPathOfItsBuild(t *testing.T) {
	dir := built(t)
	for _, name := range []string{interpreter.Wasm, interpreter.NumPyWasm} {
		for _, path := range []string{"/python/stages/", "/numpy/numpy/", "wasmudf-interpreter-"} {
			if bytes.Contains(read(t, dir, name), []byte(path)) {
				t.Errorf("%s has %s", name, path)
			}
		}
	}
}
