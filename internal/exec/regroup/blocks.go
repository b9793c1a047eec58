package regroup

import (
	"context"
	"slices"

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
