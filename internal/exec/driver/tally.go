package driver

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Tally is an instance that keeps the partials of one block of numbered rows from one task to the next. So the rows need
// no copy and no queue. One goroutine uses it at a time, and after an error only to close it.
type Tally struct {
	// Wanted is closed when another plan waits for an instance. The block should then be ended.
	Wanted <-chan struct{}

	session    *session
	keep, last *Call
	ended      bool
}

// StartTally takes a further instance for a call in the phase that adds by number. It returns nil if none is spare.
func (c *Call) StartTally(ctx context.Context) *Tally {
	wanted := *c.env.shortage.Load()
	s, _ := c.another(ctx, true)
	if s == nil {
		return nil
	}
	keep := *c
	keep.phase.Number = wire.PhaseAddAndKeep
	return &Tally{Wanted: wanted, session: s, keep: &keep, last: c}
}

// Add takes rows, and keeps no part of them.
func (y *Tally) Add(ctx context.Context, rows *chunk.Chunk) error {
	t := y.task(ctx, y.keep)
	t.cursors[wire.StreamInput].ahead, t.cursors[wire.StreamInput].pull = rows, noMore
	return t.execute(ctx)
}

// End takes the block's last chunk, which has its groups. The stream gives them with their partials, and must be used, once.
func (y *Tally) End(groups *chunk.Chunk) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		defer func() { groups.Release() }()
		t := y.task(ctx, y.last)
		t.output = yield
		t.cursors[wire.StreamInput].pull = func() (next *chunk.Chunk, _ error) {
			next, groups = groups, nil
			return next, nil
		}
		y.ended = true
		return t.execute(ctx)
	}
}

func (y *Tally) task(ctx context.Context, c *Call) *task {
	y.session.instance.Renew()
	return y.session.newTask(ctx, c)
}

// Close gives the instance back. One that still has partials is not used again.
func (y *Tally) Close() {
	if s := y.session; !y.ended {
		s.bound = false
		s.instance.Discard(nil)
	}
	y.session.close()
}

// keepsPartials is the contract of a task that adds to a tally.
func keepsPartials(t *task) contract {
	return contract{
		emitted: func(transfer.Emission) error {
			return t.call.Broke("it must keep its partials in this phase, but emitted")
		},
		ended: func() error {
			if t.cursors[wire.StreamInput].pull != nil {
				return t.call.Broke("it returned before the end of its rows")
			}
			return nil
		},
		restart: func() {},
	}
}
