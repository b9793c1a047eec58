package build

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/project/gogen"
)

// sdkFolder holds a project's copy of the SDK, in a folder named for the language.
const sdkFolder = ".wasmudf"

// GoVersion is the least that the Go SDK and its glue need.
const GoVersion = "1.26"

// refreshSDK finds the project that dir is in, and if that has its own copy of the SDK, makes it
// this binary's. The glue and the SDK must come from one release.
func refreshSDK(name, dir string) error {
	for ; ; dir = filepath.Dir(dir) {
		settings, err := os.ReadFile(filepath.Join(dir, languages[name].settings))
		if err == nil && bytes.Contains(settings, []byte(sdkFolder+"/"+name)) {
			return WriteSDK(name, dir)
		}
		if err == nil || filepath.Dir(dir) == dir {
			return nil
		}
	}
}

// WriteSDK gives a project its copy of a language's SDK. It leaves unchanged files untouched, as
// cargo goes by their times.
func WriteSDK(name, project string) error {
	root := filepath.Join(project, sdkFolder, name)
	files, err := sdkFiles(name)
	if err != nil {
		return err
	}
	// Through a link, this would delete and write someone else's files.
	if _, err := os.Readlink(filepath.Dir(root)); err == nil {
		return fmt.Errorf("cannot update the project's copy of the SDK: %s is a link", filepath.Dir(root))
	}
	_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		// What an older release had would no longer compile.
		if rel, _ := filepath.Rel(root, path); err == nil && !e.IsDir() && files[filepath.ToSlash(rel)] == nil {
			_ = os.Remove(path)
		}
		return nil
	})
	for file, content := range files {
		if err := updateFile(filepath.Join(root, filepath.FromSlash(file)), content); err != nil {
			return fmt.Errorf("cannot update the project's copy of the SDK: %w", err)
		}
	}
	return nil
}

// updateFile writes a file if it differs, so that no other process sees it in part.
func updateFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(content)
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// sdkFiles gives the content of a copy, by path within it.
func sdkFiles(name string) (map[string][]byte, error) {
	files, prefix := map[string][]byte{}, ""
	if name == "go" {
		// The copy is a module of its own, in which the packages keep their import paths.
		files["go.mod"], prefix = fmt.Appendf(nil, "module %s\n\ngo %s\n", gogen.SDKModule, GoVersion), "guests/go/"
	}
	for _, part := range languages[name].sdk {
		err := fs.WalkDir(guests.Source, part, func(path string, e fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case e.Name() == "testdata":
				err = fs.SkipDir
			case !e.IsDir() && !strings.HasSuffix(path, "_test.go"):
				files[prefix+strings.TrimPrefix(path, name+"/")], err = guests.Source.ReadFile(path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
