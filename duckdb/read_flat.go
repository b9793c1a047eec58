//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func (c *column) readFixed(t arrow.FixedWidthDataType) {
	switch {
	case t.ID() == arrow.DATE32:
		c.set(t, finite[int32](c, math.MaxInt32))
	case t.ID() == arrow.TIMESTAMP:
		c.set(t, finite[int64](c, math.MaxInt64))
	case t.BitWidth() == 8:
		c.set(t, bufferOf(borrowed[uint8](c)))
	case t.BitWidth() == 16:
		c.set(t, bufferOf(borrowed[uint16](c)))
	case t.BitWidth() == 32:
		c.set(t, bufferOf(borrowed[uint32](c)))
	default:
		c.set(t, bufferOf(borrowed[uint64](c)))
	}
}

// finite refuses the numbers that stand for infinity, which a function would take for distant times.
func finite[T int32 | int64](c *column, infinity T) *memory.Buffer {
	values := borrowed[T](c)
	if slices.Contains(values, infinity) || slices.Contains(values, -infinity) {
		c.fail("a function cannot take the time infinity; isfinite() finds it")
	}
	return bufferOf(values)
}

// stringAt reads DuckDB's string: a length, and then either up to 12 bytes or a prefix and a pointer.
func (c *column) stringAt(pick int) []byte {
	const inline = 12
	s := element[struct {
		length uint32
		bytes  [inline]byte
	}](c.values, pick)
	if s.length <= inline {
		return s.bytes[:s.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.bytes[4])), s.length)
}

const tooLarge = "a vector's values are more than a function can take at once"

func (c *column) readBytes(t arrow.DataType, value func(pick int) []byte) {
	offsets, size := make([]int32, c.rows.count+1), 0
	for i := range c.rows.count {
		if pick := c.rows.at(i); pick != null {
			size += len(value(pick))
		}
		offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		c.fail(tooLarge)
		return
	}
	bytes := make([]byte, size)
	for i := range c.rows.count {
		if pick := c.rows.at(i); pick != null {
			copy(bytes[offsets[i]:], value(pick))
		}
	}
	c.set(t, bufferOf(offsets), bufferOf(bytes))
}

func (c *column) readEnum() {
	width, texts := sameLayout[C.duckdb_enum_internal_type(c.sqlType)].Bytes(), map[uint32][]byte{}
	c.readBytes(arrow.BinaryTypes.String, func(pick int) []byte {
		var bytes [4]byte
		copy(bytes[:], unsafe.Slice(element[byte](c.values, pick*width), width))
		index := binary.LittleEndian.Uint32(bytes[:])
		if texts[index] == nil {
			texts[index] = []byte(takeString(C.duckdb_enum_dictionary_value(c.sqlType, C.idx_t(index))))
		}
		return texts[index]
	})
}

func widened[T int16 | int32 | int64](v T) hugeint { return hugeint{uint64(v), int64(v) >> 63} }

func (c *column) readDecimal(precision, scale int32) {
	t := &arrow.Decimal128Type{Precision: precision, Scale: scale}
	switch decimalBytes(precision) {
	case 2:
		c.set(t, converted(c, widened[int16]))
	case 4:
		c.set(t, converted(c, widened[int32]))
	case 8:
		c.set(t, converted(c, widened[int64]))
	default:
		c.set(t, bufferOf(borrowed[hugeint](c)))
	}
}

// readHuge gives a decimal, as Arrow has no integer so wide.
func (c *column) readHuge(signed bool) {
	c.set(&arrow.Decimal128Type{Precision: mostDigits}, converted(c, func(v hugeint) hugeint {
		if n := decimal128.New(v.high, v.low); !signed && v.high < 0 || v.high == math.MinInt64 || !n.FitsInPrecision(mostDigits) {
			c.fail("a function cannot take an integer of over %d digits", mostDigits)
		}
		return v
	}))
}

// readInterval gives the form that the function takes, as no cast leads from one to another.
func (c *column) readInterval() {
	const microsPerDay = 24 * 3600 * 1e6
	refuseUnless := func(fits bool, v interval) {
		if !fits {
			c.fail("the function cannot take an interval of %d months, %d days and %d microseconds here", v.months, v.days, v.micros)
		}
	}
	switch format := c.declared.Format; {
	case strings.HasPrefix(format, "tD"):
		c.set(arrow.FixedWidthTypes.Duration_us, converted(c, func(v interval) int64 {
			refuseUnless(v.months == 0 && math.Abs(float64(v.days)*microsPerDay)+math.Abs(float64(v.micros)) < 9e18, v)
			return int64(v.days)*microsPerDay + v.micros
		}))
	case format == "tiM":
		c.set(arrow.FixedWidthTypes.MonthInterval, converted(c, func(v interval) int32 {
			refuseUnless(v.days == 0 && v.micros == 0, v)
			return v.months
		}))
	case format == "tiD":
		c.set(arrow.FixedWidthTypes.DayTimeInterval, converted(c, func(v interval) arrow.DayTimeInterval {
			millis := int32(v.micros / 1000)
			refuseUnless(v.months == 0 && int64(millis)*1000 == v.micros, v)
			return arrow.DayTimeInterval{Days: v.days, Milliseconds: millis}
		}))
	default:
		c.set(arrow.FixedWidthTypes.MonthDayNanoInterval, converted(c, func(v interval) arrow.MonthDayNanoInterval {
			refuseUnless(v.micros*1000/1000 == v.micros, v)
			return arrow.MonthDayNanoInterval{Months: v.months, Days: v.days, Nanoseconds: v.micros * 1000}
		}))
	}
}
