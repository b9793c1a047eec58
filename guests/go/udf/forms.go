package udf

import (
	"errors"
	"strings"
	"time"
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/arrays"
	"github.com/wasmudf/wasmudf/guests/go/internal/convert"
	"github.com/wasmudf/wasmudf/guests/go/internal/decimal"
)

// form moves single values between a Go type and an Arrow type that is laid out differently. Each
// function reports whether the value fits.
type form[T any] struct {
	get func(d *arrays.Data, i int) (T, bool)
	put func(d *arrays.Data, v T) bool
}

// formOf fails if T is not the Go form of the field's type.
func formOf[T flat](field *Field) (form[T], error) {
	found, err := anyForm(field.Format, (*T)(nil))
	if err != nil {
		return form[T]{}, errors.New("column " + field.String() + ": " + err.Error())
	}
	f, ok := found.(form[T])
	if !ok {
		_, name, _ := usual((*T)(nil))
		return f, errors.New("column " + field.String() + " does not hold " + name)
	}
	return f, nil
}

// anyForm gives the form of a format, or nil. pointer tells which Go type is wanted.
func anyForm(format string, pointer any) (any, error) {
	layout, name := arrays.Describe(format)
	if name == "" {
		return nil, nil
	}
	switch pointer.(type) {
	case *[]byte:
		if format == "z" || format[0] == 'w' || format[0] == 'd' && layout.Width == 32 {
			return form[[]byte]{getBytes, putBytes}, nil
		}
	case *time.Time:
		if strings.HasPrefix(format, "ts") {
			return timestampForm(format)
		}
	}
	switch format {
	case "b":
		return form[bool]{
			func(d *arrays.Data, i int) (bool, bool) { return d.Bool(i), true },
			func(d *arrays.Data, v bool) bool { d.AppendBool(v); return true },
		}, nil
	case "u":
		return form[string]{getString, putString}, nil
	case "e":
		return fixed(func(v uint16) (float32, bool) { return convert.FromFloat16(v), true }, convert.ToFloat16), nil
	case "tdm":
		return fixed(func(v int64) (Date, bool) {
			days, ok := convert.FromDate64(v)
			return Date(days), ok
		}, func(v Date) (int64, bool) { return convert.ToDate64(int32(v)), true }), nil
	case "tts", "ttm":
		return timeOfDayForm[int32](convert.Unit(format)), nil
	case "ttu", "ttn":
		return timeOfDayForm[int64](convert.Unit(format)), nil
	case "tDs", "tDm", "tDu":
		unit := convert.Unit(format)
		return fixed(func(v int64) (time.Duration, bool) {
			nanos, ok := convert.FromUnits(v, unit)
			return time.Duration(nanos), ok
		}, func(v time.Duration) (int64, bool) { return int64(v / unit), true }), nil
	case "tiM":
		return fixed(func(v int32) (Interval, bool) { return Interval{Months: v}, true },
			func(v Interval) (int32, bool) { return v.Months, v.Days == 0 && v.Time == 0 }), nil
	case "tiD":
		return fixed(func(v convert.DayTime) (Interval, bool) {
			return Interval{Days: v.Days, Time: time.Duration(v.Millis) * time.Millisecond}, true
		}, func(v Interval) (convert.DayTime, bool) { return convert.ToDayTime(v.Months, v.Days, int64(v.Time)) }), nil
	}
	return decimalForm(format), nil
}

// fixed is the form of a type that is stored as S.
func fixed[T, S any](from func(S) (T, bool), to func(T) (S, bool)) form[T] {
	return form[T]{
		func(d *arrays.Data, i int) (T, bool) { return from(arrays.Values[S](d)[i]) },
		func(d *arrays.Data, v T) bool {
			stored, ok := to(v)
			d.AppendZero()
			arrays.Values[S](d)[d.Len-1] = stored
			return ok
		},
	}
}

func getBytes(d *arrays.Data, i int) ([]byte, bool) {
	from, to := d.Span(i, i+1)
	return d.Values[from:to:to], true
}

func putBytes(d *arrays.Data, v []byte) bool {
	d.AppendBytes(v)
	return d.Kind == arrays.Bytes || len(v) == d.Width
}

func getString(d *arrays.Data, i int) (string, bool) {
	b, _ := getBytes(d, i)
	return unsafe.String(unsafe.SliceData(b), len(b)), true
}

func putString(d *arrays.Data, v string) bool {
	return putBytes(d, unsafe.Slice(unsafe.StringData(v), len(v)))
}

func timestampForm(format string) (any, error) {
	unit, name := convert.Unit(format), format[len("tsu:"):]
	zone, err := convert.Zone(name)
	if err != nil {
		return nil, errors.New(err.Error() + `: to have named zones, import _ "time/tzdata"`)
	}
	seconds := time.Time.Unix
	if name == "" {
		seconds = convert.WallSeconds
	}
	return fixed(func(v int64) (time.Time, bool) {
		return convert.FromTimestamp(v, unit).In(zone), unit < time.Second || convert.FitsTime(v)
	}, func(v time.Time) (int64, bool) { return convert.ToTimestamp(seconds(v), v.Nanosecond(), unit) }), nil
}

func timeOfDayForm[S int32 | int64](unit time.Duration) form[TimeOfDay] {
	return fixed(func(v S) (TimeOfDay, bool) {
		nanos, ok := convert.FromUnits(int64(v), unit)
		return TimeOfDay(nanos), ok
	}, func(v TimeOfDay) (S, bool) {
		stored, ok := convert.ToTimeOfDay(int64(v), unit)
		return S(stored), ok
	})
}

// decimalForm gives nil if format is not a decimal's.
func decimalForm(format string) any {
	precision, digits, bits := arrays.Decimal(format)
	scale := int32(digits)
	switch bits {
	case 32:
		return narrowDecimalForm[int32](precision, scale)
	case 64:
		return narrowDecimalForm[int64](precision, scale)
	case 128:
		return fixed(func(v decimal.Int128) (Decimal, bool) {
			n, ok := decimal.From128(v, scale)
			return Decimal{n}, ok
		}, func(v Decimal) (decimal.Int128, bool) { return v.r.To128(precision, scale) })
	case 256:
		return fixed(func(v decimal.Int256) (Decimal, bool) {
			n, ok := decimal.From256(v, scale)
			return Decimal{n}, ok
		}, func(v Decimal) (decimal.Int256, bool) { return v.r.To256(precision, scale) })
	}
	return nil
}

func narrowDecimalForm[S int32 | int64](precision int, scale int32) form[Decimal] {
	return fixed(func(v S) (Decimal, bool) { return NewDecimal(int64(v), scale), true },
		func(v Decimal) (S, bool) {
			stored, ok := v.r.To128(precision, scale)
			return S(stored.Lo), ok
		})
}
