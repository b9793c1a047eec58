package regroup

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// Key says how rows form groups.
type Key struct {
	// By are the slots that are compared. With none, all rows are one group.
	By []int
	// Report are the slots whose first row in a group becomes its key.
	Report []int
	// Names are those of the key columns, and Input that of their input, for messages.
	Names []string
	Input string
	// Ascending makes a key that goes backwards an error.
	Ascending bool
}

// slots are all that the key needs, in order.
func (k Key) slots() []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.By, k.Report))))
}

// Cut starts a group wherever the key changes. It cannot know that a group has ended until it sees
// the next, so each chunk is open, and a last one without rows closes the stream. The chunks of in must
// have rows, which chunk.Stream.Limit ensures.
func Cut(in chunk.Stream, mem memory.Allocator, key Key) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		c := cutter{mem: mem, key: key}
		defer func() { c.closing.Release() }()
		err := in(ctx, func(rows *chunk.Chunk) error {
			unsorted, err := c.cut(rows)
			if err != nil || rows.Rows == 0 {
				rows.Release()
				return cmp.Or(err, unsorted)
			}
			// The rows before an unsorted one go on, as they would in smaller batches.
			return cmp.Or(yield(rows), unsorted)
		})
		if err != nil || c.closing == nil {
			return err
		}
		last := c.closing
		c.closing = nil
		return yield(last)
	}
}

type cutter struct {
	mem memory.Allocator
	key Key
	// closing is the chunk that would end the open group: its key and no rows.
	closing *chunk.Chunk
	// last is the open group's encoded key.
	last, spare []byte
	changes     []uint32
	firsts      []arrays.Span
}

// cut gives rows their groups. It ends them before a key that goes backwards, and reports that as unsorted.
func (c *cutter) cut(rows *chunk.Chunk) (unsorted, err error) {
	by := rows.Pick(c.key.By)
	encode := keyorder.NewEncoder(by, nil)
	c.changes = keyorder.Changes(append(c.changes[:0], 0), by, rows.Rows)
	bounds := make([]uint32, 0, len(c.changes)+2)
	if c.closing != nil {
		bounds = append(bounds, 0)
	}
	carried := len(bounds)
	// Locals spare the loop the collector's write barriers.
	last, spare := c.last, c.spare
	for i := 0; i < len(c.changes); i++ {
		row := c.changes[i]
		spare = encode(spare[:0], int(row))
		order := -1
		if len(bounds) > 0 {
			order = bytes.Compare(last, spare)
		}
		if order > 0 && c.key.Ascending {
			unsorted = c.backwards(by, rows, int(row))
			before := rows.Slice(0, int(row))
			rows.Release()
			*rows = *before
			break
		}
		if order != 0 {
			last, spare, bounds = spare, last, append(bounds, row)
		}
		if i == 0 {
			if n := keyorder.Rising(by, c.changes); n > 1 {
				bounds, i = append(bounds, c.changes[1:n]...), n-1
				last = encode(last[:0], int(c.changes[i]))
			}
		}
	}
	c.last, c.spare = last, spare
	c.firsts = firstRows(arrays.AppendSpan(c.firsts[:0], 1, 0, carried), bounds[carried:])
	rows.SetBounds(append(bounds, uint32(rows.Rows)))
	rows.Open = true
	if c.closing != nil {
		rows.FirstGroup = c.closing.FirstGroup
	}

	for i, column := range rows.Pick(c.key.Report) {
		sources := []arrow.ArrayData{column}
		if c.closing != nil {
			sources = append(sources, c.closing.Keys[i])
		}
		gathered, err := arrays.Gather(c.mem, column.DataType(), sources, c.firsts)
		if err != nil {
			return nil, err
		}
		rows.Keys = append(rows.Keys, gathered)
	}
	c.closing.Release()
	c.closing = rows.Slice(0, 0)
	c.closing.SetBounds([]uint32{0, 0})
	c.closing.FirstGroup = rows.EndGroup() - 1
	c.closing.Keys = arrays.SliceAll(rows.Keys, rows.Groups()-1, rows.Groups())
	return unsorted, nil
}

// firstRows appends spans of source 0 that cover the given rows, which ascend.
func firstRows(spans []arrays.Span, rows []uint32) []arrays.Span {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n] == rows[n-1]+1 {
			n++
		}
		spans, rows = append(spans, arrays.Span{Len: int32(n), Start: int(rows[0])}), rows[n:]
	}
	return spans
}

func (c *cutter) backwards(by []arrow.ArrayData, rows *chunk.Chunk, row int) error {
	return &fault.Error{
		Code: fault.ErrInput,
		Row:  rows.FirstRow + int64(row) + 1,
		Message: fmt.Sprintf("the %s is declared sorted, but the key %s is less than the one before it",
			c.key.Input, Describe(c.key.Names, by, row)),
	}
}

// Describe spells one row of key columns, as in `id=7, city="Oslo"`.
func Describe(names []string, columns []arrow.ArrayData, row int) string {
	const longest = 80
	parts := make([]string, len(names))
	for i, name := range names {
		column := array.MakeFromData(columns[i])
		switch {
		case arrays.IsNull(columns[i], row):
			parts[i] = name + "=null"
		case column.DataType().ID() == arrow.STRING:
			parts[i] = fmt.Sprintf("%s=%.*q", name, longest, column.ValueStr(row))
		default:
			parts[i] = fmt.Sprintf("%s=%.*s", name, longest, column.ValueStr(row))
		}
		column.Release()
	}
	return strings.Join(parts, ", ")
}
