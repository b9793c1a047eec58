package cast

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Floats of every width travel as float64, with the width in bits beside them. arrow-go's float16
// is not used: it truncates, and turns subnormals into zero.

// FromHalf gives the exact value of a float16's bits.
func FromHalf(h uint16) float64 {
	exponent, fraction := int(h>>10&0x1f), float64(h&0x3ff)
	var f float64
	switch {
	case exponent == 0:
		f = fraction * 0x1p-24
	case exponent < 0x1f:
		f = math.Ldexp(fraction+1024, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	if h>>15 != 0 {
		return -f
	}
	return f
}

// toHalf rounds to the nearest float16, ties to even.
func toHalf(f float64) uint16 {
	sign := uint16(math.Float64bits(f)>>48) & 0x8000
	switch f = math.Abs(f); {
	case math.IsNaN(f):
		return 0x7e00
	case f >= 0x1p16:
		return sign | 0x7c00
	case f < 0x1p-14:
		return sign | uint16(math.RoundToEven(f*0x1p24))
	}
	// The sum lets a fraction that rounds up carry into the exponent.
	fraction, exponent := math.Frexp(f)
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(fraction*2048)))
}

// overflow refuses a finite f that would be infinite at that width.
func overflow(f float64, bits int) misfit {
	// These lie midway between the greatest float and the power of two that would follow it.
	if size := math.Abs(f); isFinite(f) && (bits == 16 && size >= 0x1p16-0x1p4 || bits == 32 && size >= 0x1p128-0x1p103) {
		return outOfRange
	}
	return fine
}

// parseFloat returns the nearest float of that width, beside outOfRange if only rounding makes that infinite.
func parseFloat(s string, bits int) (float64, misfit) {
	if strings.ContainsAny(s, "xX_") {
		return 0, badSyntax
	}
	size := 64
	if bits == 32 {
		size = 32
	}
	f, err := strconv.ParseFloat(s, size)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, badSyntax
	}
	if err != nil {
		return f, outOfRange
	}
	if bits == 16 {
		f = breakHalfTie(s, f)
	}
	return f, overflow(f, bits)
}

// breakHalfTie undoes double rounding: f may lie midway between two float16 values though s does not.
func breakHalfTie(s string, f float64) float64 {
	below, above := math.Nextafter(f, math.Inf(-1)), math.Nextafter(f, math.Inf(1))
	// A midpoint has few bits, so an odd f is only next to one.
	if f == 0 || math.Float64bits(f)&1 == 1 || toHalf(below) == toHalf(above) {
		return f
	}
	exact, ok := new(big.Rat).SetString(s)
	if !ok {
		return f
	}
	return [...]float64{below, f, above}[1+exact.Cmp(new(big.Rat).SetFloat64(f))]
}

// float returns the float of that width that is nearest to n. scratch is for its text.
func (n number) float(bits int, scratch []byte) float64 {
	// One division of exact operands rounds correctly.
	if digits := n.digits[0]; n.digits.isWord() && n.scale >= 0 {
		sign := 1.0
		if n.negative {
			sign = -1
		}
		if digits <= 1<<53 && (n.scale == 0 || bits == 64 && n.scale <= 22) {
			return sign * float64(digits) / math.Pow10(n.scale)
		}
		if bits == 32 && digits <= 1<<24 && n.scale <= 10 {
			return sign * float64(float32(digits)/float32(math.Pow10(n.scale)))
		}
	}
	f, _ := parseFloat(borrow(castStyle.appendNumber(scratch[:0], n)), bits) // the text is always a number
	return f
}

// appendScientific appends the shortest text with an exponent that reads back as the finite f.
func appendScientific(dst []byte, f float64, bits int) []byte {
	if bits == 16 {
		f, bits = shortHalf(dst, f), 64
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bits)
}

// shortHalf returns the value with the fewest digits that rounds to the float16 f. It uses the room
// after scratch.
func shortHalf(scratch []byte, f float64) float64 {
	for places := range 5 {
		text := strconv.AppendFloat(scratch[len(scratch):], f, 'e', places, 64)
		if short, err := strconv.ParseFloat(borrow(text), 64); err == nil && toHalf(short) == toHalf(f) {
			return short
		}
	}
	return f
}
