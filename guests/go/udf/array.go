package udf

import "github.com/wasmudf/wasmudf/guests/go/internal/arrays"

// Array is a read-only column of any type, with its field. It comes from a [Batch] or from
// [NewArray], and the zero Array is not usable. [ColumnOf] gives its values.
type Array struct {
	field    *Field
	data     *arrays.Data
	from, to int
}

// Field is the array's name and type. Do not change the slices in it.
func (a Array) Field() Field { return *a.field }

// Len is the number of rows, nulls included.
func (a Array) Len() int { return a.to - a.from }

// IsNull reports whether row i is null. It panics if i is out of range.
func (a Array) IsNull(i int) bool {
	checkRange(i, i+1, a.Len())
	return a.data.IsNull(a.from + i)
}

// Rename is the same values under another name.
func (a Array) Rename(name string) Array {
	field := *a.field
	field.Name, a.field = name, &field
	return a
}

// Child is the i-th field of an array of structs. It panics for any other type.
func (a Array) Child(i int) Array {
	if a.data.Kind != arrays.Struct {
		panic("udf.Array.Child: " + a.field.String() + " is not a struct")
	}
	return Array{&a.field.Children[i], a.data.Children[i], a.from, a.to}
}

// Items is the items in row i of an array of lists. A map's items are structs of key and value. It
// panics for any other type.
func (a Array) Items(i int) Array {
	if a.data.Kind != arrays.List && a.data.Kind != arrays.FixedList {
		panic("udf.Array.Items: " + a.field.String() + " is not a list or a map")
	}
	checkRange(i, i+1, a.Len())
	from, to := a.data.Span(a.from+i, a.from+i+1)
	return Array{&a.field.Children[0], a.data.Children[0], from, to}
}

// checkRange panics as a slice of n items would.
func checkRange(from, to, n int) { _ = make([]struct{}, n)[from:to] }
