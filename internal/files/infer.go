package files

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// kinds is the set of kinds of value that a text column has shown.
type kinds uint16

const (
	kindInt      kinds = 1 << iota // a float64 holds it exactly too
	kindWideInt                    // only an int64 holds it
	kindFloat                      // 1.5, 1e-5 or NaN
	kindExponent                   // 0E0: a number among floats, but a code on its own
	kindBool
	kindDate
	kindLocalTime // a timestamp without a zone
	kindInstant   // a timestamp with one
	kindText
	kindEmpty     // a quoted empty cell: the empty string among text, otherwise null
	kindNonFinite // the JSON string "NaN" or "Infinity": a number only among numbers
	kindObject
	kindArray
)

func (k kinds) within(allowed kinds) bool { return k != 0 && k&^allowed == 0 }

// dataType returns the type that holds every value seen without loss.
func (k kinds) dataType() arrow.DataType {
	k &^= kindEmpty
	switch {
	case k.within(kindInt | kindWideInt):
		return arrow.PrimitiveTypes.Int64
	case k.within(kindInt|kindFloat|kindExponent) && k&kindFloat != 0,
		k.within(kindInt|kindFloat|kindNonFinite) && k != kindNonFinite:
		return arrow.PrimitiveTypes.Float64
	case k == kindBool:
		return arrow.FixedWidthTypes.Boolean
	case k == kindDate:
		return arrow.FixedWidthTypes.Date32
	case k.within(kindDate | kindLocalTime):
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case k == kindInstant:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	}
	return arrow.BinaryTypes.String
}

// kindOf classifies a cell that is not empty.
func kindOf(text []byte) kinds {
	if k := numberKind(text); k != kindText {
		return k
	}
	if _, ok := parseBool(text); ok {
		return kindBool
	}
	_, k := parseTime(text)
	return k
}

// errChanged is for a value that the first pass over a file did not see.
var errChanged = errors.New("the file changed while it was being read")

// appendParsed adds a value to a builder of a type that kinds.dataType gave.
func appendParsed(builder array.Builder, text []byte) error {
	if b, ok := builder.(*array.StringBuilder); ok {
		b.BinaryBuilder.Append(text)
		return nil
	}
	if len(text) == 0 {
		builder.AppendNull()
		return nil
	}
	ok := false
	switch b := builder.(type) {
	case *array.Int64Builder:
		var v int64
		v, ok = parseInt(text)
		b.Append(v)
	case *array.Float64Builder:
		var v float64
		v, ok = parseFloat(text)
		b.Append(v)
	case *array.BooleanBuilder:
		var v bool
		v, ok = parseBool(text)
		b.Append(v)
	case *array.Date32Builder:
		micros, k := parseTime(text)
		ok = k == kindDate
		b.Append(arrow.Date32(micros / (secondsPerDay * 1e6)))
	case *array.TimestampBuilder:
		micros, k := parseTime(text)
		ok = k != kindText
		b.Append(arrow.Timestamp(micros))
	}
	if !ok {
		return errChanged
	}
	return nil
}
