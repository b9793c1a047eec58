//go:build linux

package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job"
)

// pythonHeads start small guests. dateutil reads the clock as it is imported, so each instance imports it.
var pythonHeads = [][2]string{
	{"plain", "import json, random, re"},
	{"numpy", "import numpy.random"},
	{"idna", "# /// script\n# dependencies = ['idna']\n# ///\nimport idna"},
	{"dateutil", "# /// script\n# dependencies = ['python-dateutil']\n# ///\nimport dateutil.parser"},
}

func eachPythonGuest(b *testing.B, run func(b *testing.B, engine, file string, edit func())) {
	testkit.Need(b, "python")
	for _, head := range pythonHeads {
		for _, engine := range testkit.Engines() {
			b.Run(head[0]+"/"+engine, func(b *testing.B) {
				file, edits := filepath.Join(b.TempDir(), "udfs.py"), 0
				edit := func() {
					edits++
					text := fmt.Sprintf("%s\nfrom wasmudf.guest import export\n@export\ndef f(n: int) -> int:\n    return n + %d  # %s\n", head[1], edits, file)
					testkit.Must(b, os.WriteFile(file, []byte(text), 0o600))
				}
				edit()
				run(b, engine, file, edit)
			})
		}
	}
}

// BenchmarkPythonProcess times a whole `wasmudf run` on one row: after an edit, with no edit, and of the built module.
func BenchmarkPythonProcess(b *testing.B) {
	c := buildCommand(b, testkit.Conformance)
	input := c.writePairs(b, "row", 1, func(int) (k, v int64) { return 1, 1 })
	eachPythonGuest(b, func(b *testing.B, engine, file string, edit func()) {
		wasmudf := func(args ...string) {
			if out, err := exec.Command(c.program, append(args, "--engine", engine)...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
		}
		wasmudf("build", file, "-o", c.module)
		for _, way := range []string{"edited", "unchanged", "built"} {
			b.Run(way, func(b *testing.B) {
				module := file
				if way == "built" {
					module = c.module
				}
				for b.Loop() {
					if way == "edited" {
						edit()
					}
					wasmudf("run", module, input, "-f", "f(v)")
				}
			})
		}
	})
}

// BenchmarkPythonInstance starts an instance, binds a function and evaluates one row.
func BenchmarkPythonInstance(b *testing.B) {
	eachPythonGuest(b, func(b *testing.B, engine, file string, _ func()) {
		m, err := job.Sandbox{Engine: engine}.LoadPath(b.Context(), file, io.Discard)
		testkit.Must(b, err)
		defer m.Close()
		f, err := m.Func("f")
		testkit.Must(b, err)
		plan, row := handlers.Plan{Calls: []handlers.Call{{Func: f, Args: handlers.Columns("n")}}, Workers: 1, Fresh: true}, batchOf(1)
		for b.Loop() {
			bound, err := handlers.Bind(b.Context(), plan, oneColumn)
			testkit.Must(b, err)
			_, err = last(b.Context(), bound, row)
			testkit.Must(b, err)
			testkit.Must(b, bound.Close())
		}
	})
}
