package driver

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// task is one call of the guest's run export. It answers the guest's imports.
type task struct {
	offer
	call     *Call
	contract contract
	// ctx ends when no more output is wanted.
	ctx     context.Context
	cursors [dataStreams]cursor
	// output gets all but the first unwanted rows that the task gives, and given counts them all.
	output          chunk.Yield
	given, unwanted int
	// results is what accept lends, and columns is the room for its Columns.
	results chunk.Chunk
	columns []arrow.ArrayData
	// waiter is the instance while the guest runs, and nil when there is no one to charge for a wait.
	waiter chunk.Waiter
	batch  transfer.Batch
	// group is the ordinal that the guest is at, and seen the one after the greatest delivered.
	group, seen uint64
	// sent is the bytes emitted, and batches how many allowances of them the guest has had.
	sent, batches int64
	// stopped is why Proceed failed.
	stopped error
	// banked is the allowances of time that the group at hand has earned.
	banked int
}

// newTask leaves the cursors and the output to its caller. It takes the place of the session's last task.
func (s *session) newTask(ctx context.Context, c *Call) *task {
	t := &s.task
	var kept contract
	if t.call == c && t.contract.restart != nil {
		kept = t.contract
	}
	*t = task{offer: offer{session: s}, call: c, contract: kept, ctx: ctx, batch: t.batch, columns: t.columns}
	return t
}

// execute runs the guest until it returns or guestCtx ends.
func (t *task) execute(guestCtx context.Context) error {
	if t.contract.restart != nil {
		t.contract.restart()
	} else {
		t.contract = newContract(t)
	}
	defer t.release()
	s := t.session
	s.bound, t.waiter = false, s.instance
	if t.call.Traits.Mergeable {
		defer t.keepPaces()()
	}
	err := s.instance.Run(guestCtx, t, s.handle, t.call.phase.Number)
	s.bound, t.waiter = err == nil, nil
	if t.ctx.Err() != nil {
		return t.ctx.Err()
	}
	if err == nil {
		err = t.finish()
		if err != nil && t.ctx.Err() == nil {
			s.bound = false
			s.instance.Discard(err)
		}
	}
	if _, upstream := errors.AsType[upstreamError](err); !upstream && errors.Is(err, fault.ErrFunction) {
		if invalid := t.invalidInput(); invalid != nil {
			return invalid
		}
	}
	return t.locate(err)
}

// give takes a chunk for the task's output.
func (t *task) give(c *chunk.Chunk) error {
	skip := t.unwanted - t.given
	t.given += c.Rows
	if skip <= 0 {
		return t.output(c)
	}
	defer c.Release()
	if skip >= c.Rows {
		return nil
	}
	return t.output(c.Slice(skip, c.Rows))
}

func (t *task) finish() error {
	if t.call.Traits.Grouped && t.cursors[wire.StreamInput].pull != nil {
		return t.call.Broke("it returned before the end of its groups")
	}
	if t.contract.ended != nil {
		return t.contract.ended()
	}
	return nil
}

func (t *task) release() {
	t.withdraw()
	for i := range t.cursors {
		t.cursors[i].current.Release()
		t.cursors[i].ahead.Release()
		t.cursors[i].rest.Release()
	}
	if t.contract.release != nil {
		t.contract.release()
	}
}

// Emit implements guest.Host.
func (t *task) Emit(at uint32) (uint32, error) {
	err := t.ctx.Err()
	if err == nil {
		err = t.emit(at)
	}
	if t.ctx.Err() != nil {
		return wire.EmitStop, nil
	}
	return wire.EmitContinue, err
}

func (t *task) emit(at uint32) error {
	c := t.call
	e, err := transfer.ReadEmit(c.env.Allocator, t.session.instance.Memory(), at, c.emits.Type, c.Request.MemoryLimit, t)
	if t.stopped != nil {
		return t.stopped
	}
	if bad, ok := errors.AsType[*fault.Error](err); ok && bad.Row > 0 {
		what := "result"
		if c.Traits.Mergeable && c.phase.Number != wire.PhaseFinish {
			what = "partial result"
		}
		return t.failure(e, int(bad.Row-1), c.Broke("its %s is invalid: %s", what, bad.Message))
	} else if errors.Is(err, fault.ErrHostMemory) {
		return c.Named(err)
	} else if err != nil {
		return c.Broke("what it emitted is malformed: %v", err)
	}
	defer e.Rows.Release()
	if err := t.countOutput(e.Bytes); err != nil || e.Rows.Len() == 0 {
		return err
	}
	c.env.Tenant.CountRows(0, int64(e.Rows.Len()))
	return t.contract.emitted(e)
}

// Proceed implements transfer.Caller. It keeps the cause of a stop in the middle of an emit, which is no fault in what was emitted.
func (t *task) Proceed() error {
	t.stopped = t.session.instance.Check()
	return t.stopped
}

func (t *task) countOutput(bytes int64) error {
	limit := t.call.env.Tenant.Limits().Output
	t.sent += bytes
	if t.sent/max(t.batches, 1) > limit {
		return t.call.Errorf(fault.ErrOutput, "it emitted more than Limits.Output, which is %d bytes for each batch that it gets", limit)
	}
	return nil
}

// State implements guest.Host.
func (t *task) State() guest.State { return t.contract.state }
