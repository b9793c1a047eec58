// Package decimal is the arithmetic of udf.Decimal. A false result means that the exact answer has
// no such form.
package decimal

import "math"

// MaxDigits is the most that a Number holds.
const MaxDigits = 38

// Number is ±digits × 10^-scale. Zero is never negative.
type Number struct {
	digits   uint128
	scale    int32
	negative bool
}

func number(digits uint128, scale int64, negative bool) (Number, bool) {
	if !digits.fits(MaxDigits) || scale < math.MinInt32 || scale > math.MaxInt32 {
		return Number{}, false
	}
	return Number{digits, int32(scale), negative && !digits.isZero()}, true
}

// New is unscaled × 10^-scale.
func New(unscaled int64, scale int32) Number {
	if unscaled < 0 {
		return Number{uint128{lo: -uint64(unscaled)}, scale, true}
	}
	return Number{uint128{lo: uint64(unscaled)}, scale, false}
}

// Scale is the number of digits after the point.
func (n Number) Scale() int32 { return n.scale }

// Sign is -1, 0 or 1.
func (n Number) Sign() int {
	switch {
	case n.negative:
		return -1
	case n.digits.isZero():
		return 0
	}
	return 1
}

// Neg is -n.
func (n Number) Neg() Number {
	n.negative = n.Sign() > 0
	return n
}

// Compare is the sign of n - m.
func (n Number) Compare(m Number) int {
	if n.negative != m.negative {
		return max(min(n.Sign()-m.Sign(), 1), -1)
	}
	scale := int64(max(n.scale, m.scale))
	a, okA := n.digits.shift(scale - int64(n.scale))
	b, okB := m.digits.shift(scale - int64(m.scale))
	switch {
	case !okA || okB && b.less(a):
		return n.Sign()
	case !okB || a.less(b):
		return -m.Sign()
	}
	return 0
}

// Add is n + m.
func (n Number) Add(m Number) (Number, bool) {
	if sum, ok := add(n, m); ok {
		return sum, true
	}
	return add(n.trim(), m.trim())
}

func add(n, m Number) (Number, bool) {
	scale := int64(max(n.scale, m.scale))
	a, okA := n.digits.shift(scale - int64(n.scale))
	b, okB := m.digits.shift(scale - int64(m.scale))
	sum, okSum := a.add(b)
	switch {
	case !okA || !okB || !okSum && n.negative == m.negative:
		return Number{}, false
	case n.negative == m.negative:
		return number(sum, scale, n.negative)
	case a.less(b):
		return number(b.sub(a), scale, m.negative)
	}
	return number(a.sub(b), scale, n.negative)
}

// Mul is n × m.
func (n Number) Mul(m Number) (Number, bool) {
	if product, ok := mul(n, m); ok {
		return product, true
	}
	return mul(n.trim(), m.trim())
}

func mul(n, m Number) (Number, bool) {
	product, ok := n.digits.mul(m.digits)
	if !ok {
		return Number{}, false
	}
	return number(product, int64(n.scale)+int64(m.scale), n.negative != m.negative)
}

// trim drops the zeros that end the fraction, to make room for other digits.
func (n Number) trim() Number {
	if n.digits.isZero() {
		return Number{}
	}
	for n.scale > 0 {
		rest, digit := n.digits.dropDigit()
		if digit != 0 {
			break
		}
		n.digits, n.scale = rest, n.scale-1
	}
	return n
}

// Rescale is the same value with another scale.
func (n Number) Rescale(scale int32) (Number, bool) {
	if scale < n.scale {
		rounded := n.Round(scale)
		return rounded, rounded.Compare(n) == 0
	}
	digits, ok := n.digits.shift(int64(scale) - int64(n.scale))
	if !ok {
		return Number{}, false
	}
	return number(digits, int64(scale), n.negative)
}

// Round drops the digits beyond scale. A half goes away from zero.
func (n Number) Round(scale int32) Number {
	if scale >= n.scale {
		return n
	}
	digits, last := n.digits, uint64(0)
	for range min(int64(n.scale)-int64(scale), MaxDigits+1) {
		digits, last = digits.dropDigit()
	}
	if last >= 5 {
		digits, _ = digits.add(uint128{lo: 1})
	}
	return Number{digits, scale, n.negative && !digits.isZero()}
}
