// Package arrays slices, measures, gathers and decodes Arrow arrays of every type.
//
// It stands in for arrow/compute, which links Parquet, starts a goroutine per call and lacks
// several types. It expects valid data. A returned array is the caller's to release.
package arrays

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Buffer returns the bytes of one of data's buffers, or nil if it is absent.
func Buffer(data arrow.ArrayData, index int) []byte {
	if buffers := data.Buffers(); index < len(buffers) && buffers[index] != nil {
		return buffers[index].Bytes()
	}
	return nil
}

// As views bytes as values.
func As[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}

// Bytes views values as bytes.
func Bytes[T any](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// Values returns buffer 1 as values or offsets, from data's first row on.
func Values[T any](data arrow.ArrayData) []T { return from[T](data, 1) }

func from[T any](data arrow.ArrayData, buffer int) []T {
	values := As[T](Buffer(data, buffer))
	// An array without rows may lack its buffers, whatever its offset.
	return values[min(data.Offset(), len(values)):]
}

// Validity returns data's validity bitmap, or nil if no row can be null. Row i is bit Offset()+i.
func Validity(data arrow.ArrayData) []byte {
	if bitmap := Buffer(data, 0); data.NullN() != 0 && len(bitmap) > 0 {
		return bitmap
	}
	return nil
}

// Nulls counts the nulls among n rows of a plain array.
func Nulls(data arrow.ArrayData, start, n int) int {
	if data.DataType().ID() == arrow.NULL {
		return n
	}
	if bitmap := Validity(data); bitmap != nil && n > 0 {
		return n - bitutil.CountSetBits(bitmap, data.Offset()+start, n)
	}
	return 0
}

// IsNull reports whether a row of a plain array is null.
func IsNull(data arrow.ArrayData, row int) bool {
	if bitmap := Validity(data); bitmap != nil {
		return bitutil.BitIsNotSet(bitmap, data.Offset()+row)
	}
	return data.DataType().ID() == arrow.NULL
}

// Slice returns rows start up to end, without a copy. A nil array gives nil.
func Slice(data arrow.ArrayData, start, end int) arrow.ArrayData {
	if data == nil {
		return nil
	}
	if start == 0 && end == data.Len() {
		data.Retain()
		return data
	}
	return array.NewSliceData(data, int64(start), int64(end))
}

// SliceAll is Slice for each array.
func SliceAll(columns []arrow.ArrayData, start, end int) []arrow.ArrayData {
	if columns == nil {
		return nil
	}
	// The spare room is for the result and error columns that a stage appends.
	sliced := make([]arrow.ArrayData, len(columns), len(columns)+2)
	for i, column := range columns {
		sliced[i] = Slice(column, start, end)
	}
	return sliced
}

// Fields returns a struct array's children, cut to its rows.
func Fields(data arrow.ArrayData) []arrow.ArrayData {
	return SliceAll(data.Children(), data.Offset(), data.Offset()+data.Len())
}

// Release releases each array that is not nil.
func Release(columns ...arrow.ArrayData) {
	for _, column := range columns {
		if column != nil {
			column.Release()
		}
	}
}

// Parts collects the pieces of a new array. Its owner defers Release, and calls Finish on success.
type Parts struct {
	Mem      memory.Allocator
	Buffers  []*memory.Buffer
	Children []arrow.ArrayData
	Nulls    int
}

// Add appends a buffer, and returns its bytes, which are not zeroed.
func (p *Parts) Add(size int) []byte {
	buffer := memory.NewResizableBuffer(p.Mem)
	buffer.Resize(size)
	p.append(buffer)
	return buffer.Bytes()
}

// AddBitmap appends a zeroed buffer of so many bits.
func (p *Parts) AddBitmap(bits int) []byte {
	bitmap := p.Add((bits + 7) / 8)
	clear(bitmap)
	return bitmap
}

// Skip appends an absent buffer.
func (p *Parts) Skip() { p.append(nil) }

func (p *Parts) append(buffer *memory.Buffer) {
	if p.Buffers == nil {
		p.Buffers = make([]*memory.Buffer, 0, 3) // what a string needs
	}
	p.Buffers = append(p.Buffers, buffer)
}

// Finish returns the array, which holds references of its own.
func (p *Parts) Finish(t arrow.DataType, rows int) *array.Data {
	return array.NewData(t, rows, p.Buffers, p.Children, p.Nulls, 0)
}

// Release drops the references that p holds.
func (p *Parts) Release() {
	for _, buffer := range p.Buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
	Release(p.Children...)
}

// FromValues wraps values, which the array then owns, as an array without nulls.
func FromValues[T any](t arrow.DataType, values []T) arrow.ArrayData {
	return array.NewData(t, len(values), []*memory.Buffer{nil, memory.NewBufferBytes(Bytes(values))}, nil, 0, 0)
}

// storage returns the type that gives t its layout.
func storage(t arrow.DataType) arrow.DataType {
	for t.ID() == arrow.EXTENSION {
		t = t.(arrow.ExtensionType).StorageType()
	}
	return t
}

// integers reads one of data's buffers as integers of the given type, counting from data's first row.
func integers(data arrow.ArrayData, buffer int, t arrow.Type) func(int) int {
	switch t {
	case arrow.INT8:
		return reader(from[int8](data, buffer))
	case arrow.UINT8:
		return reader(from[uint8](data, buffer))
	case arrow.INT16:
		return reader(from[int16](data, buffer))
	case arrow.UINT16:
		return reader(from[uint16](data, buffer))
	case arrow.INT32:
		return reader(from[int32](data, buffer))
	case arrow.UINT32:
		return reader(from[uint32](data, buffer))
	}
	return reader(from[int64](data, buffer))
}

func reader[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](values []T) func(int) int {
	return func(i int) int { return int(values[i]) }
}

// offsetType gives the integer type of a variable-length type's offsets.
func offsetType(t arrow.DataType) arrow.Type {
	switch t.ID() {
	case arrow.LARGE_STRING, arrow.LARGE_BINARY, arrow.LARGE_LIST, arrow.LARGE_LIST_VIEW:
		return arrow.INT64
	}
	return arrow.INT32
}

func isListView(t arrow.DataType) bool {
	return t.ID() == arrow.LIST_VIEW || t.ID() == arrow.LARGE_LIST_VIEW
}
