package cast

import (
	"math"
	"strings"
)

// number is an exact value: digits divided by ten to the power of scale. Casts that involve
// decimals or text pass through it.
type number struct {
	digits   wide
	scale    int
	negative bool
}

func signedNumber(v int64, scale int) number {
	if v < 0 {
		return number{wide{-uint64(v)}, scale, true}
	}
	return number{wide{uint64(v)}, scale, false}
}

// wideNumber reads w in two's complement.
func wideNumber(w wide, scale int) number {
	negative := int64(w[3]) < 0
	if negative {
		w.negate()
	}
	return number{w, scale, negative}
}

// integer returns n in two's complement, if it is whole and fits an integer of that width.
func (n number) integer(bits int, signed bool) (uint64, misfit) {
	if why := n.digits.shift(-n.scale); why == lostDigits {
		return 0, notWhole
	} else if why != fine || !n.digits.isWord() {
		return 0, outOfRange
	}
	v, most := n.digits[0], uint64(math.MaxUint64)>>(64-bits)
	switch {
	case signed && n.negative:
		most = most/2 + 1
	case signed:
		most /= 2
	case n.negative:
		most = 0
	}
	if v > most {
		return 0, outOfRange
	}
	if n.negative {
		v = -v
	}
	return v, fine
}

// decimal returns n in two's complement at that scale, if it fits exactly.
func (n number) decimal(precision, scale int) (wide, misfit) {
	if why := n.digits.shift(scale - n.scale); why != fine {
		return wide{}, why
	}
	if !n.digits.less(&powers[precision]) {
		return wide{}, outOfRange
	}
	if n.negative {
		n.digits.negate()
	}
	return n.digits, fine
}

func isDigit(c byte) bool { return c-'0' < 10 }

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

// parseInteger reads digits in base ten, with an optional sign.
func parseInteger(s string) (number, misfit) {
	s, negative := cutSign(s)
	var value uint64
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return number{}, badSyntax
		}
		value = value*10 + uint64(digit)
	}
	if 0 < len(s) && len(s) <= maxStep {
		return number{digits: wide{value}, negative: negative}, fine
	}
	n, why := parsePlain(s)
	n.negative = negative
	return n, why
}

// parseNumber reads a number in base ten, with an optional sign, point and exponent.
func parseNumber(s string) (number, misfit) {
	s, negative := cutSign(s)
	exponent := 0
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		digits, down := cutSign(s[at+1:])
		if digits == "" || !allDigits(digits) {
			return number{}, badSyntax
		}
		for i := range len(digits) {
			exponent = min(exponent*10+int(digits[i]-'0'), 1<<40) // past any scale and any text's length
		}
		s = s[:at]
		if down {
			exponent = -exponent
		}
	}
	n, why := parsePlain(s)
	n.scale -= exponent
	n.negative = negative
	return n, why
}

// parsePlain reads digits with an optional point. Zeros at the end only move the scale, so that
// any count of them is harmless.
func parsePlain(s string) (n number, why misfit) {
	whole, fraction, _ := strings.Cut(s, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return n, badSyntax
	}
	if len(fraction) == 0 && len(whole) <= maxStep {
		for i := range len(whole) {
			n.digits[0] = n.digits[0]*10 + uint64(whole[i]-'0')
		}
		return n, fine
	}
	zeros := 0
	for i := range len(s) {
		switch s[i] {
		case '.':
		case '0':
			zeros++
		default:
			if n.digits.shift(zeros) != fine || !n.digits.mulAdd(10, uint64(s[i]-'0')) {
				if i > len(whole) {
					return n, lostDigits
				}
				return n, outOfRange
			}
			zeros = 0
		}
	}
	n.scale = len(fraction) - zeros
	return n, fine
}
