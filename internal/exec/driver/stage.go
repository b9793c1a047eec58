package driver

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Stage gives the call a stream, which must be one of groups if its eval type is grouped. What it
// yields goes by what the eval type gives, where a result is the columns of [Call.ResultFields]:
//
//   - A value for each row: the input's chunks, with the result after their columns.
//   - A value for each group: the input's groups, with the result after their Results.
//   - Rows for each row: the Kept columns in their slots, nil in the input's other slots, and the result.
//   - Any rows: the result alone.
//
// Unless the call is inline or in the merge phase, the stream can be used once.
func (c *Call) Stage(in chunk.Stream) chunk.Stream {
	switch {
	case c.phase.Inline, c.env.Inline && c.Traits.Grouped:
		return c.eachClosedChunk(in)
	case c.phase.Number == wire.PhaseAddByNumber:
		return c.eachBlock(in)
	case c.Traits.WholeStream:
		return c.wholeStream(in)
	case c.Traits.Grouped:
		return c.eachStretch(in)
	case c.pool != nil:
		return c.pool.eachBatch(in)
	default:
		return c.eachBatch(in)
	}
}

// eachBatch makes a task of each chunk.
func (c *Call) eachBatch(in chunk.Stream) chunk.Stream {
	return c.evaluate(taskBatches, func(ctx context.Context, start starter) error {
		return in(ctx, func(rows *chunk.Chunk) error {
			q, err := start(wire.StreamInput)
			if err != nil {
				rows.Release()
				return err
			}
			err = q.inputs[wire.StreamInput].Put(ctx, rows, nil)
			q.finish(err)
			return err
		})
	})
}

// wholeStream makes one task of all chunks.
func (c *Call) wholeStream(in chunk.Stream) chunk.Stream {
	return c.evaluate(1, func(_ context.Context, start starter) error {
		q, err := start(wire.StreamInput)
		if err == nil {
			// The guest meets the input's error if it reads that far.
			_ = q.feed(wire.StreamInput, in)
		}
		return err
	})
}

// eachBlock makes a task of each block that regroup.Number yields.
func (c *Call) eachBlock(in chunk.Stream) chunk.Stream {
	return c.inSeries(func(ctx context.Context, tasks *series) error {
		return in(ctx, func(rows *chunk.Chunk) error {
			q, err := tasks.open(wire.StreamInput)
			if err != nil {
				rows.Release()
				return err
			}
			last := rows.Groups() > 0 && !rows.Partial
			if err = q.inputs[wire.StreamInput].Put(q.ctx, rows, nil); last {
				tasks.end(err)
			}
			return err
		})
	})
}

// eachStretch makes a task of each stretch of groups that is a few batches long.
func (c *Call) eachStretch(in chunk.Stream) chunk.Stream {
	return c.inSeries(func(ctx context.Context, tasks *series) error {
		batches := 0
		put := func(groups *chunk.Chunk) error {
			q, err := tasks.open(wire.StreamInput)
			if err != nil {
				groups.Release()
				return err
			}
			if !groups.Partial {
				batches += groups.Places()
			}
			last := batches >= taskBatches && !groups.Open && !groups.Partial
			if err = q.inputs[wire.StreamInput].Put(ctx, groups, nil); last {
				tasks.end(err)
				batches = 0
			}
			return err
		}
		return in(ctx, func(groups *chunk.Chunk) error {
			if batches+1 < taskBatches || groups.Partial || !groups.Open || groups.Finished() == 0 {
				return put(groups)
			}
			defer groups.Release()
			if err := put(groups.SliceGroups(0, groups.Finished())); err != nil {
				return err
			}
			return put(groups.SliceGroups(groups.Finished(), groups.Groups()))
		})
	})
}

// PairedStage is Stage for a cogroup, whose two sides it merges by key.
func (c *Call) PairedStage(sides [2]regroup.Side) chunk.Stream {
	return c.inSeries(func(ctx context.Context, tasks *series) error {
		var batches [2]int
		put := func(ctx context.Context, side int, groups *chunk.Chunk) error {
			batches[side] += groups.Places()
			return tasks.current.inputs[side].Put(ctx, groups, nil)
		}
		return regroup.Pair(ctx, c.env.Allocator, sides, func(groups int, step regroup.Step) error {
			if _, err := tasks.open(wire.StreamInput, wire.StreamRight); err != nil {
				return err
			}
			c.env.Counters.Groups.Add(int64(groups))
			err := step(put)
			if max(batches[0], batches[1]) >= taskBatches {
				tasks.end(err)
				batches = [2]int{}
			}
			return err
		})
	})
}

// StatefulStage is Stage for a stateful function. It is one task: over the groups of initial, which may
// be nil, then the input's, and then the due timers. Ordinals go on from each stream to the next.
func (c *Call) StatefulStage(initial, input chunk.Stream) chunk.Stream {
	return c.evaluate(1, func(_ context.Context, start starter) error {
		q, err := start(wire.StreamInitial, wire.StreamInput)
		if err != nil {
			return err
		}
		var next uint64
		following := func(in chunk.Stream) chunk.Stream {
			return func(ctx context.Context, yield chunk.Yield) error { return in(ctx, chunk.Following(&next, yield)) }
		}
		if initial == nil {
			q.inputs[wire.StreamInitial].Finish(nil)
		} else if err := q.feed(wire.StreamInitial, following(initial)); err != nil {
			q.inputs[wire.StreamInput].Finish(err)
			return err
		}
		return q.feed(wire.StreamInput, following(input))
	})
}

// series is the tasks of a stage that fills one after another, and learns from its input where each ends.
type series struct {
	start starter
	// current is nil between tasks.
	current *taskQueues
}

// inSeries ends the last task for fill, however that returns.
func (c *Call) inSeries(fill func(context.Context, *series) error) chunk.Stream {
	return c.evaluate(1, func(ctx context.Context, start starter) error {
		tasks := &series{start: start}
		err := chunk.Guard(func() error { return fill(ctx, tasks) })
		tasks.end(err)
		return err
	})
}

// open gives the current task, and starts one if there is none.
func (s *series) open(streams ...wire.Stream) (_ *taskQueues, err error) {
	if s.current == nil {
		s.current, err = s.start(streams...)
	}
	return s.current, err
}

func (s *series) end(err error) {
	s.current.finish(err)
	s.current = nil
}
