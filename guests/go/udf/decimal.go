package udf

import (
	"errors"
	"strconv"

	"github.com/wasmudf/wasmudf/guests/go/internal/decimal"
)

// Decimal is an exact number of up to 38 digits, with a scale: the number of them after the point.
// The zero Decimal is 0. 1.5 and 1.50 differ under ==, but not under [Decimal.Compare].
//
// Only [Decimal.Round] and [Decimal.Float64] round. Elsewhere, a result that does not fit is an error.
type Decimal struct {
	r decimal.Number
}

// NewDecimal is unscaled × 10^-scale: NewDecimal(1999, 2) is 19.99.
func NewDecimal(unscaled int64, scale int32) Decimal { return Decimal{decimal.New(unscaled, scale)} }

// ParseDecimal reads text such as "-19.99" or "15e-1". The text decides the scale.
func ParseDecimal(text string) (Decimal, error) {
	n, ok := decimal.Parse(text)
	if !ok {
		return Decimal{}, errors.New(strconv.Quote(text) + " is not a decimal of up to 38 digits")
	}
	return Decimal{n}, nil
}

// DecimalOf is the shortest decimal that reads back as f. NaN and the infinities are errors.
func DecimalOf(f float64) (Decimal, error) { return ParseDecimal(strconv.FormatFloat(f, 'f', -1, 64)) }

// String writes every digit of the scale, as in "1.50". A negative scale gives an exponent: "12e3".
func (d Decimal) String() string { return d.r.String() }

// Float64 is the nearest float.
func (d Decimal) Float64() float64 { return d.r.Float() }

// Scale is the number of digits after the point.
func (d Decimal) Scale() int32 { return d.r.Scale() }

// Sign is -1, 0 or 1.
func (d Decimal) Sign() int { return d.r.Sign() }

// Compare is -1, 0 or 1, as d is less than, equal to or greater than e.
func (d Decimal) Compare(e Decimal) int { return d.r.Compare(e.r) }

// Neg is -d.
func (d Decimal) Neg() Decimal { return Decimal{d.r.Neg()} }

// Add is d + e, with the greater of their scales. If that needs over 38 digits, it tries again
// without the zeros that end their fractions.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	if n, ok := d.r.Add(e.r); ok {
		return Decimal{n}, nil
	}
	return Decimal{}, overflow(d, " + ", e)
}

// Sub is d - e, with the scale that Add gives.
func (d Decimal) Sub(e Decimal) (Decimal, error) {
	if n, ok := d.r.Add(e.r.Neg()); ok {
		return Decimal{n}, nil
	}
	return Decimal{}, overflow(d, " - ", e)
}

// Mul is d × e, with the sum of their scales. It drops zeros as Add does.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	if n, ok := d.r.Mul(e.r); ok {
		return Decimal{n}, nil
	}
	return Decimal{}, overflow(d, " * ", e)
}

func overflow(d Decimal, operator string, e Decimal) error {
	return errors.New(d.String() + operator + e.String() + " needs more than 38 digits")
}

// Rescale is the same value with another scale. To lose a digit other than 0 is an error.
func (d Decimal) Rescale(scale int32) (Decimal, error) {
	if n, ok := d.r.Rescale(scale); ok {
		return Decimal{n}, nil
	}
	return Decimal{}, errors.New(d.String() + " does not fit the scale " + strconv.Itoa(int(scale)))
}

// Round drops the digits beyond scale, with a half going away from zero. It never adds digits.
func (d Decimal) Round(scale int32) Decimal { return Decimal{d.r.Round(scale)} }
