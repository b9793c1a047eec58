package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// The guides are followed here too, so that the command is linked only once.
func TestWithTheCommand(t *testing.T) {
	dir := t.TempDir()
	wasmudf := filepath.Join(dir, "wasmudf")
	run(t, ".", "go", "build", "-o", wasmudf, "../cmd/wasmudf")
	t.Setenv("WASMUDF", wasmudf)
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	testkit.Must(t, testkit.UseCache(filepath.Join(dir, "cache")))

	t.Run("visits", func(t *testing.T) {
		follow(t, "visits/README.md", "visits", "Go")
	})
	t.Run("enrich", func(t *testing.T) {
		follow(t, "enrich/README.md", "enrich", "Go")
		run(t, "enrich", wasmudf, "test")
		// It is a module of its own, which ./... does not reach.
		run(t, "enrich", "go", "test", "-count=1")
	})
	t.Run("tutorial in Go", func(t *testing.T) {
		follow(t, "../docs/tutorial.md", t.TempDir(), "Go")
	})
	t.Run("tutorial in Python", func(t *testing.T) {
		testkit.Need(t, "python")
		follow(t, "../docs/tutorial.md", t.TempDir(), "Python")
	})
	t.Run("command line and files", func(t *testing.T) {
		dir := t.TempDir()
		follow(t, "../docs/cli.md", dir, "Go")
		follow(t, "../docs/files.md", dir, "Go")
	})
	t.Run("from PySpark", func(t *testing.T) {
		testkit.Need(t, "python")
		follow(t, "../docs/pyspark.md", t.TempDir(), "Python")
	})
}

func run(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", name, args[0], err, out)
	}
}
