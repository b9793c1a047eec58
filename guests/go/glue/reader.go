//go:build wasip1

package glue

import "unsafe"

// Array is an ArrowArray. One from the host, and the readers loaded from it, are valid as long as
// their block is. One from a writer serves only to be emitted.
type Array struct{ c *cArray }

// Len is the number of rows.
func (a Array) Len() int { return int(a.c.length) }

// Child is the array's i-th child.
func (a Array) Child(i int) Array {
	children := unsafe.Slice(follow[Addr](a.c, a.c.children), a.c.childCount)
	return Array{follow[cArray](a.c, children[i])}
}

func buffer[T any](a Array, i int) *T {
	return follow[T](a.c, unsafe.Slice(follow[Addr](a.c, a.c.buffers), a.c.bufferCount)[i])
}

func bit(bits *byte, i int) bool {
	return *(*byte)(unsafe.Add(unsafe.Pointer(bits), i>>3))>>(i&7)&1 != 0
}

// Validity tells which rows are null. Every reader embeds it, and a struct needs no more.
type Validity struct{ valid *byte }

// Load points the reader at a.
func (v *Validity) Load(a Array) { v.valid = buffer[byte](a, 0) }

// HasNulls reports whether any row is null.
func (v *Validity) HasNulls() bool { return v.valid != nil }

// IsNull reports whether row i is null.
func (v *Validity) IsNull(i int) bool { return v.valid != nil && !bit(v.valid, i) }

// FixedReader reads values whose Go layout is their Arrow layout.
type FixedReader[T any] struct {
	Validity
	Values []T
}

// Load points the reader at a.
func (r *FixedReader[T]) Load(a Array) {
	r.Validity.Load(a)
	r.Values = unsafe.Slice(buffer[T](a, 1), a.Len())
}

// At is the value of row i, which must exist. A bounds check would double the cost of a field.
func (r *FixedReader[T]) At(i int) T { return *element(r.Values, i) }

func element[T any](values []T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(values)), uintptr(i)*unsafe.Sizeof(values[0])))
}

// BoolReader reads booleans.
type BoolReader struct {
	Validity
	bits *byte
}

// Load points the reader at a.
func (r *BoolReader) Load(a Array) {
	r.Validity.Load(a)
	r.bits = buffer[byte](a, 1)
}

// At is the value of row i.
func (r *BoolReader) At(i int) bool { return bit(r.bits, i) }

// ListReader reads the offsets of lists, maps and strings.
type ListReader struct {
	Validity
	offsets unsafe.Pointer
}

// Load points the reader at a.
func (r *ListReader) Load(a Array) {
	r.Validity.Load(a)
	r.offsets = unsafe.Pointer(buffer[int32](a, 1))
}

// Span is the range of row i's items.
func (r *ListReader) Span(i int) (from, to int) {
	pair := (*[2]int32)(unsafe.Add(r.offsets, 4*i))
	return int(pair[0]), int(pair[1])
}

// windowSize is how much a short string keeps alive. One allocation serves a window of them.
const windowSize = 1 << 10

// BytesReader reads strings and binaries. It cuts them from a window, which is a copy of a stretch
// of the data, so that they outlive the block and do not pin it.
type BytesReader struct {
	ListReader
	data     []byte
	window   unsafe.Pointer
	from, to int // the part of data that window holds
	start    int // the first offset that may still be cut from the window
}

// Load points the reader at a. With borrow, values point into the block itself.
func (r *BytesReader) Load(a Array, borrow bool) {
	r.ListReader.Load(a)
	size := *(*int32)(unsafe.Add(r.offsets, 4*a.Len()))
	r.data = unsafe.Slice(buffer[byte](a, 2), size)
	r.window, r.from, r.to, r.start = nil, 0, 0, 0
	if borrow {
		r.window, r.to = unsafe.Pointer(unsafe.SliceData(r.data)), len(r.data)
	}
}

// Holds reports whether the window holds a span. If not, Slide must come before String or Bytes.
func (r *BytesReader) Holds(from, to int) bool { return from >= r.start && to <= r.to }

// Slide makes a new window that holds a span. It is rare, and inlined it would crowd the row loop.
//
//go:noinline
func (r *BytesReader) Slide(from, to int) {
	part := r.data[from:max(to, min(from+windowSize, len(r.data)))]
	window := make([]byte, len(part))
	copy(window, part)
	r.window, r.from, r.to, r.start = unsafe.Pointer(unsafe.SliceData(window)), from, from+len(part), from
}

// String cuts a span from the window.
func (r *BytesReader) String(from, to int) string {
	if from == to {
		return "" // its pointer could lie past the window's end
	}
	return unsafe.String((*byte)(unsafe.Add(r.window, from-r.from)), to-from)
}

// Bytes cuts a span from the window and gives it away: the user may change it, so a row that is
// read again, in an overlapping frame, gets a new window.
func (r *BytesReader) Bytes(from, to int) []byte {
	if from == to {
		return []byte{}
	}
	r.start = to
	// On WebAssembly, unsafe.Slice is a call.
	return (*[1 << 31]byte)(unsafe.Add(r.window, from-r.from))[: to-from : to-from]
}
