//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/arrays"
	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// BatchReader gives rows as a udf.Batch that points into their block, which must not be reused.
type BatchReader struct {
	// Rows is all of the current batch.
	Rows udf.Batch

	schema udf.Schema
	shape  *arrays.Data
}

// Bind takes the schema of a stream.
func (r *BatchReader) Bind(c *Call, stream Stream) {
	r.schema = c.Schema(stream)
	r.shape = emptyArray(udf.Field{Format: "+s", Children: r.schema})
}

// Load points the reader at rows.
func (r *BatchReader) Load(rows Array) {
	t := &repr.Table[udf.Field]{Fields: r.schema, Columns: make([]repr.Part, len(r.schema)), Len: rows.Len(), Delivered: true}
	for i, shape := range r.shape.Children {
		t.Columns[i].Data = view(rows.Child(i), shape)
	}
	*insideBatch(&r.Rows) = repr.Batch[udf.Field]{Table: t, To: t.Len}
}

func insideBatch(b *udf.Batch) *repr.Batch[udf.Field] {
	return (*repr.Batch[udf.Field])(unsafe.Pointer(b))
}

// view describes a, whose type is that of shape.
func view(a Array, shape *arrays.Data) *arrays.Data {
	n := a.Len()
	d := &arrays.Data{Layout: shape.Layout, Len: n, Children: make([]*arrays.Data, len(shape.Children))}
	if d.Kind != arrays.Null && a.c.nullCount > 0 {
		d.Valid = unsafe.Slice(buffer[byte](a, 0), (n+7)/8)
	}
	if shape.Offsets != nil {
		d.Offsets = unsafe.Slice(buffer[int32](a, 1), n+1)
	}
	switch d.Kind {
	case arrays.Bool:
		d.Values = unsafe.Slice(buffer[byte](a, 1), (n+7)/8)
	case arrays.Fixed:
		d.Values = unsafe.Slice(buffer[byte](a, 1), n*d.Width)
	case arrays.Bytes:
		d.Values = unsafe.Slice(buffer[byte](a, 2), d.Offsets[n])
	}
	for i, child := range shape.Children {
		d.Children[i] = view(a.Child(i), child)
	}
	return d
}

// emptyArray makes an array of f's type. If there is no such type, it fails the binding.
func emptyArray(f udf.Field) *arrays.Data {
	layout, name := arrays.Describe(f.Format)
	want := 0
	switch layout.Kind {
	case arrays.List, arrays.FixedList:
		want = 1
	case arrays.Struct:
		want = len(f.Children)
	}
	if name == "" || len(f.Children) != want {
		hostFail(failError, NoPlace, "the schema's field "+f.String()+" has no valid format, or the wrong number of children")
	}
	children := make([]*arrays.Data, want)
	for i, child := range f.Children {
		children[i] = emptyArray(child)
	}
	return arrays.New(layout, children...)
}
