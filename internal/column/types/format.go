// Package types maps between Arrow types, the plain types that guests see, and their spellings.
package types

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
)

// simple lists the types whose format string has no parameter.
var simple = map[string]arrow.DataType{
	"n": arrow.Null, "b": arrow.FixedWidthTypes.Boolean,
	"c": arrow.PrimitiveTypes.Int8, "C": arrow.PrimitiveTypes.Uint8,
	"s": arrow.PrimitiveTypes.Int16, "S": arrow.PrimitiveTypes.Uint16,
	"i": arrow.PrimitiveTypes.Int32, "I": arrow.PrimitiveTypes.Uint32,
	"l": arrow.PrimitiveTypes.Int64, "L": arrow.PrimitiveTypes.Uint64,
	"e": arrow.FixedWidthTypes.Float16, "f": arrow.PrimitiveTypes.Float32, "g": arrow.PrimitiveTypes.Float64,
	"u": arrow.BinaryTypes.String, "z": arrow.BinaryTypes.Binary,
	"tdD": arrow.FixedWidthTypes.Date32, "tdm": arrow.FixedWidthTypes.Date64,
	"tts": arrow.FixedWidthTypes.Time32s, "ttm": arrow.FixedWidthTypes.Time32ms,
	"ttu": arrow.FixedWidthTypes.Time64us, "ttn": arrow.FixedWidthTypes.Time64ns,
	"tDs": arrow.FixedWidthTypes.Duration_s, "tDm": arrow.FixedWidthTypes.Duration_ms,
	"tDu": arrow.FixedWidthTypes.Duration_us, "tDn": arrow.FixedWidthTypes.Duration_ns,
	"tiM": arrow.FixedWidthTypes.MonthInterval, "tiD": arrow.FixedWidthTypes.DayTimeInterval,
	"tin": arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// unitLetters is indexed by arrow.TimeUnit.
const unitLetters = "smun"

// maxFixedSize bounds fixed-size binaries and lists, so that sizes computed from them cannot overflow.
const maxFixedSize = 1 << 24

// Format returns a plain type's Arrow C Data Interface format string.
func Format(t arrow.DataType) string {
	switch t := t.(type) {
	case *arrow.TimestampType:
		return "ts" + unitLetters[t.Unit:t.Unit+1] + ":" + t.TimeZone
	case arrow.DecimalType:
		if t.BitWidth() == 128 {
			return fmt.Sprintf("d:%d,%d", t.GetPrecision(), t.GetScale())
		}
		return fmt.Sprintf("d:%d,%d,%d", t.GetPrecision(), t.GetScale(), t.BitWidth())
	case *arrow.FixedSizeBinaryType:
		return "w:" + strconv.Itoa(t.ByteWidth)
	case *arrow.FixedSizeListType:
		return "+w:" + strconv.Itoa(int(t.Len()))
	case *arrow.ListType:
		return "+l"
	case *arrow.MapType:
		return "+m"
	case *arrow.StructType:
		return "+s"
	}
	for format, known := range simple {
		if arrow.TypeEqual(t, known) {
			return format
		}
	}
	return ""
}

// FromFormat is the reverse of Format.
func FromFormat(format string, children []arrow.Field) (arrow.DataType, error) {
	var t arrow.DataType
	if strings.HasPrefix(format, "+") {
		t = nested(format, children)
	} else if len(children) == 0 {
		t = flat(format)
	}
	if t == nil {
		return nil, fmt.Errorf("the format %.40q with %d children is no type of the ABI", format, len(children))
	}
	return t, nil
}

// CheckPassable says why a plain field cannot be described to a guest, if so.
func CheckPassable(f arrow.Field) error {
	if !isText(f.Name) {
		return fmt.Errorf("a function cannot be given the name %.100q, which has a zero byte or is not UTF-8", f.Name)
	}
	children := Children(f.Type)
	for _, child := range children {
		if err := CheckPassable(child); err != nil {
			return err
		}
	}
	format := Format(f.Type)
	if _, err := FromFormat(format, children); err != nil || !isText(format) {
		return fmt.Errorf("a function cannot be given values of type %.200q", Name(f.Type))
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// FromField resolves a field that a guest declared.
func FromField(f abi.Field) (arrow.Field, error) {
	children, err := FromFields(f.Children)
	if err != nil {
		return arrow.Field{}, err
	}
	t, err := FromFormat(f.Format, children)
	if err != nil {
		return arrow.Field{}, fmt.Errorf("field %q: %w", f.Name, err)
	}
	field := arrow.Field{Name: f.Name, Type: t, Nullable: f.Nullable || t.ID() == arrow.NULL}
	if len(f.Metadata) > 0 {
		names := slices.Sorted(maps.Keys(f.Metadata))
		values := make([]string, len(names))
		for i, name := range names {
			values[i] = f.Metadata[name]
		}
		field.Metadata = arrow.NewMetadata(names, values)
	}
	return field, nil
}

// FromFields is FromField for each field.
func FromFields(declared []abi.Field) ([]arrow.Field, error) {
	fields := make([]arrow.Field, len(declared))
	for i, f := range declared {
		var err error
		if fields[i], err = FromField(f); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// ToField is the reverse of FromField for a plain type, without metadata.
func ToField(f arrow.Field) abi.Field {
	field := abi.Field{Name: f.Name, Format: Format(f.Type), Nullable: f.Nullable}
	for _, child := range Children(f.Type) {
		field.Children = append(field.Children, ToField(child))
	}
	return field
}

func flat(format string) arrow.DataType {
	if t, ok := simple[format]; ok {
		return t
	}
	kind, rest, ok := strings.Cut(format, ":")
	switch {
	case !ok:
	case kind == "d":
		return decimal(strings.Split(rest, ","))
	case kind == "w":
		if n, ok := fixedSize(rest); ok {
			return &arrow.FixedSizeBinaryType{ByteWidth: n}
		}
	case len(kind) == 3 && kind[:2] == "ts":
		if unit := strings.IndexByte(unitLetters, kind[2]); unit >= 0 {
			return &arrow.TimestampType{Unit: arrow.TimeUnit(unit), TimeZone: rest}
		}
	}
	return nil
}

func decimal(parts []string) arrow.DataType {
	if len(parts) == 2 {
		parts = append(parts, "128")
	}
	if len(parts) != 3 {
		return nil
	}
	precision, errPrecision := strconv.ParseInt(parts[0], 10, 8)
	scale, errScale := strconv.ParseInt(parts[1], 10, 8)
	p, s := int32(precision), int32(scale)
	switch bits := parts[2]; {
	case errPrecision != nil || errScale != nil || p < 1:
	case bits == "32" && p <= 9:
		return &arrow.Decimal32Type{Precision: p, Scale: s}
	case bits == "64" && p <= 18:
		return &arrow.Decimal64Type{Precision: p, Scale: s}
	case bits == "128" && p <= 38:
		return &arrow.Decimal128Type{Precision: p, Scale: s}
	case bits == "256" && p <= 76:
		return &arrow.Decimal256Type{Precision: p, Scale: s}
	}
	return nil
}

func nested(format string, children []arrow.Field) arrow.DataType {
	switch {
	case format == "+s":
		return arrow.StructOf(children...)
	case len(children) != 1:
	case format == "+l":
		return arrow.ListOfField(children[0])
	case format == "+m":
		if entries, ok := children[0].Type.(*arrow.StructType); ok && entries.NumFields() == 2 {
			return mapOf(entries.Field(0), entries.Field(1))
		}
	case strings.HasPrefix(format, "+w:"):
		if n, ok := fixedSize(format[3:]); ok {
			return arrow.FixedSizeListOfField(int32(n), children[0])
		}
	}
	return nil
}

func mapOf(key, value arrow.Field) *arrow.MapType {
	key.Nullable = false
	return arrow.MapOfFields(key, value)
}

func fixedSize(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil && n > 0 && n <= maxFixedSize
}

// MaxPrecision is the most digits that a decimal of so many bits can have.
func MaxPrecision(bits int) int32 {
	switch bits {
	case 32:
		return 9
	case 64:
		return 18
	case 128:
		return 38
	}
	return 76
}
