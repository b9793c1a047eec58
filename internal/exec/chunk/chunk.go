// Package chunk defines the batches that flow through a plan, and the streams and queues that carry them.
package chunk

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

// Chunk is some rows, and on a grouped stream their groups. It has one owner, who releases it or
// hands it on.
type Chunk struct {
	// Columns may hold nil for a column that nothing needs. A slot is an index into them.
	Columns []arrow.ArrayData
	Rows    int
	// FirstRow is the number of the first row in its input, from 0. Grouping makes it meaningless.
	FirstRow int64

	// Group i has the ordinal FirstGroup+i, and rows Starts[i] up to Ends[i]. The slices are
	// shared, and never changed.
	FirstGroup   uint64
	Starts, Ends []uint32
	// Frames says that groups may overlap. Otherwise each starts where the one before ends.
	Frames bool
	// Open says that the next chunk starts with the rest of the last group, which may be no rows.
	Open bool
	// Keys have a row for each group, and Results one for each group that ends here.
	Keys, Results []arrow.ArrayData

	// ExtraBatches is the work beyond one batch that the chunk stands for, as when a group is joined
	// from many. Oversize is the memory beyond one batch's that its results pin, in batches, as a guest
	// may emit any amount at once. A slice has neither.
	ExtraBatches, Oversize int
	// Partial marks a piece of a batch that is not its last. Tasks are not cut after one, as the
	// pieces may depend on how long a guest took.
	Partial bool
}

// Batches is how many allowances of time and output a guest gets with c.
func (c *Chunk) Batches() int { return 1 + c.ExtraBatches }

// Places is the room that c takes in a queue, and so in a task, which must fit in one.
func (c *Chunk) Places() int { return 1 + max(c.ExtraBatches, c.Oversize) }

// Groups is the number of groups.
func (c *Chunk) Groups() int { return len(c.Ends) }

// Finished is the number of groups that end in c.
func (c *Chunk) Finished() int {
	if c.Open {
		return len(c.Ends) - 1
	}
	return len(c.Ends)
}

// EndGroup is the ordinal after the last group's.
func (c *Chunk) EndGroup() uint64 { return c.FirstGroup + uint64(len(c.Ends)) }

// Release releases the arrays. A nil chunk is fine.
func (c *Chunk) Release() {
	if c != nil {
		arrays.Release(c.Columns...)
		arrays.Release(c.Keys...)
		arrays.Release(c.Results...)
		c.Columns, c.Keys, c.Results = nil, nil, nil
	}
}

// ReleaseAll releases each chunk.
func ReleaseAll(chunks []*Chunk) {
	for _, c := range chunks {
		c.Release()
	}
}

// Slice returns some rows as a new, ungrouped chunk that shares c's memory.
func (c *Chunk) Slice(start, end int) *Chunk {
	return &Chunk{Columns: arrays.SliceAll(c.Columns, start, end), Rows: end - start, FirstRow: c.FirstRow + int64(start)}
}

// trim makes c what Slice would give of all its rows.
func (c *Chunk) trim() {
	for i, column := range c.Columns {
		if column != nil && column.Len() != c.Rows {
			c.Columns[i] = arrays.Slice(column, 0, c.Rows)
			column.Release()
		}
	}
	arrays.Release(c.Keys...)
	arrays.Release(c.Results...)
	*c = Chunk{Columns: c.Columns, Rows: c.Rows, FirstRow: c.FirstRow}
}

// Only returns a new, ungrouped chunk that shares the columns in the given slots, and has nil for the rest.
func (c *Chunk) Only(slots []int) *Chunk {
	out := &Chunk{Columns: make([]arrow.ArrayData, len(c.Columns)), Rows: c.Rows, FirstRow: c.FirstRow}
	for _, i := range slots {
		if out.Columns[i] == nil {
			out.Columns[i] = arrays.Slice(c.Columns[i], 0, c.Rows)
		}
	}
	return out
}

// SliceGroups returns groups from up to to, at least one, as a new chunk that shares c's memory.
func (c *Chunk) SliceGroups(from, to int) *Chunk {
	first, end := c.Starts[from], c.Ends[to-1]
	if c.Frames {
		first, end = 0, uint32(c.Rows)
	}
	out := c.Slice(int(first), int(end))
	out.Starts, out.Ends, out.Frames = c.Starts[from:to], c.Ends[from:to], c.Frames
	if first > 0 {
		bounds := make([]uint32, to-from+1)
		for i, end := range out.Ends {
			bounds[i+1] = end - first
		}
		out.SetBounds(bounds)
	}
	out.FirstGroup = c.FirstGroup + uint64(from)
	out.Open = c.Open && to == c.Groups()
	out.Keys = arrays.SliceAll(c.Keys, from, to)
	out.Results = arrays.SliceAll(c.Results, from, from+out.Finished())
	return out
}

// SplitGroup returns two new chunks that share c's memory. The first ends after so many rows of
// group i, which must have more. c must not be of frames.
func (c *Chunk) SplitGroup(i, rows int) (head, tail *Chunk) {
	left, right := *c, *c
	at := c.Starts[i] + uint32(rows)
	left.Starts, left.Ends, left.Open = c.Starts[:i+1], append(c.Ends[:i:i], at), true
	right.Starts = slices.Clone(c.Starts)
	right.Starts[i] = at
	return left.SliceGroups(0, i+1), right.SliceGroups(i, c.Groups())
}

// part returns rows start up to end, which lie in groups from up to to, as a new chunk without Results.
func (c *Chunk) part(from, to, start, end int) *Chunk {
	out, bounds := c.Slice(start, end), make([]uint32, 1, to-from+1)
	for _, last := range c.Ends[from:to] {
		bounds = append(bounds, min(last, uint32(end))-uint32(start))
	}
	out.SetBounds(bounds)
	out.FirstGroup, out.Keys = c.FirstGroup+uint64(from), arrays.SliceAll(c.Keys, from, to)
	out.Open = end < int(c.Ends[to-1]) || c.Open && to == c.Groups()
	return out
}

// SetBounds gives c groups that follow one another: group i is rows bounds[i] up to bounds[i+1].
func (c *Chunk) SetBounds(bounds []uint32) { c.Starts, c.Ends = bounds[:len(bounds)-1], bounds[1:] }

// Pick returns the columns in the given slots. They stay c's.
func (c *Chunk) Pick(slots []int) []arrow.ArrayData {
	picked := make([]arrow.ArrayData, len(slots))
	for i, slot := range slots {
		picked[i] = c.Columns[slot]
	}
	return picked
}

// Across borrows the column that each chunk has in a slot.
func Across(chunks []*Chunk, slot int) []arrow.ArrayData {
	columns := make([]arrow.ArrayData, len(chunks))
	for i, c := range chunks {
		columns[i] = c.Columns[slot]
	}
	return columns
}
