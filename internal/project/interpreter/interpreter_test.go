package interpreter

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func fill(t *testing.T, dir string) {
	t.Helper()
	if err := os.CopyFS(dir, fstest.MapFS{Wasm: {}}); err != nil {
		t.Fatal(err)
	}
}

func TestFindLooksBesideTheExecutableAndThenInTheCache(t *testing.T) {
	root := t.TempDir()
	t.Setenv("WASMUDF_CACHE", root)
	executable, _ := os.Executable()
	home, err := filepath.EvalSymlinks(filepath.Dir(executable))
	if err != nil {
		t.Fatal(err)
	}
	bundled, cached := filepath.Join(home, Bundled()), filepath.Join(root, "python", key())
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(bundled)) })
	if _, err := Cached(); err != nil {
		t.Fatal(err)
	}

	fill(t, bundled+"-of-another-version")
	fill(t, cached+"-of-another-version")
	if dir, err := Find(); err == nil || !strings.Contains(err.Error(), "`make interpreter`") {
		t.Fatalf("with none built, got %q, %v", dir, err)
	}
	for _, want := range []string{cached, bundled} {
		fill(t, want)
		if dir, err := Find(); dir != want || err != nil {
			t.Fatalf("got %q, %v; want %s", dir, err, want)
		}
	}
}

func TestFindRefusesACacheThatOthersCanFill(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	root := t.TempDir()
	t.Setenv("WASMUDF_CACHE", root)
	fill(t, filepath.Join(root, "python", key()))
	if err := os.Chmod(filepath.Join(root, "python"), 0o777); err != nil {
		t.Fatal(err)
	}
	if dir, err := Find(); err == nil || !strings.Contains(err.Error(), "mode 0700") {
		t.Fatalf("got %q, %v", dir, err)
	}
}

func TestDigestCoversNamesAndContent(t *testing.T) {
	seen := map[string]int{}
	for i, files := range []fstest.MapFS{
		{"native/a.c": {Data: []byte("1")}},
		{"native/a.c": {Data: []byte("2")}},
		{"native/b.c": {Data: []byte("1")}},
		{"native/a.c": {Data: []byte("1")}, "native/b.c": {}},
	} {
		if other, ok := seen[digest(files)]; ok {
			t.Errorf("sets %d and %d have one digest", other, i)
		}
		seen[digest(files)] = i
	}
}
