package arrays

import "unsafe"

// Data is an array with no offset. Once anyone but its builder has seen it, it never changes.
type Data struct {
	Layout
	Len int
	// Valid is empty if no row is null, and for the kind Null.
	Valid    []byte
	Offsets  []int32
	Values   []byte
	Children []*Data
}

// IsNull reports whether row i is null.
func (d *Data) IsNull(i int) bool {
	return len(d.Valid) > 0 && d.Valid[i>>3]>>(i&7)&1 == 0 || d.Kind == Null
}

// Bool is row i of the kind Bool.
func (d *Data) Bool(i int) bool { return d.Values[i>>3]>>(i&7)&1 != 0 }

// Span is where rows from up to to lie in the values or the children.
func (d *Data) Span(from, to int) (int, int) {
	switch d.Kind {
	case Fixed, FixedList:
		return from * d.Width, to * d.Width
	case Bytes, List:
		return int(d.Offsets[from]), int(d.Offsets[to])
	}
	return from, to
}

// Size is about the bytes that the array takes, where each element counts as one at least.
func (d *Data) Size() int {
	size := max(len(d.Values)+4*len(d.Offsets), d.Len)
	for _, child := range d.Children {
		size += child.Size()
	}
	return size
}

// Values views an array of the kind Fixed as values that have its width.
func Values[T any](d *Data) []T {
	if d.Len == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&d.Values[0])), d.Len)
}

// BytesOf views values that hold no pointers as bytes.
func BytesOf[T any](values []T) []byte {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}
