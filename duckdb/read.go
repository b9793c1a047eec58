//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
)

// rows chooses some of a flat vector's. Without picks they are the first, and then an array may borrow the vector's memory.
type rows struct {
	count int
	picks []int
}

// null is the pick of a null.
const null = -1

func (r rows) at(i int) int {
	if r.picks == nil {
		return i
	}
	return r.picks[i]
}

// withNulls gives the rows with a null for each that the vector has, and their validity.
func (r rows) withNulls(vector C.duckdb_vector) (_ rows, validity *memory.Buffer, nulls int) {
	mask := unsafe.Pointer(C.duckdb_vector_get_validity(vector))
	if r.picks == nil && (mask == nil || bitutil.CountSetBits(unsafe.Slice((*byte)(mask), (r.count+7)/8), 0, r.count) == r.count) {
		return r, nil, 0
	}
	picks, bits := make([]int, r.count), make([]byte, (r.count+7)/8)
	for i := range picks {
		if picks[i] = r.at(i); picks[i] == null || mask != nil && *element[byte](mask, picks[i]/8)>>(picks[i]%8)&1 == 0 {
			picks[i], nulls = null, nulls+1
		} else {
			bitutil.SetBit(bits, i)
		}
	}
	return rows{r.count, picks}, memory.NewBufferBytes(bits), nulls
}

func element[T any](values unsafe.Pointer, i int) *T {
	return (*T)(unsafe.Add(values, uintptr(i)*unsafe.Sizeof(*new(T))))
}

func bufferOf[T any](values []T) *memory.Buffer {
	return memory.NewBufferBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(*new(T))))
}

// column makes an Arrow array of a vector, on Go's heap or in the vector's memory. It needs no release.
type column struct {
	vector  C.duckdb_vector
	sqlType C.duckdb_logical_type
	values  unsafe.Pointer
	rows    rows
	// declared is what the function takes here, and is zero if that is not known.
	declared abi.Field

	field    arrow.Field
	buffers  []*memory.Buffer
	children []arrow.ArrayData
	err      error
}

func read(vector C.duckdb_vector, name string, declared abi.Field, chosen rows) (arrow.Field, arrow.ArrayData, error) {
	c := column{vector: vector, sqlType: C.duckdb_vector_get_column_type(vector), declared: declared, field: arrow.Field{Name: name, Nullable: true}}
	defer destroyType(c.sqlType)
	id := C.duckdb_get_type_id(c.sqlType)
	if id == C.DUCKDB_TYPE_SQLNULL {
		c.field.Type = arrow.Null
		return c.field, array.NewNull(chosen.count).Data(), nil
	}
	chosen, validity, nulls := chosen.withNulls(vector)
	c.rows, c.buffers = chosen, append(make([]*memory.Buffer, 0, 3), validity)
	if id != C.DUCKDB_TYPE_STRUCT && id != C.DUCKDB_TYPE_ARRAY {
		c.values = C.duckdb_vector_get_data(vector)
	}
	if c.read(id); c.err == nil {
		c.err = checkZone(c.field.Type, declared.Format)
	}
	if c.err != nil {
		return c.field, nil, c.err
	}
	return c.field, array.NewData(c.field.Type, chosen.count, c.buffers, c.children, nulls, 0), nil
}

// checkZone refuses the casts that DuckDB would make in the session's zone, which a function is not told.
func checkZone(given arrow.DataType, format string) error {
	timestamp, _ := given.(*arrow.TimestampType)
	isInstant, wantsTime := timestamp != nil && timestamp.TimeZone != "", strings.HasPrefix(format, "ts")
	switch wantsInstant := wantsTime && !strings.HasSuffix(format, ":"); {
	case wantsInstant && !isInstant && (timestamp != nil || given.ID() == arrow.DATE32 || given.ID() == arrow.STRING):
		return errors.New("the function takes a time with a zone here, so cast it with ::TIMESTAMPTZ")
	case isInstant && !wantsInstant && (wantsTime || strings.HasPrefix(format, "td")):
		return errors.New("the function takes no zone here, so cast it with ::TIMESTAMP or ::DATE")
	}
	return nil
}

// sameLayout has the types whose values are Arrow's as they stand.
var sameLayout = map[C.duckdb_type]arrow.FixedWidthDataType{
	C.DUCKDB_TYPE_TINYINT: &arrow.Int8Type{}, C.DUCKDB_TYPE_SMALLINT: &arrow.Int16Type{},
	C.DUCKDB_TYPE_INTEGER: &arrow.Int32Type{}, C.DUCKDB_TYPE_BIGINT: &arrow.Int64Type{},
	C.DUCKDB_TYPE_UTINYINT: &arrow.Uint8Type{}, C.DUCKDB_TYPE_USMALLINT: &arrow.Uint16Type{},
	C.DUCKDB_TYPE_UINTEGER: &arrow.Uint32Type{}, C.DUCKDB_TYPE_UBIGINT: &arrow.Uint64Type{},
	C.DUCKDB_TYPE_FLOAT: &arrow.Float32Type{}, C.DUCKDB_TYPE_DOUBLE: &arrow.Float64Type{},
	C.DUCKDB_TYPE_DATE: &arrow.Date32Type{},
	C.DUCKDB_TYPE_TIME: &arrow.Time64Type{Unit: arrow.Microsecond}, C.DUCKDB_TYPE_TIME_NS: &arrow.Time64Type{Unit: arrow.Nanosecond},
	C.DUCKDB_TYPE_TIMESTAMP_S:     &arrow.TimestampType{Unit: arrow.Second},
	C.DUCKDB_TYPE_TIMESTAMP_MS:    &arrow.TimestampType{Unit: arrow.Millisecond},
	C.DUCKDB_TYPE_TIMESTAMP:       &arrow.TimestampType{Unit: arrow.Microsecond},
	C.DUCKDB_TYPE_TIMESTAMP_NS:    &arrow.TimestampType{Unit: arrow.Nanosecond},
	C.DUCKDB_TYPE_TIMESTAMP_TZ:    &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	C.DUCKDB_TYPE_TIMESTAMP_TZ_NS: &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"},
}

var unreadable = map[C.duckdb_type]string{
	C.DUCKDB_TYPE_UNION: "a UNION", C.DUCKDB_TYPE_BIT: "a BIT", C.DUCKDB_TYPE_TIME_TZ: "a TIMETZ", C.DUCKDB_TYPE_BIGNUM: "a BIGNUM",
	C.DUCKDB_TYPE_GEOMETRY: "a GEOMETRY", C.DUCKDB_TYPE_VARIANT: "a VARIANT",
}

func (c *column) read(id C.duckdb_type) {
	if t := sameLayout[id]; t != nil {
		c.readFixed(t)
		return
	}
	switch id {
	case C.DUCKDB_TYPE_BOOLEAN:
		bits := make([]byte, (c.rows.count+7)/8)
		for i, value := range borrowed[bool](c) {
			bitutil.SetBitTo(bits, i, value)
		}
		c.set(arrow.FixedWidthTypes.Boolean, bufferOf(bits))
	case C.DUCKDB_TYPE_VARCHAR:
		c.readBytes(arrow.BinaryTypes.String, c.stringAt)
	case C.DUCKDB_TYPE_BLOB:
		c.readBytes(arrow.BinaryTypes.Binary, c.stringAt)
	case C.DUCKDB_TYPE_ENUM:
		c.readEnum()
	case C.DUCKDB_TYPE_DECIMAL:
		c.readDecimal(int32(C.duckdb_decimal_width(c.sqlType)), int32(C.duckdb_decimal_scale(c.sqlType)))
	case C.DUCKDB_TYPE_HUGEINT, C.DUCKDB_TYPE_UHUGEINT:
		c.readHuge(id == C.DUCKDB_TYPE_HUGEINT)
	case C.DUCKDB_TYPE_UUID:
		c.field.Metadata = arrow.NewMetadata([]string{extensionKey}, []string{uuidExtension})
		c.set(uuidStorage, converted(c, func(v hugeint) (uuid [16]byte) {
			binary.BigEndian.PutUint64(uuid[:], uint64(v.high^math.MinInt64))
			binary.BigEndian.PutUint64(uuid[8:], v.low)
			return uuid
		}))
	case C.DUCKDB_TYPE_INTERVAL:
		c.readInterval()
	case C.DUCKDB_TYPE_STRUCT:
		c.readStruct()
	case C.DUCKDB_TYPE_ARRAY:
		c.readArray(int(C.duckdb_array_type_array_size(c.sqlType)))
	case C.DUCKDB_TYPE_LIST, C.DUCKDB_TYPE_MAP:
		c.readList(id == C.DUCKDB_TYPE_MAP)
	default:
		c.fail("a function cannot take %s, so cast it", cmp.Or(unreadable[id], "this type"))
	}
}

func (c *column) set(t arrow.DataType, buffers ...*memory.Buffer) {
	c.field.Type, c.buffers = t, append(c.buffers, buffers...)
}

func (c *column) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// borrowed gives the rows' values, with zeros for nulls.
func borrowed[T any](c *column) []T {
	if c.rows.picks == nil {
		return unsafe.Slice((*T)(c.values), c.rows.count)
	}
	values := make([]T, c.rows.count)
	for i, pick := range c.rows.picks {
		if pick != null {
			values[i] = *element[T](c.values, pick)
		}
	}
	return values
}

func converted[From, To any](c *column, convert func(From) To) *memory.Buffer {
	values := make([]To, c.rows.count)
	for i := range values {
		if pick := c.rows.at(i); pick != null {
			values[i] = convert(*element[From](c.values, pick))
		}
	}
	return bufferOf(values)
}
