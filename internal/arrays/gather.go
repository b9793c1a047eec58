package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/types"
	"github.com/wasmudf/wasmudf/runtime"
)

// ErrOverflow says that the rows do not fit one array of their type, though fewer might.
var ErrOverflow error = &runtime.Error{Code: runtime.ErrInput, Message: "the values of one batch overflow their type's offsets or indices"}

// Gather copies runs of rows into a new array. The sources share one type, and to is that type or
// its plain form. The copy holds nothing behind its nulls.
func Gather(mem memory.Allocator, to arrow.DataType, sources []arrow.ArrayData, runs []Run) (arrow.ArrayData, error) {
	layout := Storage(to)
	if len(sources) > 0 && Storage(sources[0].DataType()).ID() != layout.ID() {
		if values, runs, ok := decode(sources, runs); ok {
			return Gather(mem, to, values, runs)
		}
	}
	rows := total(runs)
	p := Parts{Mem: mem}
	defer p.Release()
	var err error
	switch t := layout.(type) {
	case *arrow.NullType:
		p.Skip()
		p.Nulls = rows
	case *arrow.DictionaryType:
		return gatherDictionary(mem, to, t, sources, splitNulls(sources, runs))
	case *arrow.RunEndEncodedType:
		err = p.gatherRunEnds(t, sources, runs)
	case arrow.UnionType:
		err = p.gatherUnion(t, sources, runs, rows)
	default:
		runs = splitNulls(sources, runs)
		p.addValidity(runs, rows)
		err = p.gatherValues(t, sources, runs, rows)
	}
	if err != nil {
		return nil, err
	}
	return p.Finish(to, rows), nil
}

func (p *Parts) gatherValues(t arrow.DataType, sources []arrow.ArrayData, runs []Run, rows int) error {
	switch t := t.(type) {
	case *arrow.BooleanType:
		p.gatherBits(sources, runs, rows)
	case arrow.BinaryViewDataType:
		return p.gatherViews(sources, runs, rows)
	case arrow.BinaryDataType:
		return p.gatherBinary(t, sources, runs, rows)
	case *arrow.StructType:
		return p.gatherAligned(t.Fields(), 1, sources, runs)
	case *arrow.FixedSizeListType:
		return p.gatherAligned(t.Fields(), int(t.Len()), sources, runs)
	case arrow.ListLikeType:
		return p.gatherLists(t, sources, runs, rows)
	default:
		p.gatherFixed(types.Width(t), sources, runs, rows)
	}
	return nil
}

// Concat copies whole arrays of the type t into one.
func Concat(mem memory.Allocator, t arrow.DataType, pieces []arrow.ArrayData) (arrow.ArrayData, error) {
	var runs []Run
	for i, piece := range pieces {
		runs = AppendRun(runs, int32(i), 0, piece.Len())
	}
	return Gather(mem, t, pieces, runs)
}

// Copy copies data as the type to, which is its own type or its plain form.
func Copy(mem memory.Allocator, to arrow.DataType, data arrow.ArrayData) (arrow.ArrayData, error) {
	return Gather(mem, to, []arrow.ArrayData{data}, AppendRun(nil, 0, 0, data.Len()))
}

// Repeat gives n copies of data's first row.
func Repeat(mem memory.Allocator, data arrow.ArrayData, n int) (arrow.ArrayData, error) {
	runs := make([]Run, n)
	for i := range runs {
		runs[i].Len = 1
	}
	return Gather(mem, data.DataType(), []arrow.ArrayData{data}, runs)
}
