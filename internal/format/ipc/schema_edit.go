package ipc

import (
	"bytes"

	"github.com/wasmudf/wasmudf/internal/column/types"
)

// This file edits a framed schema message in place, for the types that arrow-go lacks.

// The value of the Type union for an integer, and the position of its width in that table.
const intType, intWidth = 2, 0

// ReplaceUnknownTypes stands in for the types that arrow-go would refuse a whole schema for. A 128-bit integer
// becomes one of 64 bits. A type from a later version becomes the null type, which it reports.
func ReplaceUnknownTypes(framed []byte) (hasLater bool, _ error) {
	err := eachField(framed, func(field flatTable, kind byte) {
		switch {
		case kind > largeListViewType:
			hasLater = field.MutateByteSlot(vtableOffset(fieldTypeType), nullType)
		case kind == intType:
			if t := field.child(fieldType); t.GetInt32Slot(vtableOffset(intWidth), 0) == 128 {
				t.MutateInt32Slot(vtableOffset(intWidth), 64)
			}
		}
	})
	return hasLater, err
}

// WidenIntegers gives 128 bits to each integer field whose metadata has the key.
func WidenIntegers(framed []byte, key string) error {
	return eachField(framed, func(field flatTable, kind byte) {
		field.each(fieldMetadata, func(pair flatTable) {
			if kind == intType && string(pair.items(pairKey, 1)) == key {
				t := field.child(fieldType)
				t.MutateInt32Slot(vtableOffset(intWidth), 128)
			}
		})
	})
}

// eachField visits the fields at all depths, with their values of the Type union. It skips what lies deeper
// than the limit, which CheckSchema refuses.
func eachField(framed []byte, visit func(field flatTable, kind byte)) error {
	_, prefixSize, err := metadataLength(bytes.NewReader(framed))
	if err != nil {
		return errMetadata
	}
	var walk func(parent flatTable, list, depth int)
	walk = func(parent flatTable, list, depth int) {
		parent.each(list, func(field flatTable) {
			if visit(field, field.GetByteSlot(vtableOffset(fieldTypeType), 0)); depth <= types.MaxDepth {
				walk(field, fieldChildren, depth+1)
			}
		})
	}
	return visitTable(framed[prefixSize:], func(root flatTable) { walk(root.child(messageHeader), schemaFields, 0) })
}
