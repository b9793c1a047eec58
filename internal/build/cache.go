package build

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// cacheSize is how many modules the cache keeps. Every edit of a guest makes a new one.
const cacheSize = 32

// cacheRoot is replaced in tests.
var cacheRoot = os.UserCacheDir

// cached returns the module that build last made from the same inputs, or else calls it. The Go
// toolchain caches compiled packages, but would link every time. A cache that can't be used only
// costs that time.
func cached(inputs []string, build func() ([]byte, error)) ([]byte, error) {
	root, err := cacheRoot()
	if err != nil {
		return build()
	}
	dir := filepath.Join(root, "wasmudf", "build")
	path := filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", inputs))))

	// An entry is a checksum and then the module.
	if entry, err := os.ReadFile(path); err == nil && len(entry) > sha256.Size {
		if sum := sha256.Sum256(entry[sha256.Size:]); bytes.HasPrefix(entry, sum[:]) {
			_ = os.Chtimes(path, time.Time{}, time.Now())
			return entry[sha256.Size:], nil
		}
	}
	wasm, err := build()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(wasm)
	if store(path, slices.Concat(sum[:], wasm), 0o600) == nil {
		prune(dir)
	}
	return wasm, nil
}

// store writes a file so that no other process sees it in part.
func store(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), mode|mode>>2&0o111); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(mode), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// prune removes all but the entries that were used last.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range files[min(cacheSize, len(files)):] {
		_ = os.Remove(filepath.Join(dir, info.Name()))
	}
}
