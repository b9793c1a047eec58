package files

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

const secondsPerDay = 24 * 60 * 60

func parseInt(text []byte) (int64, bool) {
	v, err := strconv.ParseInt(string(text), 10, 64)
	return v, err == nil
}

func parseFloat(text []byte) (float64, bool) {
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil
}

func parseBool(text []byte) (value, ok bool) {
	switch string(text) {
	case "true", "True", "TRUE":
		return true, true
	case "false", "False", "FALSE":
		return false, true
	}
	return false, false
}

// cutDigits splits off the leading decimal digits.
func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// cutByte drops the first byte if it is one of a and b.
func cutByte(text []byte, a, b byte) (rest []byte, found bool) {
	if len(text) > 0 && (text[0] == a || text[0] == b) {
		return text[1:], true
	}
	return text, false
}

// numberKind classifies a number. It is text if reading it would lose something: leading zeros, a
// plus sign, or digits that the type cannot hold.
func numberKind(text []byte) kinds {
	unsigned, negative := cutByte(text, '-', '-')
	whole, rest := cutDigits(unsigned)
	if len(whole) > 1 && whole[0] == '0' {
		return kindText
	}
	if len(rest) == 0 && len(whole) > 0 {
		if negative && whole[0] == '0' {
			return kindFloat
		}
		return integerKind(text)
	}
	switch string(unsigned) {
	case "NaN", "nan":
		if !negative {
			return kindFloat
		}
	case "inf", "Inf", "Infinity":
		return kindFloat
	}

	var fraction []byte
	rest, point := cutByte(rest, '.', '.')
	if point {
		fraction, rest = cutDigits(rest)
	}
	rest, exponent := cutByte(rest, 'e', 'E')
	signed := false
	if exponent {
		var power []byte
		rest, signed = cutByte(rest, '+', '-')
		if power, rest = cutDigits(rest); len(power) == 0 {
			return kindText
		}
	}
	switch {
	case len(rest) > 0, point && len(fraction) == 0, len(whole)+len(fraction) == 0:
		return kindText
	case (exponent || len(whole) > 15 || len(whole)+len(fraction) > 17) && !fitsFloat(text, whole, fraction):
		return kindText
	case point || signed:
		return kindFloat
	}
	return kindExponent
}

func integerKind(text []byte) kinds {
	if len(text) <= 15 {
		return kindInt
	}
	switch v, ok := parseInt(text); {
	case !ok:
		return kindText
	case v < -1<<53 || v > 1<<53:
		return kindWideInt
	}
	return kindInt
}

// fitsFloat reports whether the nearest float64 prints as the same digits again.
func fitsFloat(text, whole, fraction []byte) bool {
	v, ok := parseFloat(text)
	if !ok {
		return false
	}
	var given, printed [64]byte
	digits := bytes.Trim(append(append(given[:0], whole...), fraction...), "0")
	if v == 0 || len(digits) == 0 {
		return len(digits) == 0
	}
	for _, precision := range []int{-1, len(digits) - 1} {
		mantissa, _, _ := bytes.Cut(strconv.AppendFloat(printed[:0], math.Abs(v), 'e', precision, 64), []byte("e"))
		after := bytes.TrimPrefix(mantissa[1:], []byte("."))
		if mantissa[0] == digits[0] && bytes.Equal(after, digits[1:]) {
			return true
		}
	}
	return false
}

// parseTime reads an ISO 8601 date or timestamp as microseconds since 1970. The kind is kindText
// for anything else, and for a timestamp that is finer than that.
func parseTime(text []byte) (micros int64, kind kinds) {
	s := timeScanner{rest: text}
	year, month, day := s.number("", 4, 9999), s.number("-", 2, 12), s.number("-", 2, 31)
	if s.failed {
		return 0, kindText
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month == 0 || date.Day() != day {
		return 0, kindText
	}
	micros, kind = date.UnixMicro(), kindDate
	if s.accept("T") || s.accept(" ") {
		micros, kind = micros+s.clock(), kindLocalTime
		if len(s.rest) > 0 {
			micros, kind = micros-s.zone(), kindInstant
		}
	}
	if s.failed || len(s.rest) > 0 {
		return 0, kindText
	}
	return micros, kind
}

type timeScanner struct {
	rest   []byte
	failed bool
}

func (s *timeScanner) accept(prefix string) bool {
	if len(s.rest) < len(prefix) || string(s.rest[:len(prefix)]) != prefix {
		return false
	}
	s.rest = s.rest[len(prefix):]
	return true
}

// number reads a prefix and then exactly that many digits.
func (s *timeScanner) number(prefix string, digits, most int) int {
	if !s.accept(prefix) || len(s.rest) < digits {
		s.failed = true
		return 0
	}
	v := 0
	for _, c := range s.rest[:digits] {
		s.failed = s.failed || c-'0' > 9
		v = v*10 + int(c-'0')
	}
	s.rest, s.failed = s.rest[digits:], s.failed || v > most
	return v
}

// clock reads hh:mm[:ss[.fraction]] as microseconds.
func (s *timeScanner) clock() int64 {
	micros := int64(s.number("", 2, 23)*60+s.number(":", 2, 59)) * 60e6
	if !s.accept(":") {
		return micros
	}
	micros += int64(s.number("", 2, 59)) * 1e6
	if s.accept(".") {
		var digits []byte
		digits, s.rest = cutDigits(s.rest)
		s.failed = s.failed || len(digits) == 0 || len(bytes.TrimRight(digits, "0")) > 6
		scale := int64(1e6)
		for _, c := range digits {
			scale /= 10
			micros += int64(c-'0') * scale
		}
	}
	return micros
}

// zone reads Z or ±hh[[:]mm] as microseconds ahead of UTC.
func (s *timeScanner) zone() int64 {
	if s.accept("Z") {
		return 0
	}
	sign, prefix := int64(1), "+"
	if s.accept("-") {
		sign, prefix = -1, ""
	}
	minutes := s.number(prefix, 2, 23) * 60
	if s.accept(":") || len(s.rest) > 0 {
		minutes += s.number("", 2, 59)
	}
	return sign * int64(minutes) * 60e6
}
