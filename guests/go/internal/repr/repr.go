// Package repr holds the insides of package udf's types, so that package glue can fill them in
// while users see no fields. Each udf type is a struct whose only field is the type of the same
// name here.
package repr

import "github.com/wasmudf/wasmudf/guests/go/internal/arrays"

// Column is four words, the most that the compiler keeps in registers. A larger struct would be
// passed around with memory.copy.
type Column[T any] struct {
	Values []T
	// Nulls points at the first of len(Values) flags. It is nil if no row is null.
	Nulls *bool
}

// Batch is rows From up to To of a Table, which is nil in the zero Batch. F is udf.Field, which
// this package cannot import.
type Batch[F any] struct {
	Table    *Table[F]
	From, To int
}

// Table is the columns that the slices of a batch share.
type Table[F any] struct {
	Fields  []F
	Columns []Part
	Len     int
	// Delivered says that the table is a batch from the host.
	Delivered bool
}

// Part is an array's rows from From on.
type Part struct {
	Data *arrays.Data
	From int
}
