package decimal

import (
	"strconv"
	"strings"
)

// maxPlainScale is the greatest scale that is written without an exponent.
const maxPlainScale = 2 * MaxDigits

// Parse reads a sign, digits with a point, and an exponent. Only a digit is needed.
func Parse(text string) (Number, bool) {
	var scale int64
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 33)
		if err != nil {
			return Number{}, false
		}
		text, scale = text[:at], -exponent
	}
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" && fraction == "" {
		return Number{}, false
	}

	var digits uint128
	for i, c := range []byte(whole + fraction) {
		switch full := !digits.fits(MaxDigits - 1); {
		case c < '0' || c > '9' || full && c != '0':
			return Number{}, false
		case full: // a zero that has no room goes into the scale
			scale--
		default:
			digits, _ = digits.shift(1)
			digits, _ = digits.add(uint128{lo: uint64(c - '0')})
		}
		if i >= len(whole) {
			scale++
		}
	}
	return number(digits, scale, negative)
}

func (n Number) String() string {
	var buffer [MaxDigits + 1]byte
	at := len(buffer)
	for rest := n.digits; at == len(buffer) || !rest.isZero(); {
		var digit uint64
		rest, digit = rest.dropDigit()
		at--
		buffer[at] = '0' + byte(digit)
	}
	text, scale := string(buffer[at:]), int(n.scale)
	if scale < 0 || scale > maxPlainScale {
		text += "e" + strconv.FormatInt(-int64(n.scale), 10)
	} else if scale > 0 {
		text = strings.Repeat("0", max(scale+1-len(text), 0)) + text
		text = text[:len(text)-scale] + "." + text[len(text)-scale:]
	}
	if n.negative {
		return "-" + text
	}
	return text
}

// Float is the nearest float64.
func (n Number) Float() float64 {
	// Within these bounds both numbers are exact, so the one division rounds correctly.
	if n.digits.less(uint128{lo: 1 << 53}) && n.scale >= 0 && n.scale <= 15 {
		return float64(n.Sign()) * float64(n.digits.lo) / float64(powers[n.scale].lo)
	}
	f, _ := strconv.ParseFloat(n.String(), 64) // out of range gives an infinity
	return f
}
