package driver

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Phase is one use of a mergeable aggregate. Its stage gives a value for each group, as any aggregate's
// does. That is a partial in all phases but the last.
type Phase struct {
	Number wire.Phase
	// Slots are the columns that the guest gets.
	Slots []int
	// Last says that errors are treated as the call asks. Otherwise their texts follow the partials.
	Last bool
	// Inline does the tasks on the caller's goroutine. The stage may then be used again.
	Inline bool
	// PassRows hands numbered rows on, for another call.
	PassRows bool
}

// InPhase returns a bound call as it is in one phase. The two share their first instance, so only one of
// their stages may run at a time, unless the env is inline.
func (c *Call) InPhase(phase Phase) *Call {
	view := *c
	view.phase, view.Slots[wire.StreamInput] = phase, phase.Slots
	view.NullOnError = c.NullOnError || !phase.Last
	if phase.Number != wire.PhaseFinish {
		view.emits, view.Type, view.extended = c.Partial, nil, false
		view.emits.Nullable = false
		view.plain, view.Result = c.Partial, c.Partial
	}
	switch phase.Number {
	case wire.PhaseAddByNumber:
		view.Traits.Grouped, view.Traits.WholeStream = false, true
	case wire.PhaseMerge, wire.PhaseFinish:
		view.ArgumentNames = nil
		view.Request.Input = arrow.StructOf(c.Partial, c.ErrorField())
	}
	return &view
}

// blockPlaces is the room in the queues of a task of numbered rows: about 32 MiB. A task must fit for the
// next to start beside it. The queue fills only behind a slow guest.
const blockPlaces = 256

// eachBlock makes a task of each block that regroup.Number yields.
func (c *Call) eachBlock(in chunk.Stream) chunk.Stream {
	return c.evaluate(1, func(ctx context.Context, start func(...wire.Stream) (*taskQueues, error)) error {
		var q *taskQueues
		err := chunk.Guard(func() error {
			return in(ctx, func(c *chunk.Chunk) (err error) {
				if q == nil {
					if q, err = start(wire.StreamInput); err != nil {
						c.Release()
						return err
					}
				}
				last := c.Groups() > 0 && !c.Partial
				if err = q.inputs[wire.StreamInput].Put(q.ctx, c, nil); last {
					q.finish(err)
					q = nil
				}
				return err
			})
		})
		q.finish(err)
		return err
	})
}

// eachClosedChunk does a task each time that a chunk ends its last group, or a block of numbered rows, on the caller's goroutine.
func (c *Call) eachClosedChunk(in chunk.Stream) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		var waiting []*chunk.Chunk
		defer func() { chunk.ReleaseAll(waiting) }()
		return in(ctx, func(groups *chunk.Chunk) error {
			if waiting = append(waiting, groups); groups.Open || groups.Groups() == 0 {
				return nil
			}
			results, err := c.doNow(ctx, func() (next *chunk.Chunk, _ error) {
				if len(waiting) > 0 {
					next, waiting = waiting[0], waiting[1:]
				}
				return next, nil
			})
			return cmp.Or(chunk.YieldAll(results, yield), err)
		})
	}
}

// doNow does one task. On failure it returns the results that came before.
func (c *Call) doNow(ctx context.Context, pull func() (*chunk.Chunk, error)) (results []*chunk.Chunk, err error) {
	s := c.first
	if c.pool != nil {
		if s, err = c.pool.lend(ctx); err != nil {
			return nil, err
		}
		defer c.pool.put(s)
	}
	t := s.newTask(ctx, c)
	t.cursors[wire.StreamInput].pull = pull
	t.output = func(out *chunk.Chunk) error {
		results = append(results, out)
		return nil
	}
	err = t.execute(ctx)
	return results, err
}
