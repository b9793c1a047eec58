package driver

import (
	"context"
	"errors"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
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
		given, err := s.attempt(ctx, guestCtx, rows, at, end, 0, output)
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

// attempt does one task, over rows from up to to, which it borrows. It drops the first skip rows of the
// output, and returns how many there were with those.
func (s *session) attempt(ctx, guestCtx context.Context, rows *chunk.Chunk, from, to, skip int, output chunk.Yield) (int, error) {
	s.columns = s.columns[:0]
	for _, column := range rows.Columns {
		s.columns = append(s.columns, arrays.Slice(column, from, to))
	}
	// The task releases the piece, and hands on only slices of it.
	s.piece = chunk.Chunk{Columns: s.columns, Rows: to - from, FirstRow: rows.FirstRow + int64(from)}
	t := s.newTask(ctx, s.call)
	t.output, t.unwanted = output, skip
	t.cursors[wire.StreamInput].ahead, t.cursors[wire.StreamInput].pull = &s.piece, noMore
	err := t.execute(guestCtx)
	t.output = nil
	clear(s.columns)
	return t.given, err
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
		n, err := s.attempt(ctx, guestCtx, rows, row, row+1, given, output)
		if err != nil {
			return err
		}
		given = max(given-n, 0)
	}
	s.pace.end(s.instance.Usage(), s.call.env.Tenant.Limits())
	return nil
}
