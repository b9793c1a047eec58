package decimal

import "math/bits"

// uint128 wraps around, so it also serves for two's complement.
type uint128 struct{ lo, hi uint64 }

func (a uint128) isZero() bool { return a.lo|a.hi == 0 }

func (a uint128) less(b uint128) bool { return a.hi < b.hi || a.hi == b.hi && a.lo < b.lo }

func (a uint128) add(b uint128) (sum uint128, ok bool) {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, carry := bits.Add64(a.hi, b.hi, carry)
	return uint128{lo, hi}, carry == 0
}

func (a uint128) sub(b uint128) uint128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return uint128{lo, a.hi - b.hi - borrow}
}

func (a uint128) mul(b uint128) (product uint128, ok bool) {
	if a.hi != 0 {
		a, b = b, a
	}
	carry, lo := bits.Mul64(a.lo, b.lo)
	over, hi := bits.Mul64(a.lo, b.hi)
	hi, carry = bits.Add64(hi, carry, 0)
	return uint128{lo, hi}, a.hi|over|carry == 0
}

// dropDigit divides by ten. Half words keep every step within one 64-bit division.
func (a uint128) dropDigit() (rest uint128, digit uint64) {
	upper := a.hi%10<<32 | a.lo>>32
	lower := upper%10<<32 | a.lo&(1<<32-1)
	return uint128{upper/10<<32 | lower/10, a.hi / 10}, lower % 10
}

// shift multiplies by 10^digits.
func (a uint128) shift(digits int64) (uint128, bool) {
	if digits == 0 || a.isZero() {
		return a, true
	}
	if digits > MaxDigits {
		return a, false
	}
	return a.mul(powers[digits])
}

// fits reports whether a has at most that many digits.
func (a uint128) fits(digits int) bool { return a.less(powers[min(digits, MaxDigits)]) }

var powers = func() (p [MaxDigits + 1]uint128) {
	p[0].lo = 1
	for i := range MaxDigits {
		p[i+1], _ = p[i].mul(uint128{lo: 10})
	}
	return p
}()
