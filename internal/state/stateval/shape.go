// Package stateval checks, converts and decodes state values, in the encoding of docs/reference/abi.md.
package stateval

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// Shape is a field, laid out for walking its values.
type Shape struct {
	Field    arrow.Field
	id       arrow.Type
	children []*Shape
	// width is the bytes of a flat, fixed-width value, and items the length of a fixed-size list.
	width, items int
	// empty says that a value can take no bytes.
	empty bool
}

// New refuses a field that is no type, or that has a list whose items take no bytes.
func New(declared abi.Field) (*Shape, error) {
	field, err := types.FromField(declared)
	if err != nil {
		return nil, err
	}
	return newShape(field, declared)
}

// newShape takes nullability from the declaration, which alone decides the encoding.
func newShape(field arrow.Field, declared abi.Field) (*Shape, error) {
	field.Nullable = declared.Nullable
	s := &Shape{Field: field, id: field.Type.ID(), width: types.Width(field.Type)}
	s.empty = !field.Nullable && (s.id == arrow.NULL || s.id == arrow.STRUCT)
	for i, child := range types.Children(field.Type) {
		shape, err := newShape(child, declared.Children[i])
		if err != nil {
			return nil, err
		}
		if shape.empty && s.id != arrow.STRUCT {
			return nil, fmt.Errorf("the items of %s take no bytes", types.Name(field.Type))
		}
		s.children, s.empty = append(s.children, shape), s.empty && shape.empty
	}
	if list, ok := field.Type.(*arrow.FixedSizeListType); ok {
		s.items = int(list.Len())
	}
	if s.id == arrow.BOOL {
		s.width = 1
	}
	if s.id == arrow.MAP && (s.children[0].Field.Nullable || s.children[0].children[0].Field.Nullable) {
		return nil, errors.New("a map's entries and keys cannot be nullable")
	}
	return s, nil
}

// Empty reports whether a value can take no bytes.
func (s *Shape) Empty() bool { return s.empty }

var errShort = errors.New("it ends too early")

// head splits off the start of a value: all of a flat one, or the count of a nested one's parts.
// Each part is then one value of every child.
func (s *Shape) head(in []byte) (flat []byte, parts int, null bool, rest []byte, err error) {
	if s.Field.Nullable {
		if len(in) == 0 {
			return nil, 0, false, nil, errShort
		}
		if in[0] > 1 {
			return nil, 0, false, nil, fmt.Errorf("it has %d where 0 or 1 tells null from a value", in[0])
		}
		null, in = in[0] == 0, in[1:]
		if null {
			return nil, 0, true, in, nil
		}
	}
	size := s.width
	switch s.id {
	case arrow.NULL:
		return nil, 0, true, in, nil
	case arrow.STRUCT:
		return nil, 1, false, in, nil
	case arrow.FIXED_SIZE_LIST:
		return nil, s.items, false, in, nil
	case arrow.STRING, arrow.BINARY, arrow.LIST, arrow.MAP:
		if len(in) < 4 {
			return nil, 0, false, nil, errShort
		}
		size, in = int(binary.LittleEndian.Uint32(in)), in[4:]
		if s.children != nil {
			return nil, size, false, in, nil
		}
	}
	if len(in) < size {
		return nil, 0, false, nil, errShort
	}
	return in[:size], 0, false, in[size:], nil
}

// Check says what is wrong with a value, if anything.
func (s *Shape) Check(value []byte) error {
	if len(value) == s.width && s.width > 1 && !s.Field.Nullable {
		return nil // any bytes of that length are a number
	}
	return s.whole(value, nil, false)
}

// CheckKey is Check, but also gives all NaNs one form and -0.0 that of 0.0, in place.
func (s *Shape) CheckKey(key []byte) error { return s.whole(key, nil, true) }

// Decode appends a value to a builder of the shape's type.
func (s *Shape) Decode(b *arrays.Builder, value []byte) error { return s.whole(value, b, false) }

func (s *Shape) whole(value []byte, b *arrays.Builder, isKey bool) error {
	rest, err := s.walk(value, b, isKey)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("it has %d bytes too many", len(rest))
	}
	return err
}

func (s *Shape) walk(in []byte, b *arrays.Builder, isKey bool) ([]byte, error) {
	flat, parts, null, in, err := s.head(in)
	switch {
	case err != nil:
		return nil, err
	case null:
		if b != nil {
			b.AppendNull()
		}
		return in, nil
	case s.id == arrow.STRING && !utf8.Valid(flat):
		return nil, errors.New("it has a string that is not UTF-8")
	case s.id == arrow.BOOL && flat[0] > 1:
		return nil, fmt.Errorf("it has %d for a bool", flat[0])
	case isKey:
		canonicalFloat(s.id, flat)
	}
	for range parts {
		for i, child := range s.children {
			var childBuilder *arrays.Builder
			if b != nil {
				childBuilder = b.Children[i]
			}
			if in, err = child.walk(in, childBuilder, isKey); err != nil {
				return nil, err
			}
		}
	}
	if b != nil {
		b.Append(flat)
	}
	return in, nil
}

func canonicalFloat(id arrow.Type, value []byte) {
	var infinity, nan uint64
	switch id {
	case arrow.FLOAT16:
		infinity, nan = 0x7C00, 0x7E00
	case arrow.FLOAT32:
		infinity, nan = 0x7F80_0000, 0x7FC0_0000
	case arrow.FLOAT64:
		infinity, nan = 0x7FF0<<48, 0x7FF8<<48
	default:
		return
	}
	var word [8]byte
	copy(word[:], value)
	switch magnitude := binary.LittleEndian.Uint64(word[:]) & (math.MaxUint64 >> (65 - 8*len(value))); {
	case magnitude == 0:
		clear(value)
	case magnitude > infinity:
		copy(value, binary.LittleEndian.AppendUint64(word[:0], nan))
	}
}
