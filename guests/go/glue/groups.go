//go:build wasip1

package glue

import "unsafe"

// Groups is a cursor over a grouped stream. The iterators that user code gets share it, so each
// row is given once, however they are ranged over.
type Groups struct {
	// Row up to End are the current group's unread rows in the current batch.
	Row, End int
	// Index is the current group's place in the batch, and so its row in the keys.
	Index int
	// Turn changes with each group. An iterator ends once it differs from what it was made with.
	Turn uint64

	call         *Call
	stream       Stream
	mode         Mode
	load         func(rows, keys Array)
	source       blocks
	first        int64
	starts, ends []uint32
	unfinished   bool
}

// Mode holds the options of a Groups.
type Mode uint8

const (
	// Reuse lets each batch overwrite the one before.
	Reuse Mode = 1 << iota
	// FlushFirst emits the waiting rows before each new batch, as aggregates must.
	FlushFirst
)

// Open puts the cursor before a stream's first group. load is called with each new batch.
func (g *Groups) Open(c *Call, stream Stream, mode Mode, load func(rows, keys Array)) {
	g.call, g.stream, g.mode, g.load = c, stream, mode, load
	g.source.reuse = mode&Reuse != 0
	g.drop()
}

// Next moves to the next group, skipping what is unread of the current one.
func (g *Groups) Next() bool {
	g.Turn++
	if g.Index+1 < len(g.ends) && !g.call.stopped {
		g.enter(g.Index + 1)
		return true
	}
	if len(g.ends) > 0 {
		g.call.group = g.first + int64(len(g.ends))
	}
	return g.fetch()
}

// Follow moves to the group that leader is at, on the other side of a cogroup.
func (g *Groups) Follow(leader *Groups) bool {
	g.Turn++
	ordinal := leader.first + int64(leader.Index)
	if index := ordinal - g.first; index >= 0 && index < int64(len(g.ends)) {
		g.enter(int(index))
		return true
	}
	g.call.group = ordinal
	return g.fetch()
}

// Refill looks for more rows of the current group, once Row has reached End.
func (g *Groups) Refill() bool { return g.unfinished && g.refill() }

func (g *Groups) refill() bool {
	for g.unfinished && g.Index == len(g.ends)-1 {
		for _, writeBack := range g.call.writeBacks {
			writeBack()
		}
		g.call.group = g.first + int64(g.Index)
		if g.fetch() && g.Row < g.End {
			return true
		}
	}
	return false
}

// fetch reads the next batch that holds the call's group or a later one, and enters that group.
func (g *Groups) fetch() bool {
	yieldToCollector()
	c := g.call
	g.drop()
	if g.mode&FlushFirst != 0 {
		c.Flush()
	}
	for !c.stopped {
		batch := (*cBatch)(g.source.next(g.stream, c.group))
		if batch == nil {
			break
		}
		skip := max(c.group-batch.firstGroup, 0)
		if skip >= int64(batch.groupCount) {
			continue
		}
		g.first, g.unfinished = batch.firstGroup, batch.flags&flagUnfinished != 0
		g.starts = unsafe.Slice(follow[uint32](batch, batch.starts), batch.groupCount)
		g.ends = unsafe.Slice(follow[uint32](batch, batch.ends), batch.groupCount)
		g.enter(int(skip))
		g.load(Array{follow[cArray](batch, batch.rows)}, Array{follow[cArray](batch, batch.keys)})
		return true
	}
	return false
}

func (g *Groups) enter(index int) {
	g.Index, g.Row, g.End = index, int(g.starts[index]), int(g.ends[index])
	g.call.Place = g.first + int64(index)
}

func (g *Groups) drop() {
	g.Row, g.End, g.starts, g.ends, g.unfinished = 0, 0, nil, nil, false
}
