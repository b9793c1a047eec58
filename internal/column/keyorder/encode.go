// Package keyorder encodes rows as bytes that compare as the rows do, and sorts by those bytes.
//
// Null is least. All NaNs are one value, the greatest, and -0.0 equals 0.0. No encoding is a
// prefix of another of the same type. Stored state holds these bytes: see docs/reference/state-format.md before
// changing them.
package keyorder

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// Each value starts with markNull or markValue, and a list ends with markEnd.
const (
	markEnd = iota
	markNull
	markValue
)

// Encoder appends the encoding of one row. It reads its arrays, which must outlive it.
type Encoder func(out []byte, row int) []byte

// Check says why a plain type has no order, if so.
func Check(t arrow.DataType) error {
	if t.ID() == arrow.MAP {
		return fmt.Errorf("values of %s cannot be compared", types.Name(t))
	}
	for _, child := range types.Children(t) {
		if err := Check(child.Type); err != nil {
			return err
		}
	}
	return nil
}

// NewEncoder encodes rows of plain columns that pass Check. Column i sorts in reverse if
// descending has a true at i.
func NewEncoder(columns []arrow.ArrayData, descending []bool) Encoder {
	encoders := make([]Encoder, len(columns))
	for i, column := range columns {
		encoders[i] = marked(column)
		if i < len(descending) && descending[i] {
			encoders[i] = reversed(encoders[i])
		}
	}
	if len(encoders) == 1 {
		return encoders[0]
	}
	return func(out []byte, row int) []byte {
		for _, encode := range encoders {
			out = encode(out, row)
		}
		return out
	}
}

func reversed(encode Encoder) Encoder {
	return func(out []byte, row int) []byte {
		start := len(out)
		out = encode(out, row)
		for i := start; i < len(out); i++ {
			out[i] = ^out[i]
		}
		return out
	}
}

func marked(data arrow.ArrayData) Encoder {
	encode := value(data)
	bitmap, offset := arrays.Validity(data), data.Offset()
	if bitmap == nil {
		return encode
	}
	return func(out []byte, row int) []byte {
		if bitutil.BitIsNotSet(bitmap, offset+row) {
			return append(out, markNull)
		}
		return encode(out, row)
	}
}

// value encodes a row whose validity bit is set.
func value(data arrow.ArrayData) Encoder {
	switch t := data.DataType().(type) {
	case *arrow.NullType:
		return func(out []byte, _ int) []byte { return append(out, markNull) }
	case *arrow.BooleanType:
		bits, offset := arrays.Buffer(data, 1), data.Offset()
		return func(out []byte, row int) []byte {
			return append(out, markValue, bits[(offset+row)/8]>>((offset+row)%8)&1)
		}
	case *arrow.StringType, *arrow.BinaryType:
		offsets, content := arrays.Values[int32](data), arrays.Buffer(data, 2)
		return func(out []byte, row int) []byte { return appendEscaped(out, content[offsets[row]:offsets[row+1]]) }
	case *arrow.StructType:
		fields, offset := NewEncoder(data.Children(), nil), data.Offset()
		return func(out []byte, row int) []byte { return fields(append(out, markValue), offset+row) }
	case *arrow.FixedSizeListType:
		return list(data, func(row int) int { return (data.Offset() + row) * int(t.Len()) })
	case *arrow.ListType:
		offsets := arrays.Values[int32](data)
		return list(data, func(row int) int { return int(offsets[row]) })
	}
	return fixed(data)
}

func list(data arrow.ArrayData, first func(row int) int) Encoder {
	item := marked(data.Children()[0])
	return func(out []byte, row int) []byte {
		out = append(out, markValue)
		for i, end := first(row), first(row+1); i < end; i++ {
			out = item(out, i)
		}
		return append(out, markEnd)
	}
}

// appendEscaped writes a zero byte as 0x00 0xFF, and ends with 0x00 0x00.
func appendEscaped(out, text []byte) []byte {
	out = append(out, markValue)
	for {
		zero := bytes.IndexByte(text, 0)
		if zero < 0 {
			return append(append(out, text...), 0, 0)
		}
		out = append(append(out, text[:zero]...), 0, 0xFF)
		text = text[zero+1:]
	}
}

func fixed(data arrow.ArrayData) Encoder {
	t := data.DataType()
	parts := signedParts(t)
	switch {
	case t.ID() == arrow.FLOAT64:
		values := arrays.Values[uint64](data)
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(append(out, markValue), orderFloat(values[row], infinity64))
		}
	case t.ID() == arrow.FLOAT32:
		values := arrays.Values[uint32](data)
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint32(append(out, markValue), orderFloat(values[row], infinity32))
		}
	case t.ID() == arrow.FLOAT16:
		values := arrays.Values[uint16](data)
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint16(append(out, markValue), orderFloat(values[row], infinity16))
		}
	case len(parts) == 1 && parts[0] == 8:
		values := arrays.Values[uint64](data)
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint64(append(out, markValue), values[row]^(math.MaxInt64+1))
		}
	case len(parts) == 1 && parts[0] == 4:
		values := arrays.Values[uint32](data)
		return func(out []byte, row int) []byte {
			return binary.BigEndian.AppendUint32(append(out, markValue), values[row]^(math.MaxInt32+1))
		}
	}
	width, content, offset := types.Width(t), arrays.Buffer(data, 1), data.Offset()
	return func(out []byte, row int) []byte {
		out = append(append(out, markValue), content[(offset+row)*width:][:width]...)
		orderBytes(t, parts, out[len(out)-width:], 0)
		return out
	}
}
