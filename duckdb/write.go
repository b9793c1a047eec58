//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// stretch is some rows of an array.
type stretch struct {
	arrow.ArrayData
	// start counts from the start of the buffers.
	start, count int
}

func whole(data arrow.ArrayData) stretch { return stretch{data, data.Offset(), data.Len()} }

func (s stretch) child(i, start, count int) stretch {
	child := s.Children()[i]
	return stretch{child, child.Offset() + start, count}
}

func valuesOf[T any](s stretch, count int) []T {
	return unsafe.Slice(element[T](unsafe.Pointer(unsafe.SliceData(s.Buffers()[1].Bytes())), s.start), count)
}

// write copies rows of the Arrow type into a vector, from a row on.
func (t *resultType) write(vector C.duckdb_vector, at int, s stretch) error {
	if s.count == 0 {
		return nil
	}
	if validity := s.Buffers()[0]; validity != nil && validity.Len() > 0 && s.NullN() != 0 {
		defer t.writeNulls(vector, at, s.count, func(i int) bool { return bitutil.BitIsNotSet(validity.Bytes(), s.start+i) })
	}
	switch t.id {
	case C.DUCKDB_TYPE_STRUCT:
		for i := range t.children {
			if err := t.children[i].write(C.duckdb_struct_vector_get_child(vector, C.idx_t(i)), at, s.child(i, s.start, s.count)); err != nil {
				return err
			}
		}
		return nil
	case C.DUCKDB_TYPE_ARRAY:
		size := t.arraySize()
		return t.children[0].write(C.duckdb_array_vector_get_child(vector), at*size, s.child(0, s.start*size, s.count*size))
	case C.DUCKDB_TYPE_LIST, C.DUCKDB_TYPE_MAP:
		return t.writeLists(vector, at, s)
	case C.DUCKDB_TYPE_VARCHAR, C.DUCKDB_TYPE_BLOB:
		var bytes *C.char
		if buffer := s.Buffers()[2]; buffer != nil {
			bytes = (*C.char)(unsafe.Pointer(unsafe.SliceData(buffer.Bytes())))
		}
		C.assign_strings(vector, C.idx_t(at), &valuesOf[C.int32_t](s, 1)[0], bytes, C.idx_t(s.count))
		return nil
	}
	return t.writeFixed(C.duckdb_vector_get_data(vector), at, s)
}

func (t *resultType) arraySize() int { return int(t.arrow.(*arrow.FixedSizeListType).Len()) }

// writeNulls also marks what lies beneath each null, as DuckDB expects.
func (t *resultType) writeNulls(vector C.duckdb_vector, at, count int, isNull func(i int) bool) {
	C.duckdb_vector_ensure_validity_writable(vector)
	mask := unsafe.Slice((*byte)(unsafe.Pointer(C.duckdb_vector_get_validity(vector))), (at+count+7)/8)
	for i := range count {
		if isNull(i) {
			bitutil.ClearBit(mask, at+i)
		}
	}
	switch t.id {
	case C.DUCKDB_TYPE_STRUCT:
		for i := range t.children {
			t.children[i].writeNulls(C.duckdb_struct_vector_get_child(vector, C.idx_t(i)), at, count, isNull)
		}
	case C.DUCKDB_TYPE_ARRAY:
		size := t.arraySize()
		t.children[0].writeNulls(C.duckdb_array_vector_get_child(vector), at*size, count*size, func(i int) bool { return isNull(i / size) })
	}
}

func (t *resultType) writeLists(vector C.duckdb_vector, at int, s stretch) error {
	offsets, before := valuesOf[int32](s, s.count+1), int(C.duckdb_list_vector_get_size(vector))
	first, count := int(offsets[0]), int(offsets[s.count]-offsets[0])
	C.duckdb_list_vector_reserve(vector, C.idx_t(before+count))
	C.duckdb_list_vector_set_size(vector, C.idx_t(before+count))
	lists := unsafe.Slice(element[listEntry](C.duckdb_vector_get_data(vector), at), s.count)
	for i := range lists {
		lists[i] = listEntry{uint64(before + int(offsets[i]) - first), uint64(offsets[i+1] - offsets[i])}
	}
	return t.children[0].write(C.duckdb_list_vector_get_child(vector), before, s.child(0, first, count))
}

func convert[From, To any](values unsafe.Pointer, at int, s stretch, each func(From) To) {
	out := unsafe.Slice(element[To](values, at), s.count)
	for i, value := range valuesOf[From](s, s.count) {
		out[i] = each(value)
	}
}

func narrowed[T int16 | int32 | int64](v hugeint) T { return T(v.low) }

func (t *resultType) writeFixed(values unsafe.Pointer, at int, s stretch) (err error) {
	switch dt := t.arrow.(type) {
	case *arrow.BooleanType:
		for i := range s.count {
			*element[bool](values, at+i) = bitutil.BitIsSet(s.Buffers()[1].Bytes(), s.start+i)
		}
	case *arrow.Decimal128Type:
		switch decimalBytes(dt.Precision) {
		case 2:
			convert(values, at, s, narrowed[int16])
		case 4:
			convert(values, at, s, narrowed[int32])
		case 8:
			convert(values, at, s, narrowed[int64])
		default:
			convert(values, at, s, func(v hugeint) hugeint { return v })
		}
	case *arrow.FixedSizeBinaryType:
		convert(values, at, s, func(uuid [16]byte) hugeint {
			return hugeint{binary.BigEndian.Uint64(uuid[8:]), int64(binary.BigEndian.Uint64(uuid[:])) ^ math.MinInt64}
		})
	case *arrow.DurationType:
		convert(values, at, s, func(micros int64) interval { return interval{micros: micros} })
	case *arrow.MonthIntervalType:
		convert(values, at, s, func(months int32) interval { return interval{months: months} })
	case *arrow.DayTimeIntervalType:
		convert(values, at, s, func(v arrow.DayTimeInterval) interval { return interval{0, v.Days, int64(v.Milliseconds) * 1000} })
	case *arrow.MonthDayNanoIntervalType:
		convert(values, at, s, func(v arrow.MonthDayNanoInterval) interval {
			if v.Nanoseconds%1000 != 0 {
				err = errors.New("its result has an interval that is finer than DuckDB's microseconds")
			}
			return interval{v.Months, v.Days, v.Nanoseconds / 1000}
		})
	case *arrow.Time64Type:
		// DuckDB's code trusts a time to lie within a day.
		convert(values, at, s, func(ticks int64) int64 {
			if ticks < 0 || ticks > 24*3600*1e9/int64(dt.Unit.Multiplier()) {
				err = fmt.Errorf("its result has a time of %d%s, which is outside a day", ticks, dt.Unit)
			}
			return ticks
		})
	case arrow.FixedWidthDataType:
		width := dt.Bytes()
		copy(unsafe.Slice(element[byte](values, at*width), s.count*width), s.Buffers()[1].Bytes()[s.start*width:])
	}
	return err
}
