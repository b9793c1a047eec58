package validate

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/place"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// Nulls refuses a null wherever field, or a field nested in it, is non-nullable. The data must be
// valid and of a plain type; that type's own nullability is ignored. A null that lies beneath
// another null, or that no row uses, is no fault.
func Nulls(data arrow.ArrayData, field arrow.Field) error {
	return asError(checkNulls(place.Top(data), field))
}

func checkNulls(p *place.Place, field arrow.Field) *fault.Error {
	var first *fault.Error
	if !field.Nullable {
		if i := firstShownNull(p); i != place.None {
			first = p.Errorf(i, "null in a non-nullable field")
		}
	}
	if p.Data.DataType().ID() == arrow.NULL {
		return first
	}
	fields := types.Children(arrays.Storage(field.Type))
	if len(fields) != len(p.Data.Children()) {
		return p.Errorf(place.None, "type is %s, want %s", p.Data.DataType(), field.Type)
	}
	for j, f := range fields {
		first = place.Earlier(first, checkNulls(child(p, j, f), f))
	}
	return first
}

func firstShownNull(p *place.Place) int {
	for i := nextNull(p.Data, p.Lo, p.Hi); i != place.None; i = nextNull(p.Data, i+1, p.Hi) {
		if p.Shown(i) {
			return i
		}
	}
	return place.None
}

// nextNull returns the first null in [lo, hi), or place.None.
func nextNull(d arrow.ArrayData, lo, hi int) int {
	if lo < hi && arrays.Storage(d.DataType()).ID() == arrow.NULL {
		return lo
	}
	bitmap := arrays.Buffer(d, 0)
	if d.NullN() == 0 || len(bitmap) == 0 {
		return place.None
	}
	offset := d.Offset()
	for bit := offset + lo; bit < offset+hi; bit++ {
		if bitmap[bit/8] == 0xff {
			bit |= 7
		} else if bitutil.BitIsNotSet(bitmap, bit) {
			return bit - offset
		}
	}
	return place.None
}
