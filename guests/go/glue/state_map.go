//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Map backs a udf.Map. Its writes go straight to the host.
type Map[K comparable, V any] struct {
	variable
	key   coder[K]
	value coder[V]
	// changes tells a loop that what it has read ahead may be stale.
	changes int
}

// Attach makes field the function's variable with that index.
func (m *Map[K, V]) Attach(field *udf.Map[K, V], c *Call, index int32, key Codec[K], value Codec[V]) {
	m.call, m.index = c, index
	m.key.init(key)
	m.value.init(value)
	(*repr.Map[K, V])(unsafe.Pointer(field)).Store = m
}

// Get implements repr.MapStore.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	held := &m.value.encoder
	if held.data, ok = m.get(m.key.encode(key), held.data); !ok {
		return value, false
	}
	return m.value.decode(held.data), true
}

// Set implements repr.MapStore.
func (m *Map[K, V]) Set(key K, value V) {
	m.put(m.key.encode(key), m.value.encode(value))
	m.changes++
}

// Delete implements repr.MapStore.
func (m *Map[K, V]) Delete(key K) {
	m.delete(m.key.encode(key))
	m.changes++
}

// Clear implements repr.MapStore.
func (m *Map[K, V]) Clear() {
	m.delete(nil)
	m.changes++
}

// Each implements repr.MapStore.
func (m *Map[K, V]) Each(yield func(K, V) bool) {
	entries := m.open(nil)
	for entries.next() {
		changes := m.changes
		if !yield(m.key.decode(entries.key), m.value.decode(entries.value)) {
			break
		}
		if m.changes != changes {
			entries.forget()
		}
	}
	entries.close()
}
