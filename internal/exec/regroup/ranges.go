package regroup

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// divider is for more keys than a table in the cache can hold. It only divides the rows among ranges of
// keys, in their input order. In the end each range is grouped by itself, a few of them at once.
type divider struct {
	space  spill.Space
	by     []int
	ranges *keyorder.Ranges
	// limits are those of a spilled block.
	limits chunk.Limits

	// The rows in memory have their ranges for numbers, and come after those in the file.
	tiler
	file    *spill.File
	spilled [keyorder.RangeCount][]spill.Block
	// writing has the file and spilled while it runs.
	writing errgroup.Group
}

const (
	// leastDividedBytes is the budget below which the ranges' blocks would be tiny.
	leastDividedBytes = 8 << 20
	dividedTileRows   = 1 << 18
	// mostRangeWorkers outrun whatever takes their groups.
	mostRangeWorkers = 4
)

// newDivider samples the keys so far. It is nil if the last of them fall in few ranges, as further keys would.
func newDivider(g *grouper) *divider {
	if g.space.Budget < leastDividedBytes {
		return nil
	}
	var sample []keyorder.Part
	for _, keys := range g.keys {
		sample = append(sample, g.sorter.part(keys))
	}
	d := &divider{space: g.space, by: g.key.By, ranges: keyorder.NewRanges(sample), file: g.space.NewFile()}
	d.limits = chunk.Limits{Rows: tileRows, Bytes: min(1<<20, g.space.Budget/64)}
	const recent = 2 * keyorder.RangeCount
	var found []uint32
	for i := len(sample) - 1; i >= 0 && len(found) < recent; i-- {
		own := make([]uint32, sample[i].To)
		d.ranges.Find(own, sample[i].List)
		found = append(found, own[max(len(own)-recent, 0):]...)
	}
	if slices.Sort(found); len(slices.Compact(found)) < keyorder.RangeCount/4 {
		return nil
	}
	return d
}

func (d *divider) release() {
	if d != nil {
		_ = d.writing.Wait() // whoever needed the rows has had the error
		d.tiler.release()
		d.file.Close()
	}
}

// add takes a chunk with plain keys.
func (d *divider) add(c *chunk.Chunk) error {
	if c.Rows == 0 {
		c.Release()
		return nil
	}
	d.ranges.Find(d.extend(c.Rows), keyorder.ListOf(c.Pick(d.by), nil, c.Rows))
	err := d.hold(d.space, c)
	switch {
	case err != nil:
		return err
	// The other half is for the rows that are being written, and in the end for grouping the ranges.
	case d.space.Full(2 * d.size()):
		return d.spill()
	case len(d.numbers) >= dividedTileRows || d.looseEnough(d.space):
		return d.arrangeBeside(d.space, keyorder.RangeCount)
	}
	return nil
}

// spill writes the rows in memory while further ones come, unless the tenant is short of memory.
func (d *divider) spill() error {
	if err := cmp.Or(d.arrange(d.space, keyorder.RangeCount), d.writing.Wait()); err != nil {
		return err
	}
	full := tiler{tiles: d.tiles}
	d.tiles, d.tiledBytes = nil, 0
	d.writing.Go(func() error {
		defer full.dropTiles()
		return chunk.Guard(func() error { return d.write(full.tiles) })
	})
	if d.space.Account.Crowded() {
		return d.writing.Wait()
	}
	return nil
}

func (d *divider) write(tiles []tile) error {
	for r := range d.spilled {
		written, err := writeSegment(d.file, func(yield chunk.Yield) error { return d.yieldRange(tiles, r, yield) })
		if d.spilled[r] = append(d.spilled[r], written...); err != nil {
			return err
		}
	}
	return nil
}

// yieldRange yields copies of the tiles' rows of one range.
func (d *divider) yieldRange(tiles []tile, r int, yield chunk.Yield) error {
	var sources []*chunk.Chunk
	var spans []arrays.Span
	rows, bytes := 0, 0
	flush := func() error {
		c, err := chunk.Gather(d.space.Mem, sources, spans)
		if sources, spans, rows, bytes = sources[:0], spans[:0], 0, 0; err != nil {
			return err
		}
		return yield(c)
	}
	for _, t := range tiles {
		for from, to := int(t.starts[r]), int(t.starts[r+1]); from < to; {
			n := arrays.Fit(t.rows.Columns, from, to-from, d.limits.Bytes)
			sources, spans = append(sources, t.rows), append(spans, arrays.Span{Source: int32(len(sources)), Len: int32(n), Start: from})
			from, rows, bytes = from+n, rows+n, bytes+arrays.SizeAll(t.rows.Columns, from, n, d.limits.Bytes)
			if rows < d.limits.Rows && bytes < d.limits.Bytes {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if rows == 0 {
		return nil
	}
	return flush()
}

// rowsOf may run at the same time as that of another range.
func (d *divider) rowsOf(r int) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		for _, block := range d.spilled[r] {
			if err := ctx.Err(); err != nil {
				return err
			}
			c, err := d.file.Read(block)
			if err == nil {
				err = yield(c)
			}
			if err != nil {
				return err
			}
		}
		return d.yieldRange(d.tiles, r, yield)
	}
}

// yieldGroups yields the groups that group makes of each range, within a share of the budget.
func (d *divider) yieldGroups(ctx context.Context, group func(chunk.Stream, spill.Space) chunk.Stream, yield chunk.Yield) error {
	if err := cmp.Or(d.arrange(d.space, keyorder.RangeCount), d.writing.Wait()); err != nil {
		return err
	}
	workers, share := min(runtime.GOMAXPROCS(0)+1, mostRangeWorkers), d.space
	if share.Account.Crowded() {
		workers = 1
	}
	share.Budget /= 2 * mostRangeWorkers
	var running []chunk.Pipe
	defer func() {
		for _, pipe := range running {
			pipe.Close()
		}
	}()
	next := uint64(0)
	for r := 0; r < keyorder.RangeCount || len(running) > 0; running = running[1:] {
		for ; r < keyorder.RangeCount && len(running) < workers; r++ {
			running = append(running, group(d.rowsOf(r), share).Start(ctx))
		}
		err := running[0].Forward(ctx, chunk.Following(&next, yield))
		if err != nil {
			return err
		}
		running[0].Close()
	}
	return nil
}
