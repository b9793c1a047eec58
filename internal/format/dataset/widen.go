package dataset

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
)

// meaningKeys are the keys of a field's metadata that say what its values mean.
var meaningKeys = []string{types.ExtensionKey, types.ExtensionMetadataKey, "wasmudf:crs"}

// widen gives a field that holds the values of both, if they differ only in their layout, in the width of their
// numbers, or in the fields of their structs.
func widen(a, b arrow.Field) (_ arrow.Field, ok bool) {
	switch {
	case a.Type.ID() == arrow.NULL:
		b.Name, b.Nullable = a.Name, true
		return b, true
	case b.Type.ID() == arrow.NULL:
		a.Nullable = true
		return a, true
	case !arrow.TypeEqual(a.Type, b.Type):
		var errA, errB error
		a, errA = types.Plain(a)
		if b, errB = types.Plain(b); errA != nil || errB != nil {
			return a, false
		}
		if a.Type = widenPlain(a.Type, b.Type); a.Type == nil {
			return a, false
		}
	}
	a.Nullable = a.Nullable || b.Nullable
	return a, !slices.ContainsFunc(meaningKeys, func(key string) bool {
		left, _ := a.Metadata.GetValue(key)
		right, _ := b.Metadata.GetValue(key)
		return left != right
	})
}

// widenPlain is nil if there is no such type.
func widenPlain(a, b arrow.DataType) arrow.DataType {
	switch {
	case arrow.TypeEqual(a, b):
		return a
	case a.ID() == arrow.STRUCT && b.ID() == arrow.STRUCT:
		return widenStruct(a.(*arrow.StructType), b.(*arrow.StructType))
	case a.ID() == arrow.MAP && b.ID() == arrow.MAP:
		left, right := a.(*arrow.MapType), b.(*arrow.MapType)
		key, keyFits := widen(left.KeyField(), right.KeyField())
		if item, fits := widen(left.ItemField(), right.ItemField()); fits && keyFits {
			key.Nullable = false
			return arrow.MapOfFields(key, item)
		}
	case arrow.IsListLike(a.ID()) && a.ID() == b.ID():
		if fixed, ok := a.(*arrow.FixedSizeListType); ok && fixed.Len() != b.(*arrow.FixedSizeListType).Len() {
			return nil
		}
		if item, fits := widen(types.Children(a)[0], types.Children(b)[0]); fits {
			return types.WithChildren(a, []arrow.Field{item})
		}
	default:
		return widenNumber(a, b)
	}
	return nil
}

func widenStruct(a, b *arrow.StructType) arrow.DataType {
	fields := a.Fields()
	for i, f := range fields {
		other, found := b.FieldByName(f.Name)
		if !found {
			other.Type = arrow.Null
		}
		var fits bool
		if fields[i], fits = widen(f, other); !fits {
			return nil
		}
	}
	for _, f := range b.Fields() {
		if _, found := a.FieldIdx(f.Name); !found {
			f.Nullable = true
			fields = append(fields, f)
		}
	}
	return arrow.StructOf(fields...)
}

func widenNumber(a, b arrow.DataType) arrow.DataType {
	if types.Width(a) < types.Width(b) {
		a, b = b, a
	}
	floatA, floatB := arrow.IsFloating(a.ID()), arrow.IsFloating(b.ID())
	integerA, integerB := arrow.IsInteger(a.ID()), arrow.IsInteger(b.ID())
	signedA, signedB := arrow.IsSignedInteger(a.ID()), arrow.IsSignedInteger(b.ID())
	p := arrow.PrimitiveTypes
	switch {
	case floatA && floatB:
		return a
	case floatA && integerB, integerA && floatB:
		return p.Float64
	case integerA && integerB && (signedA == signedB || signedA && types.Width(a) > types.Width(b)):
		return a
	case integerA && integerB && types.Width(a) < 8:
		return map[int]arrow.DataType{1: p.Int16, 2: p.Int32, 4: p.Int64}[types.Width(a)]
	}
	wholeA, scaleA, exactA := digits(a)
	wholeB, scaleB, exactB := digits(b)
	scale := max(scaleA, scaleB)
	switch precision := max(wholeA, wholeB) + scale; {
	case !exactA || !exactB || precision > 76:
		return nil
	case precision > 38:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	default:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
}

// digits gives those of an integer or decimal type before and after its point.
func digits(t arrow.DataType) (whole, scale int32, exact bool) {
	if d, ok := t.(arrow.DecimalType); ok {
		return d.GetPrecision() - d.GetScale(), d.GetScale(), true
	}
	return map[int]int32{1: 3, 2: 5, 4: 10, 8: 20}[types.Width(t)], 0, arrow.IsInteger(t.ID())
}
