package udftest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// decodeRows reads JSON Lines. Those spell every value exactly, and Out says how to read it.
func decodeRows[Out any](lines []byte) (rows []Out, err error) {
	t := reflect.TypeFor[Out]()
	for line := range bytes.Lines(lines) {
		names, columns, err := parseRow(line)
		if err != nil {
			return nil, err
		}
		var value any = columns
		missing := ""
		if hasFields(t) {
			missing = missingField(t, columns)
		}
		if !hasFields(t) || missing != "" {
			value = columns[lastResult(names)]
		}
		if _, nested := value.(map[string]any); missing != "" && !nested && value != nil {
			return nil, fmt.Errorf("%s needs a column %s, but the result has %q", t, missing, names)
		}
		var row Out
		if err := decode(reflect.ValueOf(&row).Elem(), value, nil); err != nil {
			return nil, fmt.Errorf("row %d of the result, whose columns are %q: %w", len(rows), names, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// parseRow keeps the order of the columns, and the digits of numbers.
func parseRow(line []byte) (names []string, columns map[string]any, err error) {
	d := json.NewDecoder(bytes.NewReader(line))
	d.UseNumber()
	if _, err := d.Token(); err != nil {
		return nil, nil, err
	}
	columns = map[string]any{}
	for d.More() {
		key, err := d.Token()
		var value any
		if err := errors.Join(err, d.Decode(&value)); err != nil {
			return nil, nil, err
		}
		names, columns[fmt.Sprint(key)] = append(names, fmt.Sprint(key)), value
	}
	if names == nil {
		return nil, nil, errors.New("the result has no columns")
	}
	return names, columns, nil
}

// lastResult passes over the column that --on-error null adds.
func lastResult(names []string) string {
	last := len(names) - 1
	if last > 0 && names[last] == names[last-1]+"_error" {
		last--
	}
	return names[last]
}

func missingField(t reflect.Type, object map[string]any) string {
	for _, f := range fieldsOf(t) {
		if _, ok := object[f.name]; !ok {
			return f.name
		}
	}
	return ""
}

func decode(dst reflect.Value, value any, options tagOptions) error {
	t := dst.Type()
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	switch kind := t.Kind(); {
	case value == nil && (kind == reflect.Pointer || t == nullType):
		return nil
	case value == nil:
		return fmt.Errorf("a null does not fit %s: use a pointer", t)
	case kind == reflect.Pointer:
		dst.Set(reflect.New(t.Elem()))
		return decode(dst.Elem(), value, options)
	case isObject && hasFields(t):
		return decodeStruct(dst, object)
	case isObject && kind == reflect.Map:
		for key, item := range object {
			list = append(list, []any{key, item})
		}
		return decodeMap(dst, list, options)
	case isList && kind == reflect.Map:
		return decodeMap(dst, list, options)
	case isList && (kind == reflect.Slice || kind == reflect.Array && t.Len() == len(list)):
		if kind == reflect.Slice && len(list) > 0 {
			dst.Set(reflect.MakeSlice(t, len(list), len(list)))
		}
		for i, item := range list {
			if err := decode(dst.Index(i), item, options); err != nil {
				return err
			}
		}
		return nil
	case !isObject && !isList && decodeScalar(dst, value, options):
		return nil
	}
	text, _ := json.Marshal(value)
	return fmt.Errorf("%s does not fit %s", text, t)
}

func decodeStruct(dst reflect.Value, object map[string]any) error {
	if name := missingField(dst.Type(), object); name != "" {
		return fmt.Errorf("there is no %s for %s", name, dst.Type())
	}
	for _, f := range fieldsOf(dst.Type()) {
		if err := decode(dst.FieldByIndex(f.index), object[f.name], f.options); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func decodeMap(dst reflect.Value, entries []any, options tagOptions) error {
	t := dst.Type()
	if slices.ContainsFunc(entries, func(entry any) bool { pair, _ := entry.([]any); return len(pair) != 2 }) {
		return fmt.Errorf("a list does not fit %s", t)
	}
	if len(entries) > 0 {
		dst.Set(reflect.MakeMap(t))
	}
	for _, entry := range entries {
		pair, key, item := entry.([]any), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := errors.Join(decode(key, pair[0], options.ofKey()), decode(item, pair[1], options)); err != nil {
			return err
		}
		dst.SetMapIndex(key, item)
	}
	return nil
}
