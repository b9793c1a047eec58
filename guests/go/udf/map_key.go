//go:build !wasip1

package udf

import (
	"math"
	"reflect"
	"strings"
	"time"
)

// keyIdentity is equal for the keys that the host would take as one.
func keyIdentity(key any) any { return identity(reflect.ValueOf(key)) }

func identity(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		if math.IsNaN(v.Float()) {
			return "NaN"
		}
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return identity(v.Elem())
	case reflect.Array, reflect.Slice:
		var items any = "items"
		for i := range v.Len() {
			items = [2]any{items, identity(v.Index(i))}
		}
		return items
	case reflect.Struct:
		return structIdentity(v)
	}
	return v.Interface()
}

func structIdentity(v reflect.Value) any {
	if t, ok := convertTo[time.Time](v); ok {
		return t.UTC()
	}
	if d, ok := convertTo[Decimal](v); ok {
		whole, fraction, _ := strings.Cut(d.String(), ".")
		return whole + "." + strings.TrimRight(fraction, "0")
	}
	var fields any = "fields"
	for field, value := range v.Fields() {
		if field.Tag.Get("udf") != "-" && (field.IsExported() || field.Anonymous && value.Kind() == reflect.Struct) {
			fields = [2]any{fields, identity(value)}
		}
	}
	return fields
}

// convertTo also takes the types that are defined from T.
func convertTo[T any](v reflect.Value) (T, bool) {
	if to := reflect.TypeFor[T](); v.CanInterface() && v.CanConvert(to) {
		return reflect.TypeAssert[T](v.Convert(to))
	}
	return *new(T), false
}
