//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Context is the udf.Context of c.
func Context(c *Call) udf.Context {
	r := repr.Context{Clocks: &c.clocks}
	return *(*udf.Context)(unsafe.Pointer(&r))
}

// Value backs a udf.Value. It holds the current key's encoded value until Commit, so a key costs
// at most one read and one write, however often the function calls Get and Set.
type Value[T any] struct {
	call     *Call
	variable int32
	encode   func(*Encoder, T)
	decode   func(*Decoder) T

	held    Encoder
	decoder Decoder
	known   bool // held and present are the current key's
	present bool
	changed bool
}

// Attach makes field the function's variable with that index.
func (v *Value[T]) Attach(field *udf.Value[T], c *Call, variable int32, encode func(*Encoder, T), decode func(*Decoder) T) {
	v.call, v.variable, v.encode, v.decode = c, variable, encode, decode
	v.held.data = make([]byte, 0, 256)
	(*repr.Value[T])(unsafe.Pointer(field)).Store = v
}

// Get implements repr.Store.
func (v *Value[T]) Get() (value T, ok bool) {
	if !v.known {
		v.fetch()
	}
	if !v.present {
		return value, false
	}
	v.decoder.data, v.decoder.at = v.held.data, 0
	return v.decode(&v.decoder), true
}

func (v *Value[T]) fetch() {
	for {
		space := v.held.data[:cap(v.held.data)]
		size := int(hostStateGet(v.call.Place, v.variable, 0, 0, addrOfSlice(space), int32(len(space))))
		if size <= len(space) {
			v.held.data, v.known, v.present = space[:max(size, 0)], true, size >= 0
			return
		}
		v.held.data = make([]byte, 0, size+size/4)
	}
}

// Set implements repr.Store.
func (v *Value[T]) Set(value T) {
	v.held.data = v.held.data[:0]
	v.encode(&v.held, value)
	v.known, v.present, v.changed = true, true, true
}

// Clear implements repr.Store.
func (v *Value[T]) Clear() { v.known, v.present, v.changed = true, false, true }

// Commit ends a key's turn. It must come before the cursor moves to the next group.
func (v *Value[T]) Commit() {
	if v.changed && v.present {
		hostStatePut(v.call.Place, v.variable, 0, 0, addrOfSlice(v.held.data), int32(len(v.held.data)))
	} else if v.changed {
		hostStateDelete(v.call.Place, v.variable, 0, 0)
	}
	v.known, v.changed = false, false
}
