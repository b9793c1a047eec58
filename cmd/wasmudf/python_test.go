package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALonePythonFile(t *testing.T) {
	t.Parallel()
	dir := newProject(t, "python")
	file, people := filepath.Join(dir, "udfs.py"), filepath.Join(dir, "people.csv")
	check(t, os.WriteFile(file, []byte(contentOf(t, file)+"print('imported')\n"), 0o600))
	const greetings = "greet\n\"hello, Ada\"\n\"hello, Grace\"\n"
	for range 2 { // built, and then from the cache
		got := wasmudf(t, "", "run", file, people, "-f", "greet(name)", "--keep=")
		if got.wantOutput(t, greetings); got.stderr != "imported\n" {
			t.Errorf("it logged %q", got.stderr)
		}
	}
	if got := wasmudf(t, "", "test", file); !strings.Contains(got.stdout, "1 passed, 0 failed") {
		t.Errorf("test gave %+v", got)
	}

	cmd, stderr := process(t, "build", file)
	if cmd.Dir = t.TempDir(); cmd.Run() != nil {
		t.Fatal(stderr)
	}
	module, empty := filepath.Join(cmd.Dir, "udfs.wasm"), "WASMUDF_CACHE="+t.TempDir()
	cmd, stderr = process(t, "run", module, people, "-f", "greet(name)", "--keep=")
	cmd.Env = append(cmd.Env, empty)
	if got, err := cmd.Output(); string(got) != greetings {
		t.Errorf("with no interpreter, the module gave %q, %v: %s", got, err, stderr)
	}
	cmd, stderr = process(t, "inspect", file)
	cmd.Env = append(cmd.Env, empty)
	_ = cmd.Run()
	outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, exitInput, "make interpreter")

	check(t, os.WriteFile(file, []byte("print('so far')\nwhile True: pass"), 0o600))
	got := wasmudf(t, "", "build", file, "--timeout", "200ms", "-o", os.DevNull)
	if got.status != exitLimit || !strings.HasPrefix(got.stderr, "so far\n") || !strings.Contains(got.stderr, "--timeout") {
		t.Errorf("a runaway import gave %+v", got)
	}
}

func TestTheCopyOfTheSDKIsNotWrittenThroughALink(t *testing.T) {
	t.Parallel()
	dir, elsewhere := newProject(t, "python"), t.TempDir()
	check(t, os.RemoveAll(filepath.Join(dir, ".wasmudf")))
	check(t, os.Symlink(elsewhere, filepath.Join(dir, ".wasmudf")))
	wasmudf(t, "", "build", dir, "-o", os.DevNull).wantFailure(t, exitInput, ".wasmudf is a link")
}

func TestAStrayScriptDoesNotMakeAProjectPython(t *testing.T) {
	t.Parallel()
	dir := newProject(t, "go")
	for _, name := range []string{"plot.py", "pyproject.toml"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("not valid"), 0o600))
	}
	if got := wasmudf(t, "", "build", dir, "-o", os.DevNull); got.status != 0 {
		t.Error(got.stderr)
	}
}
