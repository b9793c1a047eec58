// Package memo keeps what builds have made in the user's cache. A cache that can't be used only costs time.
package memo

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
)

const entryFile = "content"

// Store is a folder of the cache, which drops what was used longest ago to stay within Bytes.
type Store struct {
	Folder string
	Bytes  int64
}

// Key digests a list of texts.
func Key(inputs []string) cache.Key { return cache.NewKey("build", fmt.Appendf(nil, "%q", inputs)) }

// Entry is a place in a store.
type Entry struct {
	cache *cache.Cache // nil if there is none
	key   cache.Key
}

// Entry gives the place that inputs name.
func (s Store) Entry(inputs ...string) Entry {
	e := Entry{key: Key(inputs)}
	if root := cache.UserDir(); root != "" {
		e.cache, _ = cache.Open(filepath.Join(root, s.Folder), s.Bytes)
	}
	return e
}

// Get gives what was last put.
func (e Entry) Get() (content []byte, ok bool) {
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

// Put replaces the content.
func (e Entry) Put(content []byte) {
	if e.cache != nil {
		e.cache.Remove(e.key)
		_ = e.cache.Put(e.key, func(dir string) error { return os.WriteFile(filepath.Join(dir, entryFile), content, 0o600) })
	}
}

// Cached returns what build last made from the same inputs, or else calls it.
func (s Store) Cached(inputs []string, build func() ([]byte, error)) ([]byte, error) {
	e := s.Entry(inputs...)
	if content, ok := e.Get(); ok {
		return content, nil
	}
	content, err := build()
	if err == nil {
		e.Put(content)
	}
	return content, err
}

// Value is [Store.Cached] for anything that encoding/gob takes.
func Value[T any](s Store, inputs []string, build func() (T, error)) (value T, err error) {
	content, err := s.Cached(inputs, func() ([]byte, error) {
		built, err := build()
		if err != nil {
			return nil, err
		}
		var content bytes.Buffer
		err = gob.NewEncoder(&content).Encode(built)
		return content.Bytes(), err
	})
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&value)
	}
	return value, err
}
