package validate

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/place"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// layout says what buffers a type has. Buffer 0 is kept for the bitmap, used or not.
type layout struct {
	buffers int
	// bits gives the size of one value in buffers 1 and 2; 0 if the length does not fix the size.
	bits     [2]int
	offsets  bool // buffer 1 has one value more than the array
	variadic bool // any number of buffers may follow
	noBitmap bool
}

// layoutOf reports false for a type that is unknown or has impossible parameters.
func layoutOf(dt arrow.DataType) (layout, bool) {
	switch dt := dt.(type) {
	case *arrow.NullType:
		return layout{buffers: 1, noBitmap: true}, true
	case *arrow.RunEndEncodedType:
		return layout{buffers: 1, noBitmap: true}, dt.RunEnds() != nil && dt.ValidRunEndsType(dt.RunEnds())
	case *arrow.StructType, *arrow.FixedSizeListType:
		return layout{buffers: 1}, true
	case *arrow.StringType, *arrow.BinaryType:
		return layout{buffers: 3, bits: [2]int{32}, offsets: true}, true
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return layout{buffers: 3, bits: [2]int{64}, offsets: true}, true
	case *arrow.StringViewType, *arrow.BinaryViewType:
		return layout{buffers: 2, bits: [2]int{128}, variadic: true}, true
	case *arrow.ListType, *arrow.MapType:
		return layout{buffers: 2, bits: [2]int{32}, offsets: true}, true
	case *arrow.LargeListType:
		return layout{buffers: 2, bits: [2]int{64}, offsets: true}, true
	case *arrow.ListViewType:
		return layout{buffers: 3, bits: [2]int{32, 32}}, true
	case *arrow.LargeListViewType:
		return layout{buffers: 3, bits: [2]int{64, 64}}, true
	case *arrow.SparseUnionType:
		return layout{buffers: 2, bits: [2]int{8}, noBitmap: true}, true
	case *arrow.DenseUnionType:
		return layout{buffers: 3, bits: [2]int{8, 32}, noBitmap: true}, true
	case *arrow.DictionaryType:
		if dt.IndexType == nil || dt.ValueType == nil || !arrow.IsInteger(dt.IndexType.ID()) {
			return layout{}, false
		}
		return layoutOf(dt.IndexType)
	case arrow.DecimalType:
		return layout{buffers: 2, bits: [2]int{dt.BitWidth()}}, possiblePrecision(dt)
	case arrow.FixedWidthDataType:
		return layout{buffers: 2, bits: [2]int{dt.BitWidth()}}, dt.BitWidth() >= 0
	}
	return layout{}, false
}

// checkLayout checks all that needs no look at the values: sizes, the null count, children's types.
func checkLayout(p *place.Place, dt arrow.DataType) *fault.Error {
	d := p.Data
	if d.Len() < 0 || d.Offset() < 0 || d.Len() > maxLength-d.Offset() {
		return p.Errorf(place.None, "length %d at offset %d is impossible", d.Len(), d.Offset())
	}
	l, ok := layoutOf(dt)
	if !ok {
		return p.Errorf(place.None, "%v is not a valid type", dt)
	}
	have := len(d.Buffers())
	if l.noBitmap {
		have = max(have, 1) // the IPC reader leaves the unused buffer out
	}
	if have < l.buffers || have > l.buffers && !l.variadic {
		return p.Errorf(place.None, "buffer count is %d, want %d", have, l.buffers)
	}
	for j, bits := range l.bits {
		size, need := len(arrays.Buffer(d, j+1)), d.Offset()+d.Len()
		// An empty array may leave out its one offset.
		if j == 0 && l.offsets && (need > 0 || size > 0) {
			need++
		}
		if bits > 0 && size*8/bits < need {
			return p.Errorf(place.None, "buffer %d has %d bytes, too few for %d values", j+1, size, need)
		}
	}
	if err := checkBitmap(p, dt, l); err != nil {
		return err
	}
	return checkChildTypes(p, dt)
}

func checkBitmap(p *place.Place, dt arrow.DataType, l layout) *fault.Error {
	d := p.Data
	bitmap := arrays.Buffer(d, 0)
	nulls := 0
	switch end := d.Offset() + d.Len(); {
	case l.noBitmap && len(bitmap) > 0:
		return p.Errorf(place.None, "a %s array may not have a validity bitmap", dt.Name())
	case dt.ID() == arrow.NULL:
		return nil // writers differ on its null count, and nothing reads it
	case len(bitmap) == 0:
		settleNoNulls(d)
	case len(bitmap)*8 < end:
		return p.Errorf(place.None, "the validity bitmap has %d bytes, too few for %d values", len(bitmap), end)
	case d.NullN() >= 0 && d.Len() > 0:
		nulls = d.Len() - bitutil.CountSetBits(bitmap, d.Offset(), d.Len())
	}
	if d.NullN() >= 0 && d.NullN() != nulls {
		return p.Errorf(place.None, "null count is %d, but %d values are null", d.NullN(), nulls)
	}
	return nil
}

// settleNoNulls replaces an unknown null count by zero.
func settleNoNulls(data arrow.ArrayData) {
	if d, ok := data.(*array.Data); ok && d.NullN() < 0 {
		d.SetNullN(0)
	}
}

func checkChildTypes(p *place.Place, dt arrow.DataType) *fault.Error {
	fields, children := types.Children(dt), p.Data.Children()
	if len(children) != len(fields) {
		return p.Errorf(place.None, "child count is %d, want %d", len(children), len(fields))
	}
	for j, child := range children {
		if absent(child) {
			return p.Errorf(place.None, "child %q is missing", fields[j].Name)
		}
		if !sameLayout(child.DataType(), fields[j].Type) {
			return p.Errorf(place.None, "child %q has type %s, want %s", fields[j].Name, child.DataType(), fields[j].Type)
		}
	}
	return nil
}

// sameLayout is type equality without field names, nullability, metadata and extensions.
func sameLayout(a, b arrow.DataType) bool {
	a, b = arrays.Storage(a), arrays.Storage(b)
	if a == b {
		return true
	}
	if a == nil || b == nil || a.ID() != b.ID() {
		return false
	}
	switch a := a.(type) {
	case *arrow.DictionaryType:
		b, ok := b.(*arrow.DictionaryType)
		return ok && sameLayout(a.IndexType, b.IndexType) && sameLayout(a.ValueType, b.ValueType)
	case *arrow.FixedSizeListType:
		if b, ok := b.(*arrow.FixedSizeListType); !ok || a.Len() != b.Len() {
			return false
		}
	case arrow.UnionType:
		if b, ok := b.(arrow.UnionType); !ok || !slices.Equal(a.TypeCodes(), b.TypeCodes()) {
			return false
		}
	case arrow.NestedType:
	default:
		return arrow.TypeEqual(a, b)
	}
	return slices.EqualFunc(types.Children(a), types.Children(b), func(a, b arrow.Field) bool { return sameLayout(a.Type, b.Type) })
}
