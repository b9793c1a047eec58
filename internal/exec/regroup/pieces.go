package regroup

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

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
