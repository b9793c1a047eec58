package udftest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

var (
	timeType      = reflect.TypeFor[time.Time]()
	durationType  = reflect.TypeFor[time.Duration]()
	dateType      = reflect.TypeFor[udf.Date]()
	timeOfDayType = reflect.TypeFor[udf.TimeOfDay]()
	decimalType   = reflect.TypeFor[udf.Decimal]()
	intervalType  = reflect.TypeFor[udf.Interval]()
	nullType      = reflect.TypeFor[udf.Null]()
)

// base returns the value type that t is defined from, such as time.Time, or else t.
func base(t reflect.Type) reflect.Type {
	for _, value := range []reflect.Type{timeType, decimalType, intervalType} {
		if t.Kind() == reflect.Struct && t.ConvertibleTo(value) {
			return value
		}
	}
	return t
}

// hasFields reports whether t is a struct of fields, which a value such as a time.Time is not.
func hasFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !slices.Contains([]reflect.Type{timeType, decimalType, intervalType, nullType}, base(t))
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

// tagOptions are those after the name in a udf tag.
type tagOptions map[string]string

// ofKey returns the options for a map's keys.
func (o tagOptions) ofKey() tagOptions {
	key := tagOptions{}
	for name, value := range o {
		if name, ok := strings.CutPrefix(name, "key."); ok {
			key[name] = value
		}
	}
	return key
}

type field struct {
	name    string
	index   []int
	typ     reflect.Type
	options tagOptions
}

// fieldsOf lists a struct's fields by the rules of wasmudf build.
func fieldsOf(t reflect.Type) (fields []field) {
	for i := range t.NumField() {
		f := t.Field(i)
		tag := strings.Split(f.Tag.Get("udf"), ",")
		switch {
		case tag[0] == "-":
		case f.Anonymous && f.Tag.Get("udf") == "" && hasFields(f.Type):
			for _, inner := range fieldsOf(f.Type) {
				inner.index = append([]int{i}, inner.index...)
				fields = append(fields, inner)
			}
		case f.IsExported():
			options := tagOptions{}
			for _, option := range tag[1:] {
				name, value, _ := strings.Cut(option, "=")
				options[name] = value
			}
			fields = append(fields, field{cmp.Or(tag[0], snakeCase(f.Name)), f.Index, f.Type, options})
		}
	}
	return fields
}

// snakeCase keeps initialisms whole: UserID is user_id, HTTPStatus http_status and UserIDs user_ids.
func snakeCase(name string) string {
	runes := []rune(name)
	lowerAt := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	var b strings.Builder
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' {
			plural := lowerAt(i+1) && runes[i+1] == 's' && !lowerAt(i+2)
			if !unicode.IsUpper(runes[i-1]) || lowerAt(i+1) && !plural {
				b.WriteByte('_')
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
