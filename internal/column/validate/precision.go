package validate

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/place"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// Precision refuses a decimal, at any depth, with more digits than its type allows. The data must
// be valid and of a plain type. Values that are null, beneath a null or unused are ignored.
//
// It is not part of [Array], because files in the wild break the rule and still read well.
func Precision(data arrow.ArrayData) error { return asError(checkPrecision(place.Top(data))) }

func checkPrecision(p *place.Place) *fault.Error {
	dt := arrays.Storage(p.Data.DataType())
	if dt, ok := dt.(arrow.DecimalType); ok {
		return checkDecimals(p, dt)
	}
	var first *fault.Error
	for j, field := range types.Children(dt) {
		first = place.Earlier(first, checkPrecision(child(p, j, field)))
	}
	return first
}

func possiblePrecision(dt arrow.DecimalType) bool {
	return dt.GetPrecision() >= 1 && dt.GetPrecision() <= types.MaxPrecision(dt.BitWidth())
}

// checkDecimals compares with both bounds, since the least value of a width has no absolute value.
func checkDecimals(p *place.Place, dt arrow.DecimalType) *fault.Error {
	if !possiblePrecision(dt) {
		return p.Errorf(place.None, "%v is not a valid type", dt)
	}
	switch dt.ID() {
	case arrow.DECIMAL32:
		return checkNarrow[int32](p, dt)
	case arrow.DECIMAL64:
		return checkNarrow[int64](p, dt)
	case arrow.DECIMAL128:
		high := decimal128.GetScaleMultiplier(int(dt.GetPrecision()))
		low, values := high.Negate(), arrays.Values[decimal128.Num](p.Data)
		for i := p.Lo; i < p.Hi; i++ {
			if v := values[i]; (!low.Less(v) || !v.Less(high)) && counts(p, i) {
				return tooPrecise(p, i, v.BigInt(), dt)
			}
		}
	default:
		high := decimal256.GetScaleMultiplier(int(dt.GetPrecision()))
		low, values := high.Negate(), arrays.Values[decimal256.Num](p.Data)
		for i := p.Lo; i < p.Hi; i++ {
			if v := values[i]; (!low.Less(v) || !v.Less(high)) && counts(p, i) {
				return tooPrecise(p, i, v.BigInt(), dt)
			}
		}
	}
	return nil
}

func checkNarrow[T int32 | int64](p *place.Place, dt arrow.DecimalType) *fault.Error {
	high, values := T(decimal128.GetScaleMultiplier(int(dt.GetPrecision())).LowBits()), arrays.Values[T](p.Data)
	for i := p.Lo; i < p.Hi; i++ {
		if v := values[i]; (v <= -high || v >= high) && counts(p, i) {
			return tooPrecise(p, i, big.NewInt(int64(v)), dt)
		}
	}
	return nil
}

func counts(p *place.Place, i int) bool { return !arrays.IsNull(p.Data, i) && p.Shown(i) }

func tooPrecise(p *place.Place, i int, unscaled *big.Int, dt arrow.DecimalType) *fault.Error {
	text, scale := unscaled.String(), int(dt.GetScale())
	if scale > 0 && scale < len(strings.TrimPrefix(text, "-")) {
		text = text[:len(text)-scale] + "." + text[len(text)-scale:]
	} else if scale != 0 {
		text = fmt.Sprintf("%se%d", text, -scale)
	}
	return p.Errorf(i, "decimal %s has more than %d digits", text, dt.GetPrecision())
}
