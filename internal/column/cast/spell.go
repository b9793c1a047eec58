package cast

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

// A style is one way to spell numbers and times. For example:
//
//	castStyle  3    1e+10          1e-7   nan  -inf       2024-03-01 12:30:00.500
//	fileStyle  3.0  10000000000.0  1e-07  NaN  -Infinity  2024-03-01T12:30:00.5
type style struct {
	nan, infinity string
	// A float that is not 0 gets an exponent below least (least32 for a float32), and from most on.
	least, least32, most float64
	// shortExponent drops the zero of e-07 and the plus of a decimal's e+2.
	shortExponent bool
	// shortHalf gives a float16 only the digits that tell it from other float16s.
	shortHalf bool
	// point keeps a float from looking like an integer.
	point bool
	// shortFraction drops the zeros at the end of a time.
	shortFraction bool
	beforeTime    byte
}

var (
	// castStyle is that of Arrow's casts to text.
	castStyle = &style{
		nan: "nan", infinity: "inf", least: 1e-6, least32: float64(float32(1e-6)), most: 1e10,
		shortExponent: true, shortHalf: true, beforeTime: ' ',
	}
	// fileStyle is what readers of CSV and JSON take for the same type and value.
	fileStyle = &style{
		nan: "NaN", infinity: "Infinity", least: 1e-6, least32: 1e-6, most: 1e16,
		point: true, shortFraction: true, beforeTime: 'T',
	}
)

// Spell appends a float, decimal, date, time or timestamp that is not null, as text files have it. Unlike
// a cast it refuses no value, and gives a zone's timestamp in UTC. It reports false for any other type.
func Spell(dst []byte, a arrow.Array, row int) ([]byte, bool) {
	s := fileStyle
	switch a := a.(type) {
	case *array.Float64:
		dst = s.appendFloat(dst, a.Value(row), 64)
	case *array.Float32:
		dst = s.appendFloat(dst, float64(a.Value(row)), 32)
	case *array.Float16:
		dst = s.appendFloat(dst, FromHalf(a.Value(row).Uint16()), 16)
	case *array.Decimal32:
		dst = s.appendNumber(dst, signedNumber(int64(a.Value(row)), scaleOf(a)))
	case *array.Decimal64:
		dst = s.appendNumber(dst, signedNumber(int64(a.Value(row)), scaleOf(a)))
	case *array.Decimal128:
		dst = s.appendNumber(dst, wideNumber(decimal256.FromDecimal128(a.Value(row)).Array(), scaleOf(a)))
	case *array.Decimal256:
		dst = s.appendNumber(dst, wideNumber(a.Value(row).Array(), scaleOf(a)))
	case *array.Date32:
		dst = appendDate(dst, int64(a.Value(row))*daySeconds)
	case *array.Date64:
		tick := tickOf(a.DataType())
		if seconds, nanos := split(int64(a.Value(row)), tick); seconds%daySeconds == 0 && nanos == 0 {
			dst = appendDate(dst, seconds)
		} else {
			dst = s.appendDateTime(dst, seconds, nanos, tick)
		}
	case *array.Time32:
		dst = s.appendClock(dst, int64(a.Value(row)), tickOf(a.DataType()))
	case *array.Time64:
		dst = s.appendClock(dst, int64(a.Value(row)), tickOf(a.DataType()))
	case *array.Timestamp:
		t := a.DataType().(*arrow.TimestampType)
		seconds, nanos := split(int64(a.Value(row)), tickOf(t))
		dst = s.appendDateTime(dst, seconds, nanos, tickOf(t))
		if t.TimeZone != "" {
			dst = append(dst, 'Z')
		}
	default:
		return dst, false
	}
	return dst, true
}

func scaleOf(a arrow.Array) int { return int(a.DataType().(arrow.DecimalType).GetScale()) }

// appendFloat appends the fewest digits that read back as f.
func (s *style) appendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, s.nan...)
	case math.IsInf(f, 1):
		return append(dst, s.infinity...)
	case math.IsInf(f, -1):
		return append(append(dst, '-'), s.infinity...)
	case bits == 16 && s.shortHalf:
		f, bits = shortHalf(dst, f), 64
	case bits == 16:
		bits = 32
	}
	least := s.least
	if bits == 32 {
		least = s.least32
	}
	if size := math.Abs(f); size != 0 && size < least || size >= s.most {
		dst = strconv.AppendFloat(dst, f, 'e', -1, bits)
		if n := len(dst); s.shortExponent && dst[n-3] == '-' && dst[n-2] == '0' {
			dst = append(dst[:n-2], dst[n-1])
		}
		return dst
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if s.point && bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendNumber writes all the digits of the scale, or an exponent if the scale is negative or vast.
func (s *style) appendNumber(dst []byte, n number) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	dst = appendWide(dst, n.digits)
	if n.scale < 0 || n.scale >= len(powers) {
		dst = append(dst, 'e')
		if n.scale < 0 && !s.shortExponent {
			dst = append(dst, '+')
		}
		return strconv.AppendInt(dst, int64(-n.scale), 10)
	}
	if n.scale == 0 {
		return dst
	}
	for len(dst)-start <= n.scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-n.scale, '.')
}

// appendDate writes the day of so many seconds since 1970.
func appendDate(dst []byte, seconds int64) []byte {
	year, month, date := time.Unix(seconds, 0).UTC().Date()
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	dst = append(appendAtLeast(dst, uint64(year), 4), '-')
	dst = append(appendPadded(dst, uint64(month), 2), '-')
	return appendPadded(dst, uint64(date), 2)
}

func (s *style) appendDateTime(dst []byte, seconds, nanos, tick int64) []byte {
	_, rest := floorDivide(seconds, daySeconds)
	return s.appendClock(append(appendDate(dst, seconds), s.beforeTime), (rest*second+nanos)/tick, tick)
}

// appendClock writes ticks since midnight. It does not wrap a time outside the day, such as the 24:00:00 of SQL.
func (s *style) appendClock(dst []byte, ticks, tick int64) []byte {
	size, perSecond := uint64(ticks), uint64(second/tick)
	if ticks < 0 {
		dst, size = append(dst, '-'), -size
	}
	seconds, fraction, digits := size/perSecond, size%perSecond, fractionDigits(tick)
	dst = append(appendAtLeast(dst, seconds/3600, 2), ':')
	dst = append(appendPadded(dst, seconds/60%60, 2), ':')
	dst = appendPadded(dst, seconds%60, 2)
	for s.shortFraction && digits > 0 && fraction%10 == 0 {
		fraction, digits = fraction/10, digits-1
	}
	if digits == 0 {
		return dst
	}
	return appendPadded(append(dst, '.'), fraction, digits)
}

// appendAtLeast pads v with zeros to width digits, and keeps any more that it has.
func appendAtLeast(dst []byte, v uint64, width int) []byte {
	if v >= powers[width][0] {
		return strconv.AppendUint(dst, v, 10)
	}
	return appendPadded(dst, v, width)
}
