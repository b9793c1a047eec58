// Command release builds the archives of a release. `make dist` runs it at the repository's root,
// and `make test-release` runs its tests, which use an archive as a stranger would.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const commandPackage = "./cmd/wasmudf"

// target is a system and a processor, as in linux/amd64.
type target string

var targets = []target{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func (t target) env() []string {
	goos, goarch, _ := strings.Cut(string(t), "/")
	return append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
}

// name is that of the archive, less its ending, and of the one folder in it.
func (t target) name(version string) string {
	return "wasmudf-" + version + "-" + strings.ReplaceAll(string(t), "/", "-")
}

// goCommand runs the go command for t, and returns what it printed.
func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = t.env(), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s for %s: %w", args[0], t, err)
	}
	return strings.TrimSpace(string(out)), err
}

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version that the command will report")
	dir := flag.String("o", "dist", "the folder for the archives")
	flag.Parse()
	if err := release(*version, *dir, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// release builds the named targets, or all if there are none.
func release(version, dir string, names []string) error {
	if version == "" || strings.ContainsAny(version, `/\ '"`) {
		return fmt.Errorf("the version %q cannot be part of a file's name", version)
	}
	var chosen []target
	for _, name := range names {
		if !slices.Contains(targets, target(name)) {
			return fmt.Errorf("%s is not one of %v", name, targets)
		}
		chosen = append(chosen, target(name))
	}
	if chosen == nil {
		chosen = targets
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, t := range chosen {
		name, archive, err := t.archive(version)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), archive, 0o666)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o666)
}

func (t target) archive(version string) (name string, archive []byte, err error) {
	scratch, err := os.MkdirTemp("", "wasmudf-release-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	binary, ending, pack := "wasmudf", ".tar.gz", packTar
	if strings.HasPrefix(string(t), "windows/") {
		binary, ending, pack = "wasmudf.exe", ".zip", packZip
	}
	built := filepath.Join(scratch, binary)
	if _, err := t.goCommand("build", "-trimpath", leanTags, "-ldflags=-s -w -X main.version="+version, "-o", built, commandPackage); err != nil {
		return "", nil, err
	}
	files := contents{binary: {source: built, mode: 0o755}}
	if err := errors.Join(files.addDocs(), files.addInterpreter(), files.addLicences(t)); err != nil {
		return "", nil, err
	}
	archive, err = pack(t.name(version), files)
	return t.name(version) + ending, archive, err
}

// leanTags makes the command smaller, as in `make build`.
const leanTags = "-tags=grpcnotrace"
