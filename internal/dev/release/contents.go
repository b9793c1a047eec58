package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasmudf/wasmudf/internal/dev/links"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
)

// contents lists an archive's files, by their names within its folder.
type contents map[string]file

type file struct {
	source string
	mode   fs.FileMode
	// edit, if it is set, changes the text on its way into the archive.
	edit func(string) string
}

func (c contents) add(name, source string) {
	c[filepath.ToSlash(name)] = file{source: source, mode: 0o644}
}

// addDocs adds the manual. An archive has no examples or source, so links to those become text.
func (c contents) addDocs() error {
	leftBehind := func(name string) bool {
		_, err := os.Stat(name)
		return err == nil && c[name].source == "" && !strings.HasPrefix(name+"/", "docs/")
	}
	addPage := func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		page := file{source: name, mode: 0o644}
		if path.Ext(name) == ".md" {
			page.edit = func(text string) string { return links.Unlink(name, text, leftBehind) }
		}
		c[name] = page
		return nil
	}
	for _, root := range []string{"LICENSE", "README.md", "CHANGELOG.md", "docs"} {
		if err := fs.WalkDir(os.DirFS("."), root, addPage); err != nil {
			return err
		}
	}
	return nil
}

// addInterpreter adds the one for Python guests, which has its own licences.
func (c contents) addInterpreter() error {
	dir, err := interpreter.Find()
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			c.add(filepath.Join(interpreter.Bundled(), name), filepath.Join(dir, name))
		}
		return err
	})
}

// addLicences adds those of Go and of every module that t's binary links.
func (c contents) addLicences(t target) error {
	goRoot, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return err
	}
	if err := c.addLicencesOf("go", goRoot, goRoot); err != nil {
		return err
	}
	const format = "{{if .Module}}{{if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}{{end}}"
	linked, err := t.goCommand("list", leanTags, "-deps", "-f", format, commandPackage)
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(linked, "\n") {
		fields := strings.Split(line, "\t")
		if err := c.addLicencesOf(fields[0], fields[1], fields[2]); err != nil {
			return err
		}
	}
	return nil
}

var (
	licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying)([-_.].*)?$`)
	noticeName  = regexp.MustCompile(`(?i)^(notice|patents)([-_.].*)?$`)
)

// addLicencesOf looks from a package's folder up to its module's, since code that a module took
// from elsewhere keeps its licence beside it.
func (c contents) addLicencesOf(module, root, dir string) error {
	within, err := filepath.Rel(root, dir)
	if err != nil {
		return err
	}
	licensed := false
	for ; ; within = filepath.Dir(within) {
		entries, err := os.ReadDir(filepath.Join(root, within))
		if err != nil {
			return err
		}
		for _, e := range entries {
			licence := licenceName.MatchString(e.Name())
			if !e.IsDir() && path.Ext(e.Name()) != ".go" && (licence || noticeName.MatchString(e.Name())) {
				licensed = licensed || licence
				c.add(filepath.Join("licenses", module, within, e.Name()), filepath.Join(root, within, e.Name()))
			}
		}
		if within == "." {
			break
		}
	}
	if !licensed {
		return fmt.Errorf("%s has no licence file to ship with the binary", root)
	}
	return nil
}
