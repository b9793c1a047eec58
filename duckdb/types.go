//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
)

// The layouts of DuckDB's values.
type (
	hugeint struct {
		low  uint64
		high int64
	}
	interval struct {
		months, days int32
		micros       int64
	}
	listEntry struct{ start, length uint64 }
)

const (
	mostDigits     = 38
	mostArrayItems = 100_000

	extensionKey, uuidExtension = "ARROW:extension:name", "arrow.uuid"
)

var uuidStorage = &arrow.FixedSizeBinaryType{ByteWidth: 16}

func decimalBytes(precision int32) int {
	switch {
	case precision <= 4:
		return 2
	case precision <= 9:
		return 4
	case precision <= 18:
		return 8
	}
	return 16
}

// resultType is a result's type in SQL, with the Arrow type that the result is cast to on its way there.
type resultType struct {
	id    C.duckdb_type
	name  string
	arrow arrow.DataType
	// children are a struct's fields, or the one item of anything else that nests.
	children []resultType
}

func plain(id C.duckdb_type, name string) resultType {
	return resultType{id: id, name: name, arrow: sameLayout[id]}
}

func intervalOf(t arrow.DataType) resultType {
	return resultType{id: C.DUCKDB_TYPE_INTERVAL, name: "INTERVAL", arrow: t}
}

var (
	varchar = resultType{id: C.DUCKDB_TYPE_VARCHAR, name: "VARCHAR", arrow: arrow.BinaryTypes.String}
	blob    = resultType{id: C.DUCKDB_TYPE_BLOB, name: "BLOB", arrow: arrow.BinaryTypes.Binary}
	boolean = resultType{id: C.DUCKDB_TYPE_BOOLEAN, name: "BOOLEAN", arrow: arrow.FixedWidthTypes.Boolean}

	integer, float, date = plain(C.DUCKDB_TYPE_INTEGER, "INTEGER"), plain(C.DUCKDB_TYPE_FLOAT, "FLOAT"), plain(C.DUCKDB_TYPE_DATE, "DATE")
	timeOfDay, duration  = plain(C.DUCKDB_TYPE_TIME, "TIME"), intervalOf(arrow.FixedWidthTypes.Duration_us)
)

// flatResults goes by format.
var flatResults = map[string]resultType{
	"n": integer, "b": boolean, "u": varchar, "z": blob,
	"c": plain(C.DUCKDB_TYPE_TINYINT, "TINYINT"), "s": plain(C.DUCKDB_TYPE_SMALLINT, "SMALLINT"), "i": integer, "l": plain(C.DUCKDB_TYPE_BIGINT, "BIGINT"),
	"C": plain(C.DUCKDB_TYPE_UTINYINT, "UTINYINT"), "S": plain(C.DUCKDB_TYPE_USMALLINT, "USMALLINT"),
	"I": plain(C.DUCKDB_TYPE_UINTEGER, "UINTEGER"), "L": plain(C.DUCKDB_TYPE_UBIGINT, "UBIGINT"),
	"e": float, "f": float, "g": plain(C.DUCKDB_TYPE_DOUBLE, "DOUBLE"),
	"tdD": date, "tdm": date, "tts": timeOfDay, "ttm": timeOfDay, "ttu": timeOfDay, "ttn": plain(C.DUCKDB_TYPE_TIME_NS, "TIME_NS"),
	"tss:": plain(C.DUCKDB_TYPE_TIMESTAMP_S, "TIMESTAMP_S"), "tsm:": plain(C.DUCKDB_TYPE_TIMESTAMP_MS, "TIMESTAMP_MS"),
	"tsu:": plain(C.DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP"), "tsn:": plain(C.DUCKDB_TYPE_TIMESTAMP_NS, "TIMESTAMP_NS"),
	"tDs": duration, "tDm": duration, "tDu": duration, "tDn": duration,
	"tiM": intervalOf(arrow.FixedWidthTypes.MonthInterval), "tiD": intervalOf(arrow.FixedWidthTypes.DayTimeInterval),
	"tin": intervalOf(arrow.FixedWidthTypes.MonthDayNanoInterval),
}

// resultTypeOf takes a field of a manifest that has been checked.
func resultTypeOf(f abi.Field) (t resultType, err error) {
	if t, ok := flatResults[f.Format]; ok {
		return t, nil
	}
	for _, child := range f.Children {
		item, err := resultTypeOf(child)
		if err != nil {
			return t, err
		}
		t.children = append(t.children, item)
	}
	switch kind, rest, _ := strings.Cut(f.Format, ":"); {
	case kind == "tsn":
		return plain(C.DUCKDB_TYPE_TIMESTAMP_TZ_NS, "TIMESTAMPTZ_NS"), nil
	case strings.HasPrefix(kind, "ts"):
		return plain(C.DUCKDB_TYPE_TIMESTAMP_TZ, "TIMESTAMPTZ"), nil
	case f.Format == "w:16" && f.Metadata[extensionKey] == uuidExtension:
		return resultType{id: C.DUCKDB_TYPE_UUID, name: "UUID", arrow: uuidStorage}, nil
	case kind == "w":
		return blob, nil
	case kind == "d":
		return decimalType(rest)
	case kind == "+s":
		return structType(f.Children, t.children)
	case kind == "+l" || kind == "+w":
		size, _ := strconv.Atoi(rest)
		return listType(t.children[0], size), nil
	case kind == "+m":
		key, value := t.children[0].children[0], t.children[0].children[1]
		t.id, t.name, t.arrow = C.DUCKDB_TYPE_MAP, fmt.Sprintf("MAP(%s, %s)", key.name, value.name), arrow.MapOf(key.arrow, value.arrow)
		return t, nil
	}
	return t, errors.New("its result's type depends on its input")
}

func decimalType(parameters string) (resultType, error) {
	var precision, scale int32
	_, _ = fmt.Sscanf(parameters, "%d,%d", &precision, &scale) // the manifest's check has read them
	precision, scale = max(precision-min(scale, 0), scale), max(scale, 0)
	if precision > mostDigits {
		return resultType{}, fmt.Errorf("its result has a decimal of over %d digits", mostDigits)
	}
	name := fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	return resultType{id: C.DUCKDB_TYPE_DECIMAL, name: name, arrow: &arrow.Decimal128Type{Precision: precision, Scale: scale}}, nil
}

func structType(declared []abi.Field, children []resultType) (resultType, error) {
	fields, names, seen := make([]arrow.Field, len(children)), make([]string, len(children)), map[string]bool{"": true}
	for i, child := range children {
		name := declared[i].Name
		if seen[strings.ToLower(name)] || strings.Contains(name, "\x00") {
			return resultType{}, fmt.Errorf("its result has a field %.80q, and DuckDB needs names that differ in more than case", name)
		}
		seen[strings.ToLower(name)] = true
		fields[i], names[i] = arrow.Field{Name: name, Type: child.arrow, Nullable: true}, `"`+strings.ReplaceAll(name, `"`, `""`)+`" `+child.name
	}
	if len(fields) == 0 {
		return resultType{}, errors.New("its result has a struct without fields")
	}
	return resultType{C.DUCKDB_TYPE_STRUCT, "STRUCT(" + strings.Join(names, ", ") + ")", arrow.StructOf(fields...), children}, nil
}

// listType takes a size of 0 for any.
func listType(item resultType, size int) resultType {
	if size == 0 || size >= mostArrayItems {
		return resultType{C.DUCKDB_TYPE_LIST, item.name + "[]", arrow.ListOf(item.arrow), []resultType{item}}
	}
	return resultType{C.DUCKDB_TYPE_ARRAY, fmt.Sprintf("%s[%d]", item.name, size), arrow.FixedSizeListOf(int32(size), item.arrow), []resultType{item}}
}

func destroyType(t C.duckdb_logical_type) { C.duckdb_destroy_logical_type(&t) }

// create returns a type for the caller to destroy.
func (t resultType) create() C.duckdb_logical_type {
	if t.id == C.DUCKDB_TYPE_MAP {
		t.children = t.children[0].children
	}
	children := make([]C.duckdb_logical_type, len(t.children))
	for i, child := range t.children {
		children[i] = child.create()
		defer destroyType(children[i])
	}
	switch dt := t.arrow.(type) {
	case *arrow.Decimal128Type:
		return C.duckdb_create_decimal_type(C.uint8_t(dt.Precision), C.uint8_t(dt.Scale))
	case *arrow.ListType:
		return C.duckdb_create_list_type(children[0])
	case *arrow.FixedSizeListType:
		return C.duckdb_create_array_type(children[0], C.idx_t(dt.Len()))
	case *arrow.MapType:
		return C.duckdb_create_map_type(children[0], children[1])
	case *arrow.StructType:
		names := make([]*C.char, len(children))
		for i := range names {
			names[i] = C.CString(dt.Field(i).Name)
			defer C.free(unsafe.Pointer(names[i]))
		}
		return C.duckdb_create_struct_type(&children[0], &names[0], C.idx_t(len(names)))
	}
	return C.duckdb_create_logical_type(t.id)
}
