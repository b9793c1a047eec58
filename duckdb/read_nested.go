//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
)

func (c *column) readChild(vector C.duckdb_vector, name string, declared abi.Field, chosen rows) arrow.Field {
	field, data, err := read(vector, name, declared, chosen)
	if c.children = append(c.children, data); c.err == nil {
		c.err = err
	}
	return field
}

func (c *column) readStruct() {
	fields := make([]arrow.Field, C.duckdb_struct_type_child_count(c.sqlType))
	for i := range fields {
		name, declared := takeString(C.duckdb_struct_type_child_name(c.sqlType, C.idx_t(i))), abi.Field{}
		if at := slices.IndexFunc(c.declared.Children, func(f abi.Field) bool { return f.Name == name }); at >= 0 {
			declared = c.declared.Children[at]
		}
		fields[i] = c.readChild(C.duckdb_struct_vector_get_child(c.vector, C.idx_t(i)), name, declared, c.rows)
	}
	if c.err == nil {
		c.set(arrow.StructOf(fields...))
	}
}

// declaredItem gives a map's entries DuckDB's names.
func (c *column) declaredItem() (item abi.Field) {
	if len(c.declared.Children) > 0 {
		item = c.declared.Children[0]
	}
	if c.declared.Format == "+m" {
		item.Children = slices.Clone(item.Children)
		item.Children[0].Name, item.Children[1].Name = "key", "value"
	}
	return item
}

func (c *column) readArray(size int) {
	items := rows{count: size * c.rows.count}
	for _, pick := range c.rows.picks {
		for i := range size {
			if items.picks = append(items.picks, pick*size+i); pick == null {
				items.picks[len(items.picks)-1] = null
			}
		}
	}
	if item := c.readChild(C.duckdb_array_vector_get_child(c.vector), "item", c.declaredItem(), items); c.err == nil {
		c.set(arrow.FixedSizeListOfField(int32(size), item))
	}
}

// readList copies the items, unless the lists follow one another. In DuckDB they may lie anywhere, and overlap.
func (c *column) readList(isMap bool) {
	lists, offsets := borrowed[listEntry](c), make([]int32, c.rows.count+1)
	var items rows
	inPlace := c.rows.picks == nil
	for i, list := range lists {
		inPlace = inPlace && (list.length == 0 || list.start == uint64(items.count))
		if items.count += int(list.length); items.count > math.MaxInt32 {
			c.fail(tooLarge)
			return
		}
		offsets[i+1] = int32(items.count)
	}
	if !inPlace {
		items.picks = make([]int, 0, items.count)
		for _, list := range lists {
			for i := range list.length {
				items.picks = append(items.picks, int(list.start+i))
			}
		}
	}
	item := c.readChild(C.duckdb_list_vector_get_child(c.vector), "item", c.declaredItem(), items)
	switch {
	case c.err != nil:
	case isMap:
		key, value := item.Type.(*arrow.StructType).Field(0), item.Type.(*arrow.StructType).Field(1)
		if key.Nullable = false; key.Type.ID() == arrow.NULL {
			c.fail("a function cannot take a map whose keys have no type, so cast it")
		}
		t, entries := arrow.MapOfFields(key, value), c.children[0]
		c.children[0] = array.NewData(t.Elem(), entries.Len(), entries.Buffers(), entries.Children(), 0, 0)
		c.set(t, bufferOf(offsets))
	default:
		c.set(arrow.ListOfField(item), bufferOf(offsets))
	}
}
