package udf

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
)

// Map is a state variable that holds entries for each key. It may be larger than the guest's
// memory, and Get, Set and Delete touch one entry alone. Declare and test it as a [Value].
//
// Two K are the same if they are stored the same: all NaNs are one, -0.0 is 0.0, a time is its
// instant, and a pointer in a struct is what it points at.
type Map[K comparable, V any] struct {
	r repr.Map[K, V]
}

// Get returns an entry's value, or V's zero value and false if there is none. Changes to the result
// are kept only if it is passed to [Map.Set].
func (m *Map[K, V]) Get(key K) (V, bool) {
	if m.r.Store != nil {
		return m.r.Store.Get(key)
	}
	entry, ok := m.r.Local[keyIdentity(key)]
	return entry.Value, ok
}

// Set adds or replaces an entry.
func (m *Map[K, V]) Set(key K, value V) {
	if m.r.Store != nil {
		m.r.Store.Set(key, value)
		return
	}
	if m.r.Local == nil {
		m.r.Local = map[any]repr.Entry[K, V]{}
	}
	m.r.Local[keyIdentity(key)] = repr.Entry[K, V]{Key: key, Value: value}
}

// Delete removes an entry, if there is one.
func (m *Map[K, V]) Delete(key K) {
	if m.r.Store != nil {
		m.r.Store.Delete(key)
		return
	}
	delete(m.r.Local, keyIdentity(key))
}

// All gives the entries, each at most once. In a guest their order is the same on every run, but is
// not that of the keys' values; in a unit test it is random.
//
// The loop may change the map, as with Go's own: an entry comes with its latest value, one that was
// deleted does not come, and one that was added may or may not.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return m.each }

func (m *Map[K, V]) each(yield func(K, V) bool) {
	if m.r.Store != nil {
		m.r.Store.Each(yield)
		return
	}
	for _, entry := range m.r.Local {
		if !yield(entry.Key, entry.Value) {
			return
		}
	}
}

// Exists reports whether the map has any entry.
func (m *Map[K, V]) Exists() bool {
	if m.r.Store != nil {
		return m.r.Store.Exists()
	}
	return len(m.r.Local) > 0
}

// Clear removes all entries.
func (m *Map[K, V]) Clear() {
	if m.r.Store != nil {
		m.r.Store.Clear()
		return
	}
	clear(m.r.Local)
}
