package chunk

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// Gather copies spans of the sources' rows into a new, ungrouped chunk.
func Gather(mem memory.Allocator, sources []*Chunk, spans []arrays.Span) (*Chunk, error) {
	out := &Chunk{Columns: make([]arrow.ArrayData, len(sources[0].Columns))}
	for _, span := range spans {
		out.Rows += int(span.Len)
	}
	for i, first := range sources[0].Columns {
		if first == nil {
			continue
		}
		var err error
		if out.Columns[i], err = arrays.Gather(mem, first.DataType(), Across(sources, i), spans); err != nil {
			out.Release()
			return nil, err
		}
	}
	return out, nil
}

// GatherKeys copies the Keys of some of c's groups.
func (c *Chunk) GatherKeys(mem memory.Allocator, groups []arrays.Span) ([]arrow.ArrayData, error) {
	keys, err := Gather(mem, []*Chunk{{Columns: c.Keys}}, groups)
	if err != nil {
		return nil, err
	}
	return keys.Columns, nil
}

// Concat copies all rows of the pieces into a new, ungrouped chunk, which pins none of their memory.
func Concat(mem memory.Allocator, pieces []*Chunk) (*Chunk, error) {
	var spans []arrays.Span
	for i, piece := range pieces {
		spans = arrays.AppendSpan(spans, int32(i), 0, piece.Rows)
	}
	out, err := Gather(mem, pieces, spans)
	if err == nil {
		out.FirstRow = pieces[0].FirstRow
	}
	return out, err
}

// Borrowed is how many chunks a stage may hold as they came. It copies the rest, because a slice
// pins its whole input batch, unused columns too, and no budget sees that.
const Borrowed = 2

// Unpin replaces c's columns with copies.
func (c *Chunk) Unpin(mem memory.Allocator) error {
	copied, err := Concat(mem, []*Chunk{c})
	if err == nil {
		c.Columns, copied.Columns = copied.Columns, c.Columns
		copied.Release()
	}
	return err
}

// Take copies single rows of the sources, one for each pick, and yields them within the limits.
func Take(mem memory.Allocator, sources []*Chunk, picks []arrays.Span, limits Limits, yield Yield) error {
	if len(picks) == 0 {
		return nil
	}
	fixed := 1
	var variable []int
	for i, column := range sources[0].Columns {
		if column == nil {
			continue
		}
		if width := types.Width(column.DataType()); width > 0 {
			fixed += width
		} else {
			variable = append(variable, i)
		}
	}
	for len(picks) > 0 {
		n := min(len(picks), limits.Rows, max(limits.Bytes/fixed, 1))
		for i, size := 0, 0; i < n && variable != nil; i++ {
			size += fixed
			for _, column := range variable {
				size += arrays.Size(sources[picks[i].Source].Columns[column], picks[i].Start, 1, limits.Bytes)
			}
			if size > limits.Bytes {
				n = max(i, 1)
			}
		}
		out, err := Gather(mem, sources, picks[:n])
		if errors.Is(err, arrays.ErrOverflow) && n > 1 {
			limits.Rows = n / 2
			continue
		}
		if err == nil {
			err = yield(out)
		}
		if err != nil {
			return err
		}
		picks = picks[n:]
	}
	return nil
}

// Size is about the bytes of c's columns once decoded, or some number above limit.
func (c *Chunk) Size(limit int) int { return arrays.SizeAll(c.Columns, 0, c.Rows, limit) }

// held is about the bytes that c keeps alive, or some number above limit. A dictionary counts as it is stored.
func (c *Chunk) held(limit int) (size int) {
	for _, column := range c.Columns {
		if column != nil && column.DataType().ID() == arrow.DICTIONARY {
			size += 4*c.Rows + largestPinned([]arrow.ArrayData{column.Dictionary()})
		} else if column != nil {
			size += arrays.Size(column, 0, c.Rows, limit)
		}
	}
	return max(size, largestPinned(c.Columns))
}

// largestPinned is the size of the largest allocation that the columns keep alive. An IPC reader's
// columns are slices of one, which holds the unused columns too.
func largestPinned(columns []arrow.ArrayData) (size int) {
	for _, column := range columns {
		if column == nil {
			continue
		}
		for _, buffer := range column.Buffers() {
			for ; buffer != nil; buffer = buffer.Parent() {
				size = max(size, buffer.Len())
			}
		}
		size = max(size, largestPinned(column.Children()))
	}
	return size
}
