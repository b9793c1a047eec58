package kv

import (
	"iter"
	"unsafe"

	"github.com/tidwall/btree"
)

// Tree is an ordered map in memory. Its results are read-only, and stay valid.
type Tree struct{ entries *btree.Map[string, string] }

// NewTree returns an empty tree.
func NewTree() Tree { return Tree{btree.NewMap[string, string](32)} }

// Copy takes constant time. The two trees then share nodes until either changes them.
func (t Tree) Copy() Tree { return Tree{t.entries.Copy()} }

// Len counts the entries.
func (t Tree) Len() int { return t.entries.Len() }

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
func asBytes(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Get finds a key.
func (t Tree) Get(key []byte) ([]byte, bool) {
	value, found := t.entries.Get(asString(key))
	return asBytes(value), found
}

// Seek returns the first entry at or after from and before limit, or a nil key.
func (t Tree) Seek(from, limit []byte) (key, value []byte) {
	t.entries.Ascend(asString(from), func(k, v string) bool {
		if k < asString(limit) {
			key, value = asBytes(k), asBytes(v)
		}
		return false
	})
	return key, value
}

// Set stores a copy of key, with a value that is prefix and then rest.
func (t Tree) Set(key, prefix, rest []byte) {
	both := make([]byte, 0, len(key)+len(prefix)+len(rest))
	entry := asString(append(append(append(both, key...), prefix...), rest...))
	t.entries.Set(entry[:len(key)], entry[len(key):])
}

// Delete removes a key, if it is there.
func (t Tree) Delete(key []byte) { t.entries.Delete(asString(key)) }

// All gives the entries in order.
func (t Tree) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		t.entries.Scan(func(k, v string) bool { return yield(asBytes(k), asBytes(v)) })
	}
}
