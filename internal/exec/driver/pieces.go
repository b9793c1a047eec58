package driver

import (
	"context"
	"errors"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// firstRepeatable is the size of the first piece of a call that can be repeated. It need not start
// with one row, and so sees a small input as one batch.
const firstRepeatable = 128

// takesBatches reports whether each task of the call is one batch.
func (c *Call) takesBatches() bool { return !c.Traits.WholeStream && !c.Traits.Grouped }

// repeatable reports whether a new instance would give the same results for the same batch.
func (c *Call) repeatable() bool { return c.Spec.Volatile == nil || !*c.Spec.Volatile }

// evaluate takes the chunk of a call that takes batches, and does a task for each piece of it.
// ctx ends when no more output is wanted, and guestCtx stops the guest.
func (s *session) evaluate(ctx, guestCtx context.Context, rows *chunk.Chunk, output chunk.Yield) error {
	c := s.call
	if s.pace.size == 0 && c.repeatable() {
		s.pace.size = firstRepeatable
	}
	defer rows.Release()
	for at := 0; at < rows.Rows; {
		end := min(at+s.pace.limit(), rows.Rows)
		s.pace.begin(end-at, s.instance.Usage())
		given, err := s.attempt(ctx, guestCtx, rows.Slice(at, end), 0, output)
		if err == nil {
			s.pace.end(s.instance.Usage(), c.env.Tenant.Limits())
		} else if end-at > 1 && c.repeatable() && s.overran(err) {
			c.env.Tenant.Excuse(err)
			err = s.rowByRow(ctx, guestCtx, rows, at, end, given, output)
		}
		if err != nil {
			return err
		}
		at = end
	}
	return nil
}

// attempt does one task, which takes rows. It drops the first skip rows of the output, and returns
// how many there were with those.
func (s *session) attempt(ctx, guestCtx context.Context, rows *chunk.Chunk, skip int, output chunk.Yield) (int, error) {
	t := s.newTask(ctx, s.call)
	s.given, s.skip, s.output = 0, skip, output
	t.output = s.give
	t.cursors[wire.StreamInput] = cursor{ahead: rows, pull: noMore}
	err := t.execute(guestCtx)
	s.output = nil
	return s.given, err
}

func (s *session) give(c *chunk.Chunk) error {
	skip := s.skip - s.given
	s.given += c.Rows
	if skip <= 0 {
		return s.output(c)
	}
	defer c.Release()
	if skip >= c.Rows {
		return nil
	}
	return s.output(c.Slice(skip, c.Rows))
}

func noMore() (*chunk.Chunk, error) { return nil, nil }

// overran reports whether err ended a task that had used up its own allowance, and not the total time.
func (s *session) overran(err error) bool {
	return (errors.Is(err, fault.ErrSteps) || errors.Is(err, fault.ErrTimeout)) && s.hasTimeLeft()
}

// rowByRow repeats a piece that overran, on a new instance, with an allowance for each row. To
// halve it instead would let a runaway take a timeout for each halving. The first given rows of
// its output have gone on already.
func (s *session) rowByRow(ctx, guestCtx context.Context, rows *chunk.Chunk, from, to, given int, output chunk.Yield) error {
	s.vacate()
	if err := s.reopen(guestCtx); err != nil {
		return err
	}
	s.pace = pace{}
	s.pace.begin(to-from, s.instance.Usage())
	for row := from; row < to; row++ {
		n, err := s.attempt(ctx, guestCtx, rows.Slice(row, row+1), given, output)
		if err != nil {
			return err
		}
		given = max(given-n, 0)
	}
	s.pace.end(s.instance.Usage(), s.call.env.Tenant.Limits())
	return nil
}
