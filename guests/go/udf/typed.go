package udf

import (
	"errors"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/arrays"
)

// flat is the types that an [Array] can be read as and made from.
type flat interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 |
		string | []byte | time.Time | time.Duration | Date | TimeOfDay | Interval | Decimal
}

// FieldOf is a nullable field of T's usual type. For a Decimal that is decimal128(38, 0): set Format
// for another.
func FieldOf[T flat](name string) Field {
	format, _, _ := usual((*T)(nil))
	return Field{Name: name, Format: format, Nullable: true}
}

// Get is [ColumnOf] for the one column with that name.
func Get[T flat](b Batch, name string) (Column[T], error) {
	schema := b.Schema()
	i := schema.Index(name)
	switch {
	case i < 0:
		return Column[T]{}, errors.New("there is no column " + name + " in " + schema.String())
	case schema[i+1:].Index(name) >= 0:
		return Column[T]{}, errors.New("there are several columns " + name + " in " + schema.String())
	}
	return ColumnOf[T](b.Array(i))
}

// ColumnOf gives an array's values, if T is the Go form of its type in any unit, zone or precision.
// Numbers and the bytes of strings are not copied. A []byte also reads fixed-size binaries, and the
// bytes of 256-bit decimals.
func ColumnOf[T flat](a Array) (Column[T], error) {
	n, nulls := a.Len(), a.nulls()
	if sameLayout[T](a.field.Format) {
		return NewColumn(arrays.Values[T](a.data)[a.from:a.to:a.to], nulls), nil
	}
	values := make([]T, n)
	if a.data.Kind == arrays.Null {
		return NewColumn(values, nulls), nil
	}
	form, err := formOf[T](a.field)
	if err != nil {
		return Column[T]{}, err
	}
	for i := range values {
		if nulls != nil && nulls[i] {
			continue
		}
		var ok bool
		if values[i], ok = form.get(a.data, a.from+i); !ok {
			_, name, _ := usual((*T)(nil))
			return Column[T]{}, errors.New("column " + a.field.String() + " has a value that does not fit " + name)
		}
	}
	return NewColumn(values, nulls), nil
}

// nulls gives a flag for each row, or nil if no row is null.
func (a Array) nulls() (nulls []bool) {
	if len(a.data.Valid) == 0 && a.data.Kind != arrays.Null {
		return nil
	}
	for i := a.from; i < a.to; i++ {
		if a.data.IsNull(i) {
			if nulls == nil {
				nulls = make([]bool, a.Len())
			}
			nulls[i-a.from] = true
		}
	}
	return nulls
}

// NewArray makes a column for [NewBatch]. T must suit the field as in [ColumnOf], and each value
// must fit it as a function's result would. The array may share c's values.
func NewArray[T flat](field Field, c Column[T]) (Array, error) {
	layout, _ := arrays.Describe(field.Format)
	data := arrays.New(layout)
	if sameLayout[T](field.Format) {
		data.Len, data.Values = c.Len(), arrays.BytesOf(c.Values())
	} else {
		form, err := formOf[T](&field)
		if err != nil {
			return Array{}, err
		}
		if layout.Kind == arrays.Fixed {
			data.Values = slices.Grow(data.Values, c.Len()*layout.Width)
		}
		for i, v := range c.Values() {
			if c.IsNull(i) {
				data.AppendZero()
			} else if !form.put(data, v) {
				return Array{}, errors.New("the value at index " + strconv.Itoa(i) + " does not fit column " + field.String())
			}
		}
	}
	if c.r.Nulls != nil {
		for i, null := range unsafe.Slice(c.r.Nulls, c.Len()) {
			if null {
				data.SetNull(i)
			}
		}
	}
	return Array{&field, data, 0, data.Len}, nil
}

func sameLayout[T flat](format string) bool {
	own, _, same := usual((*T)(nil))
	return same && own == format
}

// usual gives, for a nil pointer to a flat type, its usual format, its name in Go, and whether the
// two have the same layout and range.
func usual(pointer any) (format, name string, same bool) {
	switch pointer.(type) {
	case *bool:
		return "b", "bool", false
	case *int8:
		return "c", "int8", true
	case *int16:
		return "s", "int16", true
	case *int32:
		return "i", "int32", true
	case *int64:
		return "l", "int64", true
	case *uint8:
		return "C", "uint8", true
	case *uint16:
		return "S", "uint16", true
	case *uint32:
		return "I", "uint32", true
	case *uint64:
		return "L", "uint64", true
	case *float32:
		return "f", "float32", true
	case *float64:
		return "g", "float64", true
	case *string:
		return "u", "string", false
	case *[]byte:
		return "z", "[]byte", false
	case *time.Time:
		return "tsu:UTC", "time.Time", false
	case *time.Duration:
		return "tDn", "time.Duration", true
	case *Date:
		return "tdD", "udf.Date", true
	case *TimeOfDay:
		return "ttn", "udf.TimeOfDay", false
	case *Interval:
		return "tin", "udf.Interval", true
	}
	return "d:38,0", "udf.Decimal", false
}
