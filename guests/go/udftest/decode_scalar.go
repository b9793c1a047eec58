package udftest

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// decodeScalar sets dst from a JSON string, number or boolean, and reports whether that fits.
func decodeScalar(dst reflect.Value, value any, options tagOptions) bool {
	set := func(v any, err error) bool {
		dst.Set(reflect.ValueOf(v).Convert(dst.Type()))
		return err == nil
	}
	text := fmt.Sprint(value)
	_, isString := value.(string)
	_, isNumber := value.(json.Number)
	switch t := base(dst.Type()); {
	case t == timeType:
		return set(time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(text, "Z")))
	case t == dateType:
		day, err := time.Parse(time.DateOnly, text)
		return set(udf.DateOf(day), err)
	case t == timeOfDayType:
		clock, err := time.Parse(time.DateTime, "1970-01-01 "+text)
		return set(clock.UnixNano(), err)
	case t == durationType:
		return set(time.ParseDuration(text))
	case t == intervalType:
		return set(parseInterval(text))
	case t == decimalType:
		return isNumber && set(udf.ParseDecimal(text))
	case t.Kind() == reflect.String:
		return isString && set(text, nil)
	case t.Kind() == reflect.Bool:
		return !isString && !isNumber && set(value, nil)
	case dst.CanInt():
		return isNumber && set(strconv.ParseInt(text, 10, t.Bits()))
	case dst.CanUint():
		return isNumber && set(strconv.ParseUint(text, 10, t.Bits()))
	case dst.CanFloat():
		return (isNumber || text == "NaN" || strings.HasSuffix(text, "Infinity")) && set(strconv.ParseFloat(text, t.Bits()))
	case isBytes(t) && isNumber:
		n, ok := unscaled(text, options.number("scale", 0))
		return ok && t.Size() == 32 && options["scale"] != "" && setBytes(dst, twosComplement(n, 32))
	case isBytes(t):
		digits, ok := strings.CutPrefix(text, "0x")
		bytes, err := hex.DecodeString(digits)
		return ok && err == nil && setBytes(dst, bytes)
	}
	return false
}

func setBytes(dst reflect.Value, bytes []byte) bool {
	if dst.Kind() == reflect.Slice && len(bytes) > 0 {
		dst.SetBytes(bytes)
	}
	return copy(dst.Bytes(), bytes) == len(bytes) && dst.Len() == len(bytes)
}

// parseInterval reads "1mo 2d 3ns", or some of those parts.
func parseInterval(text string) (i udf.Interval, err error) {
	for part := range strings.SplitSeq(text, " ") {
		var partErr error
		switch {
		case strings.HasSuffix(part, "mo"):
			_, partErr = fmt.Sscanf(part, "%dmo", &i.Months)
		case strings.HasSuffix(part, "d"):
			_, partErr = fmt.Sscanf(part, "%dd", &i.Days)
		default:
			i.Time, partErr = time.ParseDuration(part)
		}
		err = cmp.Or(err, partErr)
	}
	return i, err
}
