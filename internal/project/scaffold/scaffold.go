// Package scaffold starts a guest's project.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/project/build"
)

// templates has a folder for all languages, and one for each. The SDKs have further files.
//
//go:embed all:templates
var templates embed.FS

// sources names the file that holds a new project's function.
var sources = map[string]string{"go": "udfs.go", "rust": "src/lib.rs", "c": "udfs.c", "python": "udfs.py"}

// New writes a project in one of build.Languages into a folder that is absent or empty.
func New(dir, language string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, e := range entries {
		if e.Name() != ".git" {
			return fmt.Errorf("%s is not empty: it holds %s; name a new folder", dir, e.Name())
		}
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	fill := strings.NewReplacer("{{name}}", packageName(filepath.Base(absolute)), "{{source}}", sources[language], "{{go}}", build.GoVersion)
	return errors.Join(
		expand(templates, "templates/all", dir, fill),
		expand(templates, "templates/"+language, dir, fill),
		expand(guests.Source, language+"/template", dir, fill),
		build.WriteSDK(language, dir),
	)
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// taken are names that the go command or cargo would refuse, or that the SDK has.
	taken = regexp.MustCompile(`^(|[0-9].*|all|cmd|core|main|std|test|tool|work|wasmudf.*)$`)
)

// packageName makes a folder's name fit a Go module and a crate.
func packageName(folder string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(folder), "-"), "-")
	if taken.MatchString(name) {
		return strings.TrimSuffix("udfs-"+name, "-")
	}
	return name
}

// expand copies a folder of templates, if there is one. A name loses its ending ".tmpl".
func expand(from fs.FS, root, dir string, fill *strings.Replacer) error {
	if _, err := fs.Stat(from, root); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fs.WalkDir(from, root, func(name string, e fs.DirEntry, err error) error {
		path := filepath.Join(dir, strings.TrimSuffix(strings.TrimPrefix(name, root), ".tmpl"))
		if err != nil || e.IsDir() {
			return errors.Join(err, os.MkdirAll(path, 0o777))
		}
		text, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(fill.Replace(string(text))), 0o666)
	})
}
