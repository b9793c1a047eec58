// Package render writes rows as CSV, JSON Lines or a table, and makes untrusted text safe to show.
// Each encoder borrows batches in Write, and ends with Finish. docs/reference/file-formats.md has the spellings.
package render

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// uuids is an array that resolve has found to hold UUIDs.
type uuids struct{ *array.FixedSizeBinary }

// truths has false and true, for a bool8 to resolve to.
var truths = array.NewBoolean(2, memory.NewBufferBytes([]byte{0b10}), nil, 0)

// extensions names the extension of each of a batch's columns.
func extensions(batch arrow.RecordBatch) []string {
	names := make([]string, batch.NumCols())
	for i := range names {
		names[i] = types.ExtensionName(batch.Schema().Field(i))
	}
	return names
}

// resolve follows encodings, extensions and unions to the array and row that hold a value. extension is
// that of the array's field. The array is nil for a null.
func resolve(a arrow.Array, extension string, row int) (arrow.Array, int) {
	for {
		switch v := a.(type) {
		case *array.Null:
			return nil, 0
		case *array.Dictionary:
			if v.IsNull(row) {
				return nil, 0
			}
			a, row = v.Dictionary(), v.GetValueIndex(row)
		case *array.RunEndEncoded:
			a, row = v.Values(), v.GetPhysicalIndex(row)
		case *array.SparseUnion:
			a, extension = v.Field(v.ChildID(row)), memberExtension(v, row)
		case *array.DenseUnion:
			a, extension, row = v.Field(v.ChildID(row)), memberExtension(v, row), int(v.ValueOffset(row))
		case array.ExtensionArray:
			a, extension = v.Storage(), v.ExtensionType().ExtensionName()
		default:
			if a.IsNull(row) {
				return nil, 0
			}
			switch types.Means(extension, a.DataType()) {
			case types.UUID:
				return uuids{a.(*array.FixedSizeBinary)}, row
			case types.Bool8:
				return truths, int(min(uint8(a.(*array.Int8).Value(row)), 1))
			}
			return a, row
		}
	}
}

func memberExtension(u array.Union, row int) string {
	return types.ExtensionName(u.UnionType().Fields()[u.ChildID(row)])
}

// appendText spells a resolved value exactly.
func appendText(out []byte, a arrow.Array, row int) []byte {
	switch v := a.(type) {
	case *array.String:
		return append(out, v.Value(row)...)
	case *array.Int64:
		return strconv.AppendInt(out, v.Value(row), 10)
	case *array.Duration:
		return fmt.Appendf(out, "%d%s", v.Value(row), v.DataType().(*arrow.DurationType).Unit)
	case *array.MonthInterval:
		return fmt.Appendf(out, "%dmo", v.Value(row))
	case *array.DayTimeInterval:
		return fmt.Appendf(out, "%dd %dms", v.Value(row).Days, v.Value(row).Milliseconds)
	case *array.MonthDayNanoInterval:
		return fmt.Appendf(out, "%dmo %dd %dns", v.Value(row).Months, v.Value(row).Days, v.Value(row).Nanoseconds)
	case uuids:
		return cast.AppendUUID(out, v.Value(row))
	case interface{ Value(int) []byte }:
		return hex.AppendEncode(append(out, "0x"...), v.Value(row))
	case *array.Struct, array.ListLike:
		return appendJSON(out, a, "", row)
	}
	if spelled, ok := cast.Spell(out, a, row); ok {
		return spelled
	}
	return append(out, a.ValueStr(row)...) // booleans, the other integers and the other strings
}

func isNumber(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || arrow.IsDecimal(t.ID())
}
