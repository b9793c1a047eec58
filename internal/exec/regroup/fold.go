package regroup

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// Stage takes groups, and yields them with more Results.
type Stage func(chunk.Stream) chunk.Stream

// Fold is Group for rows that hold partials. Now and then it replaces each key's rows with the one that
// merge makes of them, so that its memory follows the number of keys. The Results of merge go in the carried slots.
//
// Only a key's first rows are ever merged, so its partials are merged from left to right whenever that
// happens. This is why nothing is merged once some rows have spilled.
func Fold(in chunk.Stream, space spill.Space, key Key, carried []int, limits chunk.Limits, merge Stage) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		g := newGrouper(ctx, space, key, carried, limits, true)
		g.merge = merge
		return g.run(in, yield)
	}
}

// foldBytes is the least that is worth a fold, unless the budget is short.
const foldBytes = 32 << 20

// shouldFold waits for the rows to double, so that all folds together take linear time. A fold may need
// as much memory again as the rows have.
func (g *grouper) shouldFold(tables int) bool {
	if g.merge == nil || len(g.sorter.segments) > 0 || g.rows < 2*g.distinct || g.space.Account.Crowded() {
		return false
	}
	size := g.size()
	return size >= max(foldBytes, 4*g.foldedBytes) || size >= 2*g.foldedBytes && tables+2*size > g.space.Budget
}

func (g *grouper) fold() error {
	if err := g.arrange(g.space, g.distinct); err != nil {
		return err
	}
	groups := func(_ context.Context, yield chunk.Yield) error {
		w, number := g.newWriter(g.batch, false, yield), 0
		for source, keys := range g.keys {
			for row := range keys.Rows {
				if err := w.group(arrays.Span{Source: int32(source), Len: 1, Start: row}, number); err != nil {
					return err
				}
				number++
			}
		}
		return w.flush(false)
	}
	var folded tiler
	defer folded.release()
	slots, next := len(g.tiles[0].rows.Columns), 0
	err := g.merge(groups).Results(0)(g.ctx, func(c *chunk.Chunk) error {
		results := c.Columns
		c.Columns = make([]arrow.ArrayData, slots)
		for i, slot := range g.carried {
			c.Columns[slot] = results[i]
		}
		for i, numbers := 0, folded.extend(c.Rows); i < len(numbers); i, next = i+1, next+1 {
			numbers[i] = uint32(next)
		}
		if err := folded.hold(g.space, c); err != nil || !folded.looseEnough(g.space) {
			return err
		}
		return folded.arrangeBeside(g.space, next)
	})
	if err == nil {
		err = folded.arrange(g.space, next)
	}
	if err != nil {
		return err
	}
	g.tiler, folded = folded, g.tiler
	g.rows, g.foldedBytes = g.distinct, g.size()
	return nil
}
