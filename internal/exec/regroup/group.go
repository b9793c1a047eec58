package regroup

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// Group does what Sort and Cut would, for a stream that has only the key's and the carried slots. A key of
// text or bytes that is not carried may come, in any chunk, as a dictionary of plain values without nulls.
//
// It gives each distinct key a number, and holds the key once. Now and then it arranges the rows since
// the last time as a tile, by counting their numbers. In the end it sorts only the keys, and takes each one's
// rows from each tile in turn. With two tiles of four rows:
//
//	input      b1 a2 b3 a4    c5 b6 a7 b8
//	numbers    0  1  0  1     2  0  1  0
//	tiles      1 3 | 2 4      6 8 | 7 | 5
//	groups     0:a[2 4 7] 1:b[1 3 6 8] 2:c[5]
//
// Past the budget, it writes those groups as a segment of a sorter and starts afresh, and the sorter's merge
// gives the result. Where keys hardly repeat, it hands all rows to a divider, or failing that to the sorter.
func Group(in chunk.Stream, space spill.Space, key Key, carried []int, limits chunk.Limits) chunk.Stream {
	return group(in, space, key, carried, limits, true)
}

func group(in chunk.Stream, space spill.Space, key Key, carried []int, limits chunk.Limits, mayDivide bool) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		return newGrouper(ctx, space, key, carried, limits, mayDivide).run(in, yield)
	}
}

func newGrouper(ctx context.Context, space spill.Space, key Key, carried []int, limits chunk.Limits, mayDivide bool) *grouper {
	return &grouper{
		ctx: ctx, space: space, key: key, keySlots: key.slots(), carried: carried, batch: limits, mayDivide: mayDivide,
		sorter: newSorter(ctx, space, Order{By: key.By}),
	}
}

func (g *grouper) run(in chunk.Stream, yield chunk.Yield) error {
	defer g.close()
	if err := small(in, g.space, g.key)(g.ctx, g.add); err != nil {
		return err
	}
	return g.finish(yield)
}

// small cuts chunks to be small beside the tenant's limit, as the tables grow before they are charged.
func small(in chunk.Stream, space spill.Space, key Key) chunk.Stream {
	return in.Limit(chunk.Limits{Rows: math.MaxInt, Bytes: space.Account.Limit() / 64}, key.slots()...)
}

// finish yields the groups of all rows that were added.
func (g *grouper) finish(yield chunk.Yield) error {
	switch {
	case g.divider != nil:
		return g.divider.yieldGroups(g.ctx, func(rows chunk.Stream, share spill.Space) chunk.Stream {
			return group(rows.Limit(g.batch), share, g.key, g.carried, g.batch, false)
		}, yield)
	case len(g.lobby.loose) > 0:
		if err := g.lobby.empty(g.ctx, g.sorter.add); err != nil {
			return err
		}
	case g.heir == nil && len(g.sorter.segments) == 0:
		return g.yieldGroups(yield)
	}
	if err := g.spill(); err != nil {
		return err
	}
	return Cut(g.sorter.stream().Limit(g.batch), g.space.Mem, g.key)(g.ctx, yield)
}

func (g *grouper) close() {
	g.drop()
	g.sorter.reset()
	g.divider.release()
	g.lobby.release()
}

const (
	// A tile has at least tileRows, and tileDepth for each key, so that a group's pieces are few and long.
	tileRows, tileDepth = 1 << 16, 16
	// Past manyKeys, hashing must meet each key twice on average to be worth going on. mostKeys keeps to 32 bits.
	manyKeys, mostKeys = 1 << 19, 1 << 30
	// mostKeyBytes is well within what a table can place.
	mostKeyBytes = 8 << 30
)

// grouper starts by hashing. Where that does not pay, it hands the rows in memory to an heir, which also takes
// all further rows:
//
//	heir      when                                        then
//	lobby     the first rows' keys are nearly distinct    a short input goes to the sorter, a long one is hashed again
//	divider   there are too many keys, but room to spare  each range of keys gets a grouper of its own
//	sorter    neither helps, or a column may overflow     Cut finds the groups in the sorted rows
//
// So 10 million distinct keys in random order are hashed up to probeRows, wait up to mostWaitingRows, are hashed
// again up to manyKeys, and are then divided. Spilling needs no heir: it writes a segment, and hashing goes on.
type grouper struct {
	ctx               context.Context
	space             spill.Space
	key               Key
	keySlots, carried []int
	batch             chunk.Limits
	sorter            *sorter
	mayDivide         bool
	divider           *divider
	lobby             lobby
	// heir, once set, takes all further rows with plain keys.
	heir chunk.Yield
	// merge is set by Fold, and foldedBytes is the size that it last left.
	merge       Stage
	foldedBytes int

	hashed
}

// hashed is the rows in memory.
type hashed struct {
	keySet
	tiler
	rows    int
	charged charge
}

func (g *grouper) drop() {
	g.dropKeys()
	g.release()
	g.space.Account.Return(int(g.charged))
	g.hashed = hashed{}
}

func (g *grouper) add(c *chunk.Chunk) error {
	defer c.Release()
	if g.numbering == nil && g.heir == nil {
		g.numbering = newNumbering(len(g.key.By), min(1<<20, g.space.Budget/256/len(g.key.By)))
		if slices.ContainsFunc(c.Pick(g.carried), mayOverflow) {
			g.heir = g.sorter.add
		}
	}
	if g.heir != nil {
		return g.passOn(c)
	}
	if err := g.hash(c); err != nil {
		return err
	}
	tables := g.tableBytes()
	if g.shouldFold(tables) {
		if err := g.fold(); err != nil {
			return err
		}
	}
	refused := g.charged.raise(g.space.Account, tables+g.numberBytes()+4*g.distinct*len(g.tiles)) != nil
	switch full := refused || g.space.Full(tables+g.keyBytes+g.size()); {
	case g.merge == nil && g.distinct > manyKeys && 2*g.distinct > g.rows, full && 4*g.distinct > g.rows, g.distinct > mostKeys, tables > mostKeyBytes:
		return g.giveUp(full)
	case full:
		return g.spill()
	case g.merge == nil && g.shouldWait():
		return g.startWaiting()
	case len(g.numbers) >= max(tileRows, tileDepth*g.distinct) || g.looseEnough(g.space):
		return g.arrangeBeside(g.space, g.distinct)
	}
	return nil
}

// giveUp chooses an heir, and hands it the rows in memory.
func (g *grouper) giveUp(full bool) error {
	light := g.tiledBytes+g.makingBytes+g.looseBytes < g.space.Budget/4 && len(g.sorter.segments) == 0
	if light && g.mayDivide && !g.space.Account.Crowded() {
		g.divider = newDivider(g)
	}
	if g.heir = g.sorter.add; g.divider != nil {
		g.heir = g.divider.add
	} else if full || !light {
		return g.spill()
	}
	defer g.drop()
	return g.yieldRows(g.heir)
}

// mayOverflow reports whether a column has indices or run ends, which may be too narrow for a tile.
func mayOverflow(column arrow.ArrayData) bool {
	return types.Has(arrow.Field{Type: column.DataType()}, func(f arrow.Field) bool {
		id := arrays.Storage(f.Type).ID()
		return id == arrow.DICTIONARY || id == arrow.RUN_END_ENCODED || id != f.Type.ID() && arrow.IsNested(id)
	})
}

// plainType is that of a key column's values.
func plainType(column arrow.ArrayData) arrow.DataType {
	if coded, ok := column.DataType().(*arrow.DictionaryType); ok {
		return coded.ValueType
	}
	return column.DataType()
}

func (g *grouper) passOn(c *chunk.Chunk) error {
	own := c.Slice(0, c.Rows)
	for _, slot := range g.keySlots {
		if column := own.Columns[slot]; column.DataType().ID() == arrow.DICTIONARY {
			plain, err := arrays.Copy(g.space.Mem, plainType(column), column)
			if err != nil {
				own.Release()
				return err
			}
			column.Release()
			own.Columns[slot] = plain
		}
	}
	return g.heir(own)
}

// hash numbers c's rows, and keeps copies of its new keys and its carried columns.
func (g *grouper) hash(c *chunk.Chunk) error {
	g.rows += c.Rows
	if err := g.number(g.space.Mem, g.extend(c.Rows), c, g.key.By, g.keySlots); err != nil {
		return err
	}
	return g.hold(g.space, c.Only(g.carried))
}

// spill writes the rows in memory as a segment.
func (g *grouper) spill() error {
	defer g.drop()
	return g.sorter.addSegment(g.yieldRows)
}
