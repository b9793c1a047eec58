package handlers

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/runtime"
)

// Bound is a scalar call, bound once to be evaluated batch by batch. It is safe for concurrent use.
type Bound struct {
	binding
	result result
}

// Bind binds a plan of one scalar call, in which others may nest, to batches of a schema. Of the
// plan's settings it uses BatchRows, Workers, Fresh and Allocator. The context covers only the
// binding. The caller must close the result.
func Bind(ctx context.Context, plan Plan, schema *arrow.Schema) (*Bound, error) {
	b := &Bound{}
	err := b.bind(ctx, "Bind", abi.Scalar, plan, schema, func(c *call) (err error) {
		b.result, err = b.planner.input.scalar(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Field gives the name and type of the result.
func (b *Bound) Field() arrow.Field { return b.result.fields[0] }

// Eval evaluates the call for each row of a batch, on the calling goroutine. The caller releases
// the result. A failure leaves the Bound fit for the next batch.
func (b *Bound) Eval(ctx context.Context, batch arrow.RecordBatch) (arrow.Array, error) {
	return b.collect(ctx, b.planner.input, batch, b.Field().Type, b.result.slots[0], func(s chunk.Stream) chunk.Stream { return s })
}

// Close waits for the evaluations under way, and gives the instances back.
func (b *Bound) Close() error { return b.close() }

// binding is a plan of one call, which is evaluated on its callers' goroutines.
type binding struct {
	planner *planner
	// mu is held for reading by each evaluation, so that close waits for them.
	mu     sync.RWMutex
	closed bool
}

// bind checks that the call has an eval type, and has layOut plan it. entry names the caller in messages.
func (b *binding) bind(ctx context.Context, entry string, evalType abi.EvalType, plan Plan, schema *arrow.Schema, layOut func(*call) error) error {
	if len(plan.Calls) > 1 || plan.NullOnError || plan.Keep != nil || schema == nil {
		return usage("%s takes a schema and one call, and gives that call's result alone", entry)
	}
	p, calls, err := newPlanner(ctx, plan, true)
	if err != nil {
		return err
	}
	b.planner, p.input = p, p.newFlow(mainInput, schema)
	for _, c := range p.calls {
		if c.Spec.EvalType != evalType {
			err = c.Errorf(runtime.ErrUsage, "%s takes %s functions, but this is a %s function; use Run", entry, evalType, c.Spec.EvalType)
		}
		evalType = abi.Scalar // the others are nested
	}
	if err == nil {
		err = layOut(calls[0])
	}
	if err != nil {
		p.close()
		return err
	}
	p.env.Context = context.WithoutCancel(ctx)
	p.env.Offer()
	return nil
}

// collect takes a batch through a flow and a last stage, and returns what comes out in one slot.
func (b *binding) collect(
	ctx context.Context, f *flow, batch arrow.RecordBatch, t arrow.DataType, slot int, last func(chunk.Stream) chunk.Stream,
) (arrow.Array, error) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.closed {
		return nil, usage("the bound call is closed")
	}
	rows, err := f.wrap(batch, 0)
	if err != nil {
		return nil, err
	}
	var pieces []arrow.ArrayData
	defer func() { arrays.Release(pieces...) }()
	source := func(_ context.Context, yield chunk.Yield) error { return yield(rows) }
	err = last(f.over(source))(ctx, func(c *chunk.Chunk) error {
		pieces = append(pieces, arrays.Slice(c.Columns[slot], 0, c.Rows))
		c.Release()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(pieces) == 1 {
		return array.MakeFromData(pieces[0]), nil
	}
	joined, err := arrays.Concat(b.planner.Allocator, t, pieces)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return array.MakeFromData(joined), nil
}

func (b *binding) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed = true
		b.planner.close()
	}
	return nil
}
