package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/build"
)

// newProject makes a project outside the repository.
func newProject(t *testing.T, language string) string {
	t.Helper()
	testkit.Need(t, language)
	dir := filepath.Join(t.TempDir(), "My 1st UDFs")
	if got := wasmudf(t, "", "new", dir, "--lang", language); got.status != 0 {
		t.Fatal(got.stderr)
	}
	return dir
}

// tool runs a language's own tool, with no network to fall back on.
func tool(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "GOPROXY=off", "CARGO_NET_OFFLINE=true"), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", args, err, out)
	}
}

func TestNewProjectsWork(t *testing.T) {
	t.Parallel()
	own := map[string][]string{"go": {"go vet ./...", "go test ./..."}, "rust": {"cargo test --quiet"}}
	for _, language := range build.Languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			dir := newProject(t, language)
			for _, line := range own[language] {
				tool(t, dir, nil, strings.Fields(line)...)
			}
			// A build brings back a copy of the SDK that is missing or out of date.
			copied := filepath.Join(dir, ".wasmudf", language)
			check(t, os.RemoveAll(copied))
			check(t, os.MkdirAll(copied, 0o700))
			check(t, os.WriteFile(filepath.Join(copied, "old.txt"), nil, 0o600))
			if got := wasmudf(t, "", "test", dir); got.status != 0 || !strings.Contains(got.stdout, "1 passed, 0 failed") {
				t.Errorf("test gave %+v", got)
			}
			if left, _ := os.ReadDir(copied); len(left) == 0 || left[0].Name() == "old.txt" || left[len(left)-1].Name() == "old.txt" {
				t.Errorf("the copy of the SDK holds %v", left)
			}
			wasmudf(t, "", "run", dir, filepath.Join(dir, "people.csv"), "-f", "greet(name)", "--keep=").
				wantOutput(t, "greet\n\"hello, Ada\"\n\"hello, Grace\"\n")
			wasmudf(t, "", "new", dir).wantFailure(t, exitInput, "is not empty")
		})
	}
}

func TestMissingToolchains(t *testing.T) {
	t.Parallel()
	for language, want := range map[string]string{"go": "https://go.dev/dl", "rust": "rustup target add wasm32-wasip1", "c": "apt install clang lld"} {
		dir := filepath.Join(t.TempDir(), "udfs")
		for status, args := range map[int][]string{0: {"new", dir + "2", "--lang", language}, exitInput: {"build", dir}} {
			if status != 0 {
				wasmudf(t, "", "new", dir, "--lang", language)
			}
			cmd, stderr := process(t, args...)
			cmd.Env = append(cmd.Env, "PATH="+t.TempDir(), "WASMUDF_CLANG=")
			_ = cmd.Run()
			outcome{status: cmd.ProcessState.ExitCode(), stderr: stderr.String()}.wantFailure(t, status, want)
		}
	}
}

func TestTypicalMistakes(t *testing.T) {
	t.Parallel()
	const export = "package udfs\n//wasmudf:export\n"
	for name, c := range map[string]struct {
		language, file, text string
		want                 []string
	}{
		"unsupported type":   {"go", "udfs.go", export + "func F(c complex128) int64 { return 0 }", []string{"udfs.go:3", "complex128", "use"}},
		"wrong signature":    {"go", "udfs.go", export + "func F(a int64) (int64, int64) { return a, a }", []string{"udfs.go:3", "struct"}},
		"no result":          {"go", "udfs.go", export + "func F(a int64) {}", []string{"udfs.go:3", "func(a A, b B) R"}},
		"generic":            {"go", "udfs.go", export + "func F[T any](a T) T { return a }", []string{"udfs.go:3", "generic"}},
		"duplicate name":     {"go", "more.go", "package udfs\n//wasmudf:export name=greet\nfunc F(a int64) int64 { return a }", []string{"udfs.go:7", "more.go:3", "name="}},
		"missing directive":  {"go", "udfs.go", "package udfs\nfunc F(a int64) int64 { return a }", []string{"put the line //wasmudf:export"}},
		"spaced directive":   {"go", "udfs.go", "package udfs\n// wasmudf:export\nfunc F(a int64) int64 { return a }", []string{"udfs.go:2", "//wasmudf:export"}},
		"unknown option":     {"go", "udfs.go", "package udfs\n//wasmudf:export nme=f\nfunc F(a int64) int64 { return a }", []string{"udfs.go:", "nme", "name="}},
		"state without Rows": {"go", "udfs.go", export + "type Counter struct{}", []string{"udfs.go:3", "Rows("}},
		"two languages":      {"go", "helper.c", "", []string{"both go and c", "a folder of its own"}},
		"not a cdylib":       {"rust", "Cargo.toml", "[package]\nname = \"udfs\"\nedition = \"2021\"\n[dependencies]\nwasmudf = { path = \".wasmudf/rust/wasmudf\" }\n", []string{"Cargo.toml", `crate-type = ["cdylib"]`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newProject(t, c.language)
			check(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o600))
			got := wasmudf(t, "", "build", dir, "-o", os.DevNull)
			for _, want := range c.want {
				if got.status != exitInput || !strings.Contains(got.stderr, want) {
					t.Errorf("got status %d and %s\nwant %q in it", got.status, got.stderr, want)
				}
			}
		})
	}
	wasmudf(t, "", "inspect", "udfs/udfs.c").wantFailure(t, exitInput, "give its project's folder")
	for _, mode := range []string{"exe", "c-shared"} {
		t.Run("plain go build as "+mode, func(t *testing.T) {
			t.Parallel()
			dir := newProject(t, "go")
			check(t, os.WriteFile(filepath.Join(dir, "udfs.go"), []byte("package main\nfunc main() {}"), 0o600))
			tool(t, dir, []string{"GOOS=wasip1", "GOARCH=wasm"}, "go", "build", "-buildmode="+mode, "-o", "plain.wasm", "udfs.go")
			wasmudf(t, "", "inspect", filepath.Join(dir, "plain.wasm")).wantFailure(t, exitInput, "`wasmudf build`")
		})
	}
}
