package driver

import (
	"cmp"
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/wire"
)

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
