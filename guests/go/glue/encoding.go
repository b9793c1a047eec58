//go:build wasip1

package glue

import (
	"slices"
	"unsafe"
)

// Encoder builds a value in the encoding of state.
type Encoder struct{ data []byte }

// Encode adds a value whose Go layout is its encoding: a number or a bool.
func Encode[T any](e *Encoder, v T) {
	at, size := len(e.data), int(unsafe.Sizeof(v))
	e.data = slices.Grow(e.data, size)[:at+size]
	*(*T)(unsafe.Pointer(&e.data[at])) = v
}

// Count adds the length of a string, list or map.
func (e *Encoder) Count(n int) { Encode(e, uint32(n)) }

// String adds a string.
func (e *Encoder) String(s string) {
	e.Count(len(s))
	e.data = append(e.data, s...)
}

// Bytes adds a binary.
func (e *Encoder) Bytes(b []byte) {
	e.Count(len(b))
	e.data = append(e.data, b...)
}

// Decoder reads a value in the encoding of state, which the host has checked. What it returns
// shares no memory with the encoding.
type Decoder struct {
	data []byte
	at   int
}

func (d *Decoder) take(n int) []byte {
	d.at += n
	return d.data[d.at-n : d.at : len(d.data)]
}

// Decode reads what Encode wrote.
func Decode[T any](d *Decoder) (v T) {
	return *(*T)(unsafe.Pointer(&d.take(int(unsafe.Sizeof(v)))[0]))
}

// Count reads the length of a string, list or map.
func (d *Decoder) Count() int { return int(Decode[uint32](d)) }

// String reads a string.
func (d *Decoder) String() string { return string(d.take(d.Count())) }

// Bytes reads a binary.
func (d *Decoder) Bytes() []byte { return append([]byte{}, d.take(d.Count())...) }
