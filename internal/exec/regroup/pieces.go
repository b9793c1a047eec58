package regroup

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// A block of Blocks has blockRows, or ends at the first blockStep with blockBytes in its carried slots.
const blockRows, blockBytes = 1 << 20, 8 << 20

// Blocks is Group for each block of a stream by itself, so a key may come once for each. A block has room for its
// rows whatever the budget, so that only many keys make it spill.
func Blocks(in chunk.Stream, space spill.Space, key Key, carried []int, limits chunk.Limits) chunk.Stream {
	space.Budget = max(space.Budget, 8*blockBytes)
	slots := slices.Compact(slices.Sorted(slices.Values(carried)))
	return func(ctx context.Context, yield chunk.Yield) error {
		fresh := func() *grouper { return newGrouper(ctx, space, key, carried, limits, true) }
		g, rows, bytes, next := fresh(), 0, 0, uint64(0)
		defer func() { g.close() }()
		complete := func() bool { return rows == blockRows || rows%blockStep == 0 && bytes >= blockBytes }
		end := func() error {
			err := g.finish(chunk.Following(&next, yield))
			g.close()
			g, rows, bytes = fresh(), 0, 0
			return err
		}
		err := small(in, space, key)(ctx, func(c *chunk.Chunk) (err error) {
			defer c.Release()
			for from, to := 0, 0; from < c.Rows && err == nil; from = to {
				for to < c.Rows && !complete() {
					n := min(c.Rows-to, blockStep-rows%blockStep)
					to, rows, bytes = to+n, rows+n, bytes+arrays.SizeAll(c.Pick(slots), to, n, types.Vast)
				}
				if err = g.add(c.Slice(from, to)); err == nil && complete() {
					err = end()
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		return end()
	}
}

// pieceRows is the most rows of a group that go into one partial.
const pieceRows = 1 << 12

// Pieces cuts each group after each pieceRows of its rows. A piece has its group's Keys, and then the group's ordinal.
// It copies no rows, and takes no Results.
func Pieces(groups chunk.Stream, mem memory.Allocator) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		// The next chunk starts in this piece, which has so many rows already.
		var piece uint64
		var filled uint32
		var picks []arrays.Span
		return groups.Edit(func(c *chunk.Chunk) error {
			bounds, ordinals := make([]uint32, 1, c.Groups()+2), make([]uint64, 0, c.Groups()+1)
			picks = picks[:0]
			for group, end := range c.Ends {
				for at := c.Starts[group]; ; filled = 0 {
					n := min(end-at, pieceRows-filled)
					at, filled = at+n, filled+n
					bounds, ordinals = append(bounds, at), append(ordinals, c.FirstGroup+uint64(group))
					if picks = arrays.AppendSpan(picks, 0, group, 1); at == end {
						break
					}
				}
				if group < c.Finished() {
					filled = 0
				}
			}
			if len(ordinals) > c.Groups() {
				keys, err := c.GatherKeys(mem, picks)
				if err != nil {
					return err
				}
				arrays.Release(c.Keys...)
				c.Keys = keys
			}
			c.Keys = append(slices.Clip(c.Keys), arrays.FromValues(arrow.PrimitiveTypes.Uint64, ordinals))
			c.SetBounds(bounds)
			c.FirstGroup, c.Partial = piece, false
			piece += uint64(c.Finished())
			return nil
		})(ctx, yield)
	}
}
