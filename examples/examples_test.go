package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// TestReadme runs the README's commands in order, and compares what they print with what it shows.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	testkit.Must(t, err)
	dir := t.TempDir()
	wasmudf := filepath.Join(dir, "wasmudf")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", wasmudf, "../../cmd/wasmudf").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("WASMUDF_CACHE", filepath.Join(dir, "cache"))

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
