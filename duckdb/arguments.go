//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
)

// arguments are a call's for one vector of rows. The columns may borrow its memory, and the constants do not.
type arguments struct {
	rows      int
	fields    []arrow.Field
	columns   []arrow.Array
	constants []arrow.Array
}

func (f *function) read(input C.duckdb_data_chunk) (*arguments, error) {
	count := int(C.duckdb_data_chunk_get_column_count(input))
	columns, repeated := count-len(f.spec.Constants), slices.IndexFunc(f.columns, func(p abi.Field) bool { return p.Repeated })
	lacking := columns < 0 || columns < len(f.columns) && !f.columns[columns].Optional && !f.columns[columns].Repeated
	if lacking || repeated < 0 && columns > len(f.columns) {
		return nil, f.errorf("its parameters are (%s), but the call has %d", strings.Join(f.parameters(), ", "), count)
	}
	args := &arguments{rows: int(C.duckdb_data_chunk_get_size(input))}
	for i := range count {
		var param abi.Field
		switch {
		case i >= columns:
			param = f.spec.Constants[i-columns]
		case repeated >= 0:
			param = f.columns[min(i, repeated)]
		default:
			param = f.columns[i]
		}
		if err := args.add(C.duckdb_data_chunk_get_vector(input, C.idx_t(i)), parameterName(param, i), param, i >= columns); err != nil {
			return nil, f.errorf("%s: %v", parameterName(param, i), err)
		}
	}
	if f.takesAnyRow() {
		return args, f.spreadRow(args)
	}
	return args, nil
}

func (a *arguments) add(vector C.duckdb_vector, name string, param abi.Field, constant bool) error {
	field, data, err := read(vector, name, param, rows{count: a.rows})
	if err != nil {
		return err
	}
	column := array.MakeFromData(data)
	if !constant {
		a.fields, a.columns = append(a.fields, field), append(a.columns, column)
		return nil
	}
	if !same(array.NewSlice(column, 1, int64(a.rows)), array.NewSlice(column, 0, int64(a.rows-1))) {
		return errors.New("it must be a constant")
	}
	if _, data, err = read(vector, name, param, rows{1, []int{0}}); err == nil {
		a.constants = append(a.constants, array.MakeFromData(data))
	}
	return err
}

// same tells -0 from 0, and takes NaN for itself.
func same(a, b arrow.Array) bool {
	return arrow.TypeEqual(a.DataType(), b.DataType()) && array.Equal(array.MakeFromData(floatsAsBits(a.Data())), array.MakeFromData(floatsAsBits(b.Data())))
}

func floatsAsBits(data arrow.ArrayData) arrow.ArrayData {
	children, fields := slices.Clone(data.Children()), make([]arrow.Field, len(data.Children()))
	for i := range children {
		children[i] = floatsAsBits(children[i])
		fields[i] = arrow.Field{Name: strconv.Itoa(i), Type: children[i].DataType(), Nullable: true}
	}
	var bits arrow.DataType
	switch t := data.DataType().(type) {
	case *arrow.Float32Type:
		bits = arrow.PrimitiveTypes.Uint32
	case *arrow.Float64Type:
		bits = arrow.PrimitiveTypes.Uint64
	case *arrow.ListType, *arrow.MapType:
		bits = arrow.ListOfField(fields[0])
	case *arrow.FixedSizeListType:
		bits = arrow.FixedSizeListOfField(t.Len(), fields[0])
	case *arrow.StructType:
		bits = arrow.StructOf(fields...)
	default:
		return data
	}
	return array.NewData(bits, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// spreadRow puts a struct's fields in its place.
func (f *function) spreadRow(args *arguments) error {
	row, ok := args.columns[0].(*array.Struct)
	if !ok {
		return f.errorf("it takes a whole row, so give it a struct, such as the table's name")
	}
	args.fields, args.columns = row.DataType().(*arrow.StructType).Fields(), nil
	for i := range row.NumField() {
		args.columns = append(args.columns, row.Field(i))
	}
	return nil
}
