package regroup

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// If the first rows' keys are nearly all distinct, a short input is quickest to sort, and a long one to
// divide. So the rows wait, untouched, until it shows which this is.
const (
	probeRows       = 1 << 16
	mostWaitingRows = 1 << 21
)

// lobby holds the waiting rows as its tiler's loose chunks.
type lobby struct {
	tiler
	rows int
	// used is set once the first rows have been judged.
	used bool
}

// shouldWait judges the first rows, once there are enough of them.
func (g *grouper) shouldWait() bool {
	if g.lobby.used || g.rows < probeRows {
		return false
	}
	g.lobby.used = true
	return g.distinct > g.rows-g.rows/32 && len(g.sorter.segments) == 0 && !g.space.Full(8*g.size())
}

func (g *grouper) startWaiting() error {
	defer g.drop()
	g.heir = g.wait
	return g.yieldRows(g.admit)
}

func (g *grouper) admit(c *chunk.Chunk) error {
	g.lobby.rows += c.Rows
	return g.lobby.hold(g.space, c)
}

func (g *grouper) wait(c *chunk.Chunk) error {
	err := g.admit(c)
	if err != nil || g.lobby.rows <= mostWaitingRows && !g.space.Full(4*g.lobby.looseBytes) {
		return err
	}
	g.heir = nil
	return g.lobby.empty(g.ctx, g.add)
}

// empty hands over the rows in their order.
func (l *lobby) empty(ctx context.Context, yield chunk.Yield) error {
	for len(l.loose) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		c := l.loose[0]
		l.loose[0], l.loose = nil, l.loose[1:]
		if err := yield(c); err != nil {
			return err
		}
	}
	return nil
}
