package regroup

import (
	"runtime"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// yieldGroups yields the groups in memory in their keys' order.
func (g *grouper) yieldGroups(yield chunk.Yield) error { return g.yieldInOrder(g.batch, false, yield) }

// yieldRows yields the same rows ungrouped, each with its key, for whatever goes on with the grouping.
func (g *grouper) yieldRows(yield chunk.Yield) error {
	return g.yieldInOrder(g.sorter.limits, true, yield)
}

func (g *grouper) yieldInOrder(limits chunk.Limits, asRows bool, yield chunk.Yield) error {
	if err := g.arrange(g.space, g.distinct); err != nil || len(g.tiles) == 0 {
		return err
	}
	parts, firstNumbers := make([]keyorder.Part, len(g.keys)), make([]uint32, len(g.keys)+1)
	for i, keys := range g.keys {
		parts[i], firstNumbers[i+1] = g.sorter.part(keys), firstNumbers[i]+uint32(keys.Rows)
	}
	w := g.newWriter(limits, asRows, yield)
	order := keyorder.Sorter{Stopped: g.sorter.keys.Stopped}
	items := order.Sort(parts)
	for i, item := range items {
		if i%probes == 0 {
			g.warm(items[i:min(i+probes, len(items))], firstNumbers)
		}
		if err := w.group(arrays.Span{Source: int32(item.List), Len: 1, Start: int(item.Row)}, int(firstNumbers[item.List]+item.Row)); err != nil {
			return err
		}
	}
	return w.flush(false)
}

// newWriter comes once all rows are in tiles.
func (g *grouper) newWriter(limits chunk.Limits, asRows bool, yield chunk.Yield) *groupWriter {
	g.numbers, g.spare = nil, nil
	w := &groupWriter{grouper: g, limits: limits, asRows: asRows, yield: yield, keyWidth: newMeasure(g.keys...)}
	for _, t := range g.tiles {
		w.sources = append(w.sources, t.rows)
	}
	w.rowWidth = newMeasure(w.sources...)
	return w
}

// warm brings some keys' starts in the last tiles into the cache at once.
func (g *grouper) warm(keys []keyorder.Item, firstNumbers []uint32) {
	sum := uint32(0)
	for _, t := range g.tiles[max(len(g.tiles)-probes, 0):] {
		for _, key := range keys {
			sum += t.starts[min(int(firstNumbers[key.List]+key.Row), len(t.starts)-1)]
		}
	}
	runtime.KeepAlive(sum)
}

// groupWriter collects the spans of one chunk after another.
type groupWriter struct {
	*grouper
	limits             chunk.Limits
	asRows             bool
	yield              chunk.Yield
	sources            []*chunk.Chunk
	keyWidth, rowWidth measure

	ordinal uint64
	// Of the next chunk: spans of the tiles and of the keys, where each group starts, and the totals.
	spans, keySpans []arrays.Span
	bounds          []uint32
	taken, bytes    int
}

func (w *groupWriter) group(key arrays.Span, number int) error {
	perGroup, perRow := w.keyWidth.size(w.keys[key.Source], key.Start, 1, w.limits.Bytes), 0
	if w.asRows {
		perGroup, perRow = 0, perGroup
	}
	begun := false // in the next chunk
	first := sort.Search(len(w.tiles), func(i int) bool { return len(w.tiles[i].starts) > number+1 })
	for i := first; i < len(w.tiles); i++ {
		t := &w.tiles[i]
		for from, to := int(t.starts[number]), int(t.starts[number+1]); from < to; {
			room := w.limits.Bytes - w.bytes
			if !begun {
				room -= perGroup
			}
			n := min(to-from, w.limits.Rows-w.taken)
			size := w.rowWidth.size(t.rows, from, n, w.limits.Bytes) + n*perRow
			for size > room && n > 1 {
				n = (n + 1) / 2
				size = w.rowWidth.size(t.rows, from, n, w.limits.Bytes) + n*perRow
			}
			if w.taken > 0 && (n == 0 || size > room) {
				if err := w.flush(begun); err != nil {
					return err
				}
				begun = false
				continue
			}
			if !begun {
				w.keySpans, w.bounds, w.bytes, begun = append(w.keySpans, key), append(w.bounds, uint32(w.taken)), w.bytes+perGroup, true
			}
			w.spans = append(w.spans, arrays.Span{Source: int32(i), Len: int32(n), Start: from})
			from, w.taken, w.bytes = from+n, w.taken+n, w.bytes+size
		}
	}
	return nil
}

// flush yields the next chunk. open says that its last group has more rows.
func (w *groupWriter) flush(open bool) error {
	if err := w.ctx.Err(); err != nil {
		return err // the sort may have stopped early
	}
	out, err := w.gather()
	if err != nil {
		return err
	}
	bounds := append(w.bounds, uint32(w.taken))
	if w.asRows {
		err = w.addKeyColumns(out, bounds)
	} else {
		err = w.addKeys(out)
		out.SetBounds(slices.Clone(bounds))
		out.FirstGroup, out.Open = w.ordinal, open
		w.ordinal += uint64(out.Finished())
	}
	if err != nil {
		out.Release()
		return err
	}
	w.spans, w.keySpans, w.bounds, w.taken, w.bytes = w.spans[:0], w.keySpans[:0], bounds[:0], 0, 0
	return w.yield(out)
}

// gather leaves out the tiles that the chunk has no rows of, where there are many.
func (w *groupWriter) gather() (*chunk.Chunk, error) {
	if len(w.spans) >= len(w.sources) {
		return chunk.Gather(w.space.Mem, w.sources, w.spans)
	}
	used := make([]*chunk.Chunk, len(w.spans))
	for i := range w.spans {
		used[i], w.spans[i].Source = w.sources[w.spans[i].Source], int32(i)
	}
	return chunk.Gather(w.space.Mem, used, w.spans)
}

func (w *groupWriter) gatherKey(slot int, spans []arrays.Span) (arrow.ArrayData, error) {
	sources := chunk.Across(w.keys, slot)
	return arrays.Gather(w.space.Mem, sources[0].DataType(), sources, spans)
}

func (w *groupWriter) addKeys(out *chunk.Chunk) error {
	for _, slot := range w.key.Report {
		keys, err := w.gatherKey(slot, w.keySpans)
		if err != nil {
			return err
		}
		out.Keys = append(out.Keys, keys)
	}
	return nil
}

func (w *groupWriter) addKeyColumns(out *chunk.Chunk, bounds []uint32) (err error) {
	picks := w.spans[:0]
	for i, key := range w.keySpans {
		for range bounds[i+1] - bounds[i] {
			picks = append(picks, key)
		}
	}
	w.spans = picks
	for _, slot := range w.keySlots {
		if out.Columns[slot] == nil && err == nil {
			out.Columns[slot], err = w.gatherKey(slot, picks)
		}
	}
	return err
}
