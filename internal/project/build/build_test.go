package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const one = "//wasmudf:export\nfunc One() int { return 1 }\n"

// userModule writes a Go module outside this one. Its go.mod points at this SDK, unless files has one.
func userModule(t *testing.T, files map[string]string) string {
	t.Helper()
	sdk, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir, "go.mod", fmt.Sprintf("module example.com/m\ngo 1.26.8\n"+
		"require github.com/wasmudf/wasmudf v0.0.0\nreplace github.com/wasmudf/wasmudf => %q\n", sdk))
	for name, text := range files {
		write(t, dir, name, text)
	}
	return dir
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// emptyCache gives the test a cache of its own, and leaves Go's where it is.
func emptyCache(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("WASMUDF_CACHE", dir)
	return filepath.Join(dir, "build", "compiled")
}

func mustBuild(t *testing.T, dir string) []byte {
	t.Helper()
	wasm, err := Guest(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return wasm
}

func TestSameSourceGivesSameBytes(t *testing.T) {
	var modules [2][]byte
	for i := range modules {
		emptyCache(t)
		dir := userModule(t, map[string]string{"f.go": "package m\n" + one})
		modules[i] = mustBuild(t, dir)
		if entries, _ := os.ReadDir(dir); len(entries) != 2 {
			t.Errorf("the guest's folder now holds %v", entries)
		}
	}
	if !bytes.Equal(modules[0], modules[1]) {
		t.Error("builds in two folders differ")
	}
}

func TestEditOfAnImportIsNoticed(t *testing.T) {
	emptyCache(t)
	dir := userModule(t, map[string]string{
		"f.go": "package main\nimport \"example.com/m/lib\"\n//wasmudf:export\nfunc F() string { return lib.Text() }\n",
	})
	for _, text := range []string{"the first text", "the other text"} {
		write(t, dir, "lib/lib.go", fmt.Sprintf("package lib\n//go:noinline\nfunc Text() string { return %q }\n", text))
		if !bytes.Contains(mustBuild(t, dir), []byte(text)) {
			t.Errorf("the module lacks %q", text)
		}
	}
}

func TestCache(t *testing.T) {
	dir, calls := emptyCache(t), 0
	get := func(input string, wantBuilds int) {
		t.Helper()
		got, err := builds.Cached([]string{input}, func() ([]byte, error) { calls++; return []byte(input), nil })
		if err != nil || string(got) != input || calls != wantBuilds {
			t.Fatalf("got %q, %v after %d builds; want %q after %d", got, err, calls, input, wantBuilds)
		}
	}
	get("a", 1)
	get("a", 1)
	entries, _ := os.ReadDir(dir)
	write(t, dir, entries[0].Name()+"/guest.wasm", "b")
	get("a", 2)
	get("b", 3)
	get("a", 3)
}

func TestErrors(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"no source":     {nil, "has no Go files"},
		"compile error": {map[string]string{"f.go": "package m\nvar x int = y\n" + one}, "./f.go:2:13: undefined: y"},
		"error in an import": {map[string]string{"f.go": "package m\nimport _ \"example.com/m/lib\"\n" + one, "lib/l.go": "package lib\nvar x = y"},
			"l.go:2:9: undefined: y"},
		"no directive":  {map[string]string{"f.go": "package m\n"}, "put the line //wasmudf:export right above"},
		"bad signature": {map[string]string{"f.go": "package m\n//wasmudf:export\nfunc F() {}"}, "f.go:3: F: it returns no value"},
		"no SDK":        {map[string]string{"f.go": "package m\n" + one, "go.mod": "module m\ngo 1.26.8\n"}, "go mod edit -require=github.com/wasmudf/wasmudf@v0.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Guest(t.Context(), userModule(t, c.files))
			wantError(t, err, c.want)
		})
	}
	t.Run("no folder", func(t *testing.T) {
		_, err := Guest(t.Context(), "absent")
		wantError(t, err, "absent is not a folder")
	})
	t.Run("no module", func(t *testing.T) {
		dir := t.TempDir()
		write(t, dir, "f.go", "package m\n"+one)
		_, err := Guest(t.Context(), dir)
		wantError(t, err, "go.mod file not found")
	})
	t.Run("no toolchain", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		_, err := Guest(t.Context(), ".")
		wantError(t, err, "install Go from")
	})
	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Guest(ctx, "."); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
