package arrays

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// ErrOverflow says that the rows do not fit one array of their type, though fewer might.
var ErrOverflow error = fault.Errorf(fault.ErrInput, "the values of one batch overflow their type's offsets or indices")

// Gather copies spans of rows into a new array. The sources share one type, and to is that type or
// its plain form. The copy holds nothing behind its nulls.
func Gather(mem memory.Allocator, to arrow.DataType, sources []arrow.ArrayData, spans []Span) (_ arrow.ArrayData, err error) {
	defer Recover(&err)
	layout := Storage(to)
	if len(sources) > 0 && Storage(sources[0].DataType()).ID() != layout.ID() {
		if values, spans, ok := decode(sources, spans); ok {
			return Gather(mem, to, values, spans)
		}
	}
	rows := total(spans)
	p := Parts{Mem: mem}
	defer p.Release()
	switch t := layout.(type) {
	case *arrow.NullType:
		p.Skip()
		p.Nulls = rows
	case *arrow.DictionaryType:
		return gatherDictionary(mem, to, t, sources, splitNulls(sources, spans))
	case *arrow.RunEndEncodedType:
		err = p.gatherRunEnds(t, sources, spans)
	case arrow.UnionType:
		err = p.gatherUnion(t, sources, spans, rows)
	default:
		if len(spans) > 1 && !slices.ContainsFunc(sources, func(source arrow.ArrayData) bool { return source.NullN() != source.Len() }) {
			spans = AppendSpan(nil, Null, 0, rows)
		}
		spans = splitNulls(sources, spans)
		p.addValidity(spans, rows)
		err = p.gatherValues(t, sources, spans, rows)
	}
	if err != nil {
		return nil, err
	}
	return p.Finish(to, rows), nil
}

func (p *Parts) gatherValues(t arrow.DataType, sources []arrow.ArrayData, spans []Span, rows int) error {
	switch t := t.(type) {
	case *arrow.BooleanType:
		p.gatherBits(sources, spans, rows)
	case arrow.BinaryViewDataType:
		return p.gatherViews(sources, spans, rows)
	case arrow.BinaryDataType:
		return p.gatherBinary(t, sources, spans, rows)
	case *arrow.StructType:
		return p.gatherAligned(t.Fields(), 1, sources, spans)
	case *arrow.FixedSizeListType:
		return p.gatherAligned(t.Fields(), int(t.Len()), sources, spans)
	case arrow.ListLikeType:
		return p.gatherLists(t, sources, spans, rows)
	default:
		p.gatherFixed(types.Width(t), sources, spans, rows)
	}
	return nil
}

// Concat copies whole arrays of the type t into one.
func Concat(mem memory.Allocator, t arrow.DataType, pieces []arrow.ArrayData) (arrow.ArrayData, error) {
	var spans []Span
	for i, piece := range pieces {
		spans = AppendSpan(spans, int32(i), 0, piece.Len())
	}
	return Gather(mem, t, pieces, spans)
}

// Copy copies data as the type to, which is its own type or its plain form.
func Copy(mem memory.Allocator, to arrow.DataType, data arrow.ArrayData) (arrow.ArrayData, error) {
	return Gather(mem, to, []arrow.ArrayData{data}, AppendSpan(nil, 0, 0, data.Len()))
}

// Repeat gives n copies of data's first row.
func Repeat(mem memory.Allocator, data arrow.ArrayData, n int) (arrow.ArrayData, error) {
	spans := make([]Span, n)
	for i := range spans {
		spans[i].Len = 1
	}
	return Gather(mem, data.DataType(), []arrow.ArrayData{data}, spans)
}
