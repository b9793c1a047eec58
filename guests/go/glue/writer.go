//go:build wasip1

package glue

import (
	"slices"
	"unsafe"
)

// Writers collect result rows in buffers that they reuse. Finish describes the rows as an
// ArrowArray and empties the writer. The description is valid until the next write.

// node is what all writers share: nulls, and the ArrowArray. A row that is not null costs nothing
// here, since the bitmap is filled in only up to the last null.
type node struct {
	valid    []byte
	nulls    int
	array    cArray
	buffers  [3]Addr
	children []Addr
}

// MarkNull makes row i null. The row still needs a value.
func (n *node) MarkNull(i int) {
	n.cover(i + 1)
	n.valid[i>>3] &^= 1 << (i & 7)
	n.nulls++
}

func (n *node) cover(rows int) {
	for len(n.valid)*8 < rows {
		n.valid = append(n.valid, 0xff)
	}
}

// finish expects the buffers after validity to be set.
func (n *node) finish(rows, buffers int, children ...Array) Array {
	n.buffers[0] = 0
	if n.nulls > 0 {
		n.cover(rows)
		n.buffers[0] = addrOfSlice(n.valid)
	}
	n.children = n.children[:0]
	for _, child := range children {
		n.children = append(n.children, addrOf(child.c))
	}
	a := &n.array
	a.length, a.nullCount = int64(rows), int64(n.nulls)
	a.bufferCount, a.buffers = int64(buffers), addrOf(&n.buffers)
	a.childCount, a.children = int64(len(children)), addrOfSlice(n.children)
	n.valid, n.nulls = n.valid[:0], 0
	return Array{a}
}

// FixedWriter writes values whose Go layout is their Arrow layout.
type FixedWriter[T any] struct {
	node
	values []T
}

// Len is the number of waiting rows.
func (w *FixedWriter[T]) Len() int { return len(w.values) }

// Put adds a row.
func (w *FixedWriter[T]) Put(v T) { w.values = append(w.values, v) }

// PutZero adds a row that stands behind a null.
func (w *FixedWriter[T]) PutZero() {
	var zero T
	w.values = append(w.values, zero)
}

// Extend adds n rows, and returns them for the caller to set.
func (w *FixedWriter[T]) Extend(n int) []T {
	from := len(w.values)
	w.values = slices.Grow(w.values, n)[:from+n]
	return w.values[from:]
}

// Borrow makes values the rows, without a copy. The writer must never be used with Put or Extend,
// which would write into them.
func (w *FixedWriter[T]) Borrow(values []T) { w.values = values }

// Finish describes the waiting rows.
func (w *FixedWriter[T]) Finish() Array {
	rows := len(w.values)
	w.buffers[1] = addrOfSlice(w.values)
	w.values = w.values[:0]
	return w.finish(rows, 2)
}

// FieldWriter is a FixedWriter for a struct's field that is never null. The struct counts the rows
// and checks for room, once for all such fields.
type FieldWriter[T any] struct {
	node
	values []T
}

// Grow makes room for that many rows in all, which is more than before.
func (w *FieldWriter[T]) Grow(rows int) { w.values = slices.Grow(w.values, rows-len(w.values))[:rows] }

// Set writes row i, for which there must be room.
func (w *FieldWriter[T]) Set(i int, v T) { *element(w.values, i) = v }

// SetZero is Set for a row that stands behind a null.
func (w *FieldWriter[T]) SetZero(i int) {
	var zero T
	w.Set(i, zero)
}

// Finish describes the first rows.
func (w *FieldWriter[T]) Finish(rows int) Array {
	w.buffers[1] = addrOfSlice(w.values)
	return w.finish(rows, 2)
}

// BoolWriter writes booleans.
type BoolWriter struct {
	node
	bits []byte
	rows int
}

// Len is the number of waiting rows.
func (w *BoolWriter) Len() int { return w.rows }

// Put adds a row.
func (w *BoolWriter) Put(v bool) {
	if w.rows&7 == 0 {
		w.bits = append(w.bits, 0)
	}
	if v {
		w.bits[w.rows>>3] |= 1 << (w.rows & 7)
	}
	w.rows++
}

// Finish describes the waiting rows.
func (w *BoolWriter) Finish() Array {
	rows := w.rows
	w.buffers[1] = addrOfSlice(w.bits)
	w.bits, w.rows = w.bits[:0], 0
	return w.finish(rows, 2)
}

// StructWriter writes structs and fixed-size lists. Their children have writers of their own.
type StructWriter struct {
	node
	rows int
	room int // in its FieldWriters
}

// Full reports whether its FieldWriters must grow before another row.
func (w *StructWriter) Full() bool { return w.rows >= w.room }

// Grow returns the number of rows that they must grow to.
func (w *StructWriter) Grow() int {
	w.room += min(max(w.room, 16), 1024)
	return w.room
}

// Len is the number of waiting rows.
func (w *StructWriter) Len() int { return w.rows }

// Put adds a row.
func (w *StructWriter) Put() { w.rows++ }

// Finish describes the waiting rows, given the finished fields.
func (w *StructWriter) Finish(fields ...Array) Array {
	rows := w.rows
	w.rows = 0
	return w.finish(rows, 1, fields...)
}

// offsets holds where each row starts. The end of the last one is added on finishing.
type offsets struct {
	node
	starts []int32
}

// Len is the number of waiting rows.
func (o *offsets) Len() int { return len(o.starts) }

func (o *offsets) close(end int) (rows int) {
	if end > 1<<31-1 {
		panic("a result holds more than 2 GiB of strings or list items")
	}
	rows = len(o.starts)
	o.starts = append(o.starts, int32(end))
	o.buffers[1] = addrOfSlice(o.starts)
	o.starts = o.starts[:0]
	return rows
}

// ListWriter writes lists and maps. Their items have a writer of their own.
type ListWriter struct {
	offsets
	items int
}

// Put adds a row of n items.
func (w *ListWriter) Put(n int) {
	w.starts = append(w.starts, int32(w.items))
	w.items += n
}

// Items is the number of items in the waiting rows.
func (w *ListWriter) Items() int { return w.items }

// Finish describes the waiting rows, given the finished items.
func (w *ListWriter) Finish(items Array) Array {
	rows := w.close(w.items)
	w.items = 0
	return w.finish(rows, 2, items)
}

// BytesWriter writes strings and binaries.
type BytesWriter struct {
	offsets
	data []byte
}

// Size is the number of bytes in the waiting rows.
func (w *BytesWriter) Size() int { return len(w.data) }

// PutBytes adds a row.
func (w *BytesWriter) PutBytes(b []byte) { w.put(unsafe.SliceData(b), len(b)) }

// Put adds a row.
func (w *BytesWriter) Put(s string) { w.put(unsafe.StringData(s), len(s)) }

// put moves short values as words that may overlap, which beats memory.copy.
func (w *BytesWriter) put(first *byte, n int) {
	at := len(w.data)
	w.starts = append(w.starts, int32(at))
	if n > 32 || at+n >= cap(w.data) {
		w.data = append(w.data, unsafe.String(first, n)...)
		return
	}
	w.data = w.data[:at+n]
	dst := unsafe.Add(unsafe.Pointer(unsafe.SliceData(w.data)), at)
	src := unsafe.Pointer(first)
	switch {
	case n > 16:
		move[uint64](dst, src, 8)
		move[uint64](dst, src, n-16)
		fallthrough
	case n >= 8:
		move[uint64](dst, src, 0)
		move[uint64](dst, src, n-8)
	case n >= 4:
		move[uint32](dst, src, 0)
		move[uint32](dst, src, n-4)
	case n > 0:
		move[byte](dst, src, 0)
		move[byte](dst, src, n>>1)
		move[byte](dst, src, n-1)
	}
}

func move[T byte | uint32 | uint64](dst, src unsafe.Pointer, offset int) {
	*(*T)(unsafe.Add(dst, offset)) = *(*T)(unsafe.Add(src, offset))
}

// Finish describes the waiting rows.
func (w *BytesWriter) Finish() Array {
	rows := w.close(len(w.data))
	w.buffers[2] = addrOfSlice(w.data)
	w.data = w.data[:0]
	return w.finish(rows, 3)
}
