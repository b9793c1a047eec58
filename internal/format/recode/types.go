package recode

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// Contains reports whether a type is, or holds, one of those kinds.
func Contains(t arrow.DataType, ids ...arrow.Type) bool {
	if slices.Contains(ids, t.ID()) {
		return true
	}
	switch t := t.(type) {
	case arrow.ExtensionType:
		return Contains(t.StorageType(), ids...)
	case *arrow.DictionaryType:
		return Contains(t.ValueType, ids...)
	}
	return slices.ContainsFunc(types.Children(t), func(f arrow.Field) bool { return Contains(f.Type, ids...) })
}

// ValueType looks through extensions, dictionaries and run ends, at the top of a type only.
func ValueType(t arrow.DataType) arrow.DataType {
	switch t := arrays.Storage(t).(type) {
	case *arrow.DictionaryType:
		return ValueType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return ValueType(t.Encoded())
	default:
		return t
	}
}
