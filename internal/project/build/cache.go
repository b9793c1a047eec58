package build

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
)

// cacheBytes holds some dozens of Go guests. Every edit of a guest makes a new one.
const cacheBytes = 128 << 20

const entryFile = "content"

func keyOf(inputs []string) cache.Key { return cache.NewKey("build", fmt.Appendf(nil, "%q", inputs)) }

// entry is a place in the cache of builds. A cache that can't be used only costs time.
type entry struct {
	cache *cache.Cache // nil if there is none
	key   cache.Key
}

func entryFor(inputs ...string) entry {
	e := entry{key: keyOf(inputs)}
	if root := cache.UserDir(); root != "" {
		e.cache, _ = cache.Open(filepath.Join(root, "build"), cacheBytes)
	}
	return e
}

func (e entry) get() (content []byte, ok bool) {
	if e.cache == nil {
		return nil, false
	}
	dir, ok := e.cache.Get(e.key)
	if !ok {
		return nil, false
	}
	content, err := os.ReadFile(filepath.Join(dir, entryFile))
	return content, err == nil
}

func (e entry) put(content []byte) {
	if e.cache != nil {
		e.cache.Remove(e.key)
		_ = e.cache.Put(e.key, func(dir string) error { return os.WriteFile(filepath.Join(dir, entryFile), content, 0o600) })
	}
}

// cached returns the module that build last made from the same inputs, or else calls it. The Go
// toolchain caches compiled packages, but would link every time.
func cached(inputs []string, build func() ([]byte, error)) ([]byte, error) {
	e := entryFor(inputs...)
	if wasm, ok := e.get(); ok {
		return wasm, nil
	}
	wasm, err := build()
	if err == nil {
		e.put(wasm)
	}
	return wasm, err
}
