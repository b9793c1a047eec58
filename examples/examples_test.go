package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

func TestWithTheCommand(t *testing.T) {
	dir := t.TempDir()
	wasmudf := filepath.Join(dir, "wasmudf")
	run(t, "go", "build", "-o", wasmudf, "../cmd/wasmudf")
	t.Setenv("WASMUDF", wasmudf)
	t.Setenv("WASMUDF_CACHE", filepath.Join(dir, "cache"))

	t.Run("visits", func(t *testing.T) {
		t.Chdir("visits")
		followReadme(t, wasmudf)
	})
	t.Run("enrich", func(t *testing.T) {
		t.Chdir("enrich")
		followReadme(t, wasmudf)
		run(t, wasmudf, "test")
		// It is a module of its own, which ./... does not reach.
		run(t, "go", "test", "-count=1")
	})
}

func run(t *testing.T, name string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", name, args[0], err, out)
	}
}

// followReadme runs the README's commands in order, and compares what they print with what it shows.
func followReadme(t *testing.T, wasmudf string) {
	readme, err := os.ReadFile("README.md")
	testkit.Must(t, err)
	dir := t.TempDir()
	steps := strings.Split(string(readme), "\n$ wasmudf ")[1:]
	if len(steps) == 0 {
		t.Fatal("the README has no commands")
	}
	for _, step := range steps {
		step, _, _ = strings.Cut(step, "\n```")
		line, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
		args := strings.Fields(strings.ReplaceAll(line, "'", ""))
		for i, arg := range args {
			if name, ok := strings.CutPrefix(arg, "/tmp/"); ok {
				args[i] = filepath.Join(dir, name)
			}
		}
		out, err := exec.CommandContext(t.Context(), wasmudf, args...).CombinedOutput()
		if got := strings.TrimSuffix(string(out), "\n"); err != nil || got != want {
			t.Fatalf("wasmudf %s: %v\n%s\nwant\n%s", line, err, got, want)
		}
	}
}
