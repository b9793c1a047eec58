package driver

import (
	"math"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

const (
	// growth is how many times larger a piece may be than the one before.
	growth = 16
	// aim is the share of an allowance that a piece should take. The rest is for rows that cost more.
	aim = 1.0 / 8
)

// pace sizes the pieces in which a guest gets its chunks, so that each fits an allowance of time and
// steps. With a timeout of 30 s, the pieces have these rows:
//
//	a row takes   pieces
//	1 µs          1, 16, 256, 4096, the rest of the chunk, and then whole chunks
//	7 ms          1, 16, 256, 536, 536, ...
//	20 s          1, 1, 1, ...
//
// So the clock has no say in the cuts until a piece takes 1/128 of the timeout.
type pace struct {
	// size is the most rows, or groups, for the next piece. Zero stands for one.
	size int
	// rows are those of the piece that is being measured, and before is the usage at its start.
	rows   int
	before guest.Usage
	// lastRows and lastShare describe the piece before that.
	lastRows  int
	lastShare float64
}

func (p *pace) limit() int { return max(p.size, 1) }

func (p *pace) begin(rows int, used guest.Usage) { p.rows, p.before = rows, used }

// end learns from the piece that was begun, if any.
func (p *pace) end(used guest.Usage, limits guest.Limits) {
	if p.rows == 0 {
		return
	}
	share := max(float64(used.Time-p.before.Time)/float64(limits.Timeout), float64(used.Steps-p.before.Steps)/float64(limits.Steps))
	size := max(p.size, growth*p.rows)
	if fit := math.Ceil(float64(p.rows) * aim / share); fit < float64(size) {
		size = int(fit)
	}
	// A cost that does not grow with the rows is one for each batch, which small pieces only multiply.
	if flat := p.rows == 1 || p.rows >= 2*p.lastRows && share < 1.25*p.lastShare; flat && share < 0.25 {
		size = max(size, 2*p.rows)
	}
	*p = pace{size: size, lastRows: p.rows, lastShare: share}
}

// cut takes c, and returns a first piece of at most size rows and so many groups, any rest, and the
// rows that it counted. Groups before the ordinal from count for nothing, as the guest skips them.
// With whole set, and between frames, it cuts only where a group ends. Each group's first free rows do not count.
func cut(c *chunk.Chunk, size, groups, free int, from uint64, whole bool) (piece, rest *chunk.Chunk, rows int) {
	if c.Groups() == 0 {
		if c.Rows <= size {
			return c, nil, c.Rows
		}
		defer c.Release()
		return c.Slice(0, size), c.Slice(size, c.Rows), size
	}
	first := int(max(from, c.FirstGroup) - c.FirstGroup)
	end := first
	for ; end < min(c.Groups(), first+groups); end++ {
		n := max(int(c.Ends[end]-c.Starts[end])-free, 0)
		if end > first && rows+n > size {
			break
		}
		rows += n
	}
	switch {
	case rows > size && !whole && !c.Frames:
		piece, rest = c.SplitGroup(first, size+free)
		rows = size
	case end < c.Groups():
		piece, rest = c.SliceGroups(0, end), c.SliceGroups(end, c.Groups())
	default:
		return c, nil, rows
	}
	piece.Partial, rest.Partial = true, c.Partial
	rest.ExtraBatches, rest.Oversize = c.ExtraBatches, c.Oversize
	c.Release()
	return piece, rest, rows
}

// paces has one for rows and one for groups, as a function's cost may go by either. That of groups is
// measured once the guest has moved past the group since.
type paces struct {
	rowPace, groupPace pace
	measuring          bool
	since              uint64
}

// learn measures the pieces that have ended, now that the guest is at a group.
func (p *paces) learn(group uint64, used guest.Usage, limits guest.Limits) {
	p.rowPace.end(used, limits)
	if p.measuring && group > p.since {
		p.groupPace.rows = int(group - p.since)
		p.groupPace.end(used, limits)
		p.measuring = false
	}
}

// keepPaces starts the task at the paces of its session's last one. What it returns hands them on.
func (t *task) keepPaces() (done func()) {
	own, kept := &t.cursors[wire.StreamInput].paces, &t.session.paces[t.call.phase.Number]
	*own = *kept
	return func() {
		own.learn(t.seen, t.session.instance.Usage(), t.call.env.Tenant.Limits())
		own.measuring = false
		*kept = *own
	}
}

// keepPace cuts the chunk ahead to the size that the guest has time for.
func (t *task) keepPace(cur *cursor) {
	if c := cur.ahead; t.call.takesBatches() || c.Groups() > 0 && c.EndGroup() <= t.group {
		return
	}
	instance := t.session.instance
	instance.Grant(0, true) // brings the count of steps up to date
	used := instance.Usage()
	cur.learn(t.group, used, t.call.env.Tenant.Limits())
	if !cur.measuring {
		cur.measuring, cur.since = true, max(t.group, cur.ahead.FirstGroup)
		cur.groupPace.begin(0, used)
	}
	var rows, free int
	if t.call.phase.Number.TakesPartials() {
		free = 1 // a group's first partial is not merged, and so says nothing of what merging costs
	}
	cur.ahead, cur.rest, rows = cut(cur.ahead, cur.rowPace.limit(), cur.groupPace.limit(), free, t.group, t.call.TakesWholeGroups())
	cur.rowPace.begin(rows, used)
}
