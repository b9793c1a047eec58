//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Value backs a udf.Value. Its encoder holds the current key's value until Commit, so a key costs
// at most one read, and one write for each batch that it is in, however often the function calls
// Get and Set.
type Value[T any] struct {
	variable
	value coder[T]

	known   bool // the encoder and present are the current key's
	present bool
	changed bool

	// plain marks a T that comes back from its encoding unchanged, and shares no memory. Its value
	// is held in current, and encoded only to be written.
	plain   bool
	current T
}

// Attach makes field the function's variable with that index.
func (v *Value[T]) Attach(field *udf.Value[T], c *Call, index int32, codec Codec[T]) {
	v.call, v.index = c, index
	v.value.init(codec)
	switch any(v.current).(type) {
	case bool, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float64:
		v.plain = true
	}
	c.writeBacks = append(c.writeBacks, v.writeBack)
	(*repr.Value[T])(unsafe.Pointer(field)).Store = v
}

// Get implements repr.ValueStore.
func (v *Value[T]) Get() (value T, ok bool) {
	held := &v.value.encoder
	if !v.known {
		held.data, v.present = v.get(nil, held.data)
		v.known = true
		if v.plain && v.present {
			v.current = v.value.decode(held.data)
		}
	}
	if !v.present {
		return value, false
	}
	if v.plain {
		return v.current, true
	}
	return v.value.decode(held.data), true
}

// Set implements repr.ValueStore. An equal value is written too, which restarts its TTL.
func (v *Value[T]) Set(value T) {
	if v.plain {
		v.current = value
	} else {
		v.value.encode(value)
	}
	v.known, v.present, v.changed = true, true, true
}

// Clear implements repr.ValueStore.
func (v *Value[T]) Clear() { v.known, v.present, v.changed = true, false, true }

func (v *Value[T]) writeBack() {
	if v.changed && v.present {
		if v.plain {
			v.value.encode(v.current)
		}
		v.put(nil, v.value.encoder.data)
	} else if v.changed {
		v.delete(nil)
	}
	v.changed = false
}

// Commit ends a key's turn. It must come before the cursor moves to the next group.
func (v *Value[T]) Commit() {
	v.writeBack()
	v.known = false
}
