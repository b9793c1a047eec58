package udftest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// maxDepth stops at a type that contains itself.
const maxDepth = 32

// column is the values of a field. An invalid one is null.
type column struct {
	field
	values []reflect.Value
	depth  int
}

// encodeRows turns a slice into an Arrow stream.
func encodeRows(slice any) ([]byte, error) {
	v := reflect.ValueOf(slice)
	rows := column{field: field{name: "value", typ: v.Type().Elem()}}
	for _, row := range v.Seq2() {
		rows.values = append(rows.values, row)
	}
	columns := []column{rows}
	if hasFields(rows.typ) {
		columns = rows.fields()
	}
	var b batch
	fields, err := b.addColumns(columns...)
	if err != nil {
		return nil, fmt.Errorf("rows of type %s: %w", rows.typ, err)
	}
	return b.stream(fields, v.Len()), nil
}

func (c column) child(f field) column { return column{field: f, depth: c.depth + 1} }

// fields splits a column of structs.
func (c column) fields() (columns []column) {
	for _, f := range fieldsOf(c.typ) {
		child := c.child(f)
		for _, v := range c.values {
			if v.IsValid() {
				v = v.FieldByIndex(f.index)
			}
			child.values = append(child.values, v)
		}
		columns = append(columns, child)
	}
	return columns
}

// addColumns appends arrays to the batch, and returns their Arrow fields.
func (b *batch) addColumns(columns ...column) (fields []table, err error) {
	for _, c := range columns {
		if c.typ.Kind() == reflect.Pointer {
			c.typ = c.typ.Elem()
			for i, v := range c.values {
				c.values[i] = reflect.Indirect(v)
			}
		}
		if c.depth > maxDepth {
			return nil, fmt.Errorf("%s nests too deeply", c.typ)
		}
		f, err := b.addColumn(c)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func arrowField(name string, kind int, details table, children []table) table {
	const nullable = 1
	return table{name, nullable, kind, details, nil, children} // a nil table is an empty one
}

func (b *batch) addColumn(c column) (table, error) {
	if c.typ == nullType {
		b.nodes = append(b.nodes, [2]int{len(c.values), len(c.values)})
		return arrowField(c.name, arrowNull, nil, nil), nil
	}
	b.addValidity(c.values)
	switch kind := c.typ.Kind(); {
	case hasFields(c.typ):
		children, err := b.addColumns(c.fields()...)
		return arrowField(c.name, arrowStruct, nil, children), err
	case kind == reflect.Bool:
		bits, _ := bitmap(c.values, func(v reflect.Value) bool { return v.IsValid() && v.Bool() })
		b.addBuffer(bits)
		return arrowField(c.name, arrowBool, nil, nil), nil
	case kind == reflect.String:
		b.addBytes(c.values, func(v reflect.Value) []byte { return []byte(v.String()) })
		return arrowField(c.name, arrowString, nil, nil), nil
	case kind == reflect.Slice && isBytes(c.typ):
		b.addBytes(c.values, reflect.Value.Bytes)
		return arrowField(c.name, arrowBinary, nil, nil), nil
	case kind == reflect.Slice, kind == reflect.Array && !isBytes(c.typ): // the host casts to a fixed size
		return b.addList(c)
	case kind == reflect.Map:
		return b.addMap(c)
	}
	return b.addFixed(c)
}

func bitmap(values []reflect.Value, isSet func(reflect.Value) bool) (bits []byte, unset int) {
	bits = make([]byte, (len(values)+7)/8)
	for i, v := range values {
		if isSet(v) {
			bits[i/8] |= 1 << (i % 8)
		} else {
			unset++
		}
	}
	return bits, unset
}

// addValidity starts an array.
func (b *batch) addValidity(values []reflect.Value) {
	bits, nulls := bitmap(values, reflect.Value.IsValid)
	b.nodes = append(b.nodes, [2]int{len(values), nulls})
	b.addBuffer(bits)
}

// addOffsets calls collect on each value that is not null.
func (b *batch) addOffsets(values []reflect.Value, collect func(reflect.Value)) {
	offsets, end := make([]byte, 4), 0
	for _, v := range values {
		if v.IsValid() {
			collect(v)
			end += v.Len()
		}
		offsets = le.AppendUint32(offsets, uint32(end))
	}
	b.addBuffer(offsets)
}

func (b *batch) addBytes(values []reflect.Value, bytes func(reflect.Value) []byte) {
	var data []byte
	b.addOffsets(values, func(v reflect.Value) { data = append(data, bytes(v)...) })
	b.addBuffer(data)
}

func (b *batch) addList(c column) (table, error) {
	items := c.child(field{name: "item", typ: c.typ.Elem(), options: c.options})
	b.addOffsets(c.values, func(list reflect.Value) {
		for _, item := range list.Seq2() {
			items.values = append(items.values, item)
		}
	})
	children, err := b.addColumns(items)
	return arrowField(c.name, arrowList, nil, children), err
}

func (b *batch) addMap(c column) (table, error) {
	keys := c.child(field{name: "key", typ: c.typ.Key(), options: c.options.ofKey()})
	items := c.child(field{name: "value", typ: c.typ.Elem(), options: c.options})
	b.addOffsets(c.values, func(m reflect.Value) {
		var entries [][2]reflect.Value
		for key, item := range m.Seq2() {
			entries = append(entries, [2]reflect.Value{key, item})
		}
		// Any order does, if it is the same on every run.
		slices.SortFunc(entries, func(x, y [2]reflect.Value) int { return cmp.Compare(fmt.Sprint(x[0]), fmt.Sprint(y[0])) })
		for _, entry := range entries {
			keys.values, items.values = append(keys.values, entry[0]), append(items.values, entry[1])
		}
	})
	b.addValidity(keys.values)
	children, err := b.addColumns(keys, items)
	if err != nil {
		return nil, err
	}
	entries := arrowField("entries", arrowStruct, nil, children)
	entries[1], children[0][1] = 0, 0 // neither may be nullable
	return arrowField(c.name, arrowMap, table{}, []table{entries}), nil
}
