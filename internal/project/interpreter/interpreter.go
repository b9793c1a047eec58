// Package interpreter finds the Python interpreter that was built from this command's own recipe.
package interpreter

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
)

// The files in an interpreter's folder, beside licences/.
const (
	Wasm      = "python.wasm"
	NumPyWasm = "python-numpy.wasm"
	Stdlib    = "stdlib.zip"
	NumPy     = "numpy.zip"
)

// Find returns the interpreter's folder: the one that Bundled names beside the running executable, or
// else the one in the cache.
func Find() (string, error) {
	executable, err := os.Executable()
	if err == nil {
		executable, err = filepath.EvalSymlinks(executable)
	}
	if dir := filepath.Join(filepath.Dir(executable), Bundled()); err == nil && built(dir) {
		return dir, nil
	}
	dir, err := Cached()
	if err == nil && built(dir) {
		return dir, nil
	}
	return "", errors.Join(errors.New("the Python interpreter for this version is not built: run `make interpreter` in a clone of wasmudf"), err)
}

// Bundled returns the folder in which a release carries the interpreter, relative to the executable's.
func Bundled() string { return filepath.Join("wasmudf-python", key()) }

// Cached returns the folder that `make interpreter` fills, and creates its parent.
func Cached() (string, error) {
	root := cache.UserDir()
	if root == "" {
		return "", errors.New("this user has no cache folder: set WASMUDF_CACHE")
	}
	parent, err := cache.PrivateDir(root, "python")
	if err != nil {
		return "", err
	}
	return filepath.Join(parent, key()), nil
}

func built(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, Wasm))
	return err == nil
}

// key names an interpreter after all that it is built from, so that the SDK's Python never meets another version's C.
var key = sync.OnceValue(func() string { return digest(guests.Interpreter) })

// digest takes files that are in memory, so reading them cannot fail.
func digest(files fs.FS) string {
	sum := sha256.New()
	_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := fs.ReadFile(files, path)
			sum.Write(fmt.Appendf(nil, "%q %x\n", path, sha256.Sum256(content)))
		}
		return nil
	})
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}
