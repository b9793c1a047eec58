package chunk

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

// Yield takes a chunk, and owns it even when it fails.
type Yield func(*Chunk) error

// Stream gives its chunks to yield, in order, until they end or either side fails.
type Stream func(ctx context.Context, yield Yield) error

// Of is a stream of the given chunks, which it takes when it is run.
func Of(chunks ...*Chunk) Stream {
	return func(_ context.Context, yield Yield) error { return YieldAll(chunks, yield) }
}

// YieldAll takes the chunks, and yields them until that fails.
func YieldAll(chunks []*Chunk, yield Yield) error {
	for i, c := range chunks {
		if err := yield(c); err != nil {
			ReleaseAll(chunks[i+1:])
			return err
		}
	}
	return nil
}

// Each runs step on every chunk. The chunk is released after step, which yields slices of it or
// chunks of its own. It stops when the context ends.
func (s Stream) Each(step func(c *Chunk, yield Yield) error) Stream {
	return func(ctx context.Context, yield Yield) error {
		return s(ctx, func(c *Chunk) error {
			defer c.Release()
			if err := ctx.Err(); err != nil {
				return err
			}
			return step(c, yield)
		})
	}
}

// Edit changes every chunk in place.
func (s Stream) Edit(edit func(*Chunk) error) Stream {
	return func(ctx context.Context, yield Yield) error {
		return s(ctx, func(c *Chunk) error {
			if err := edit(c); err != nil {
				c.Release()
				return err
			}
			return yield(c)
		})
	}
}

// Keep drops all columns but those in the given slots, where they stay.
func (s Stream) Keep(slots ...[]int) Stream {
	var kept []bool
	for _, slot := range slices.Concat(slots...) {
		kept = append(kept, make([]bool, max(slot+1-len(kept), 0))...)
		kept[slot] = true
	}
	return s.Edit(func(c *Chunk) error {
		for i, column := range c.Columns {
			if column != nil && (i >= len(kept) || !kept[i]) {
				column.Release()
				c.Columns[i] = nil
			}
		}
		return nil
	})
}

// Following makes the ordinals of one more stream of groups go on from next, which it moves along.
func Following(next *uint64, yield Yield) Yield {
	first := *next
	return func(groups *Chunk) error {
		groups.FirstGroup += first
		*next = groups.EndGroup()
		return yield(groups)
	}
}

// Results makes a row of each group that ends: its first so many Keys, and then its Results.
func (s Stream) Results(keys int) Stream {
	return s.Each(func(c *Chunk, yield Yield) error {
		if c.Finished() == 0 {
			return nil
		}
		rows := Chunk{Columns: slices.Concat(c.Keys[:keys], c.Results)}
		return yield(rows.Slice(0, c.Finished()))
	})
}

// Join runs an ungrouped stream, and returns all its rows as one chunk. With no chunks that is nil.
func (s Stream) Join(ctx context.Context, mem memory.Allocator) (*Chunk, error) {
	var pieces []*Chunk
	defer func() { ReleaseAll(pieces) }()
	err := s(ctx, func(c *Chunk) error {
		pieces = append(pieces, c)
		return nil
	})
	switch {
	case err != nil || len(pieces) == 0:
		return nil, err
	case len(pieces) == 1:
		return pieces[0].Slice(0, pieces[0].Rows), nil
	}
	return Concat(mem, pieces)
}

// Limits bound the size of a chunk. A single row may pass Bytes.
type Limits struct{ Rows, Bytes int }

// Limit cuts an ungrouped stream's chunks to size, and drops the empty ones. The entries of dictionaries
// in the unmeasured slots do not count. It stops when the context ends.
func (s Stream) Limit(limits Limits, unmeasured ...int) Stream {
	return func(ctx context.Context, yield Yield) error {
		return s(ctx, func(c *Chunk) error {
			measured, err := measure(c.Columns, unmeasured), ctx.Err()
			n := arrays.Fit(measured, 0, min(c.Rows, limits.Rows), limits.Bytes)
			if n == c.Rows && n > 0 && err == nil {
				c.trim()
				return yield(c)
			}
			defer c.Release()
			for start := 0; start < c.Rows && err == nil; {
				err = yield(c.Slice(start, start+n))
				start += n
				n = arrays.Fit(measured, start, min(c.Rows-start, limits.Rows), limits.Bytes)
			}
			return err
		})
	}
}

// measure borrows the columns, with nil for each dictionary in the unmeasured slots.
func measure(columns []arrow.ArrayData, unmeasured []int) []arrow.ArrayData {
	if len(unmeasured) > 0 {
		columns = slices.Clone(columns)
	}
	for _, slot := range unmeasured {
		if column := columns[slot]; column != nil && column.DataType().ID() == arrow.DICTIONARY {
			columns[slot] = nil
		}
	}
	return columns
}

// LimitGroups cuts the chunks of a stream of groups to size. They have no Results, and are not frames.
func (s Stream) LimitGroups(limits Limits) Stream {
	return func(ctx context.Context, yield Yield) error {
		return s(ctx, func(c *Chunk) error {
			for from, done := 0, 0; ; {
				end := done + min(c.Rows-done, limits.Rows)
				if end > done {
					end = done + arrays.Fit(c.Columns, done, end-done, limits.Bytes)
				}
				if from == 0 && done == 0 && end == c.Rows && c.Groups() <= limits.Rows {
					return yield(c)
				}
				to := from + 1
				for to < min(c.Groups(), from+limits.Rows) && int(c.Ends[to]) <= end {
					to++
				}
				end = min(end, int(c.Ends[to-1]))
				out := c.part(from, to, done, end)
				if from, done = to, end; end < int(c.Ends[to-1]) {
					from--
				}
				if err := yield(out); err != nil || from == c.Groups() {
					c.Release()
					return err
				}
			}
		})
	}
}
