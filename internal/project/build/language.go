package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// language is a way to build a guest.
type language struct {
	// marks reports whether a file shows that its folder is in this language.
	marks func(name string) bool
	// toolchain says what to install, if anything.
	toolchain func(ctx context.Context) error
	// build makes that check too, as it looks for the same tools.
	build func(ctx context.Context, dir string) ([]byte, error)
	// sdk lists the folders and files of guests.Source that a project gets a copy of.
	sdk []string
	// settings is the project's file that names that copy.
	settings string
}

// Languages names those that a guest can be written in.
var Languages = []string{"go", "rust", "c", "python"}

var languages map[string]*language

func init() {
	extension := func(ext string) func(string) bool { return func(name string) bool { return filepath.Ext(name) == ext } }
	languages = map[string]*language{
		"go": {extension(".go"), goToolchain, goGuest, []string{"go"}, "go.mod"},
		"rust": {func(name string) bool { return name == "Cargo.toml" }, rustToolchain, rustGuest,
			[]string{"rust/wasmudf", "rust/wasmudf-macros"}, "Cargo.toml"},
		"c": {extension(".c"), cToolchain, cGuest, []string{"c/wasmudf.h"}, "compile_flags.txt"},
		"python": {func(name string) bool { return name == "pyproject.toml" || extension(".py")(name) }, pythonToolchain, pythonGuest,
			[]string{"python/wasmudf"}, "pyproject.toml"},
	}
}

// Toolchain says what to install to build guests in one of Languages, or gives nil if it is all there.
func Toolchain(ctx context.Context, name string) error { return languages[name].toolchain(ctx) }

func detect(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var found []string
	for _, name := range Languages {
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && languages[name].marks(e.Name()) }) {
			found = append(found, name)
		}
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("%s has no Go files, Cargo.toml, C files, Python files or pyproject.toml: give the folder that holds the guest's source, or start one with `wasmudf new`", dir)
	// A crate may well have C files, for its build script, and any project may have Python scripts.
	case len(found) == 1 || found[0] == "rust" || found[1] == "python":
		return found[0], nil
	}
	return "", fmt.Errorf("%s has source in both %s and %s: give each guest a folder of its own", dir, found[0], found[1])
}
