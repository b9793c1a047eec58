package handlers

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/runtime"
)

// Bound is a scalar call, bound once to be evaluated batch by batch. It is safe for concurrent use.
//
// Until it is closed, it holds up to Plan.Workers instances for each of its calls. When other plans are waiting for
// instances, it gives back all of its idle ones but one. An instance that fails is replaced.
type Bound struct {
	binding
	result result
	// evaluations has those that are not in use.
	evaluations sync.Pool
}

// Bind prepares a plan of one scalar call for batches of a schema. The call's arguments may be nested scalar calls.
// Of the plan's settings it uses BatchRows, Workers, Fresh, Allocator and the two zones. The context covers only
// the binding. The caller must close the result.
//
// Names are looked up only here. Each batch must have the schema's columns in the schema's order.
func Bind(ctx context.Context, plan Plan, schema *arrow.Schema) (*Bound, error) {
	b := &Bound{}
	err := b.bind(ctx, "Bind", abi.Scalar, plan, schema, func(c *call) (err error) {
		b.result, err = b.planner.input.scalar(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.evaluations.New = func() any {
		return newEvaluation(b.planner.input, b.Field().Type, b.result.slots[0], func(s chunk.Stream) chunk.Stream { return s })
	}
	return b, nil
}

// Field gives the name and type of the result.
func (b *Bound) Field() arrow.Field { return b.result.fields[0] }

// Eval evaluates the call for each row of a batch, on the calling goroutine. The caller releases
// the result. A failure does not affect later batches.
func (b *Bound) Eval(ctx context.Context, batch arrow.RecordBatch) (arrow.Array, error) {
	e := b.evaluations.Get().(*evaluation)
	defer b.evaluations.Put(e)
	return b.run(ctx, e, batch)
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
	return b.run(ctx, newEvaluation(f, t, slot, last), batch)
}

func (b *binding) run(ctx context.Context, e *evaluation, batch arrow.RecordBatch) (results arrow.Array, err error) {
	err = b.whileOpen(func() error {
		results, err = e.of(ctx, batch)
		return err
	})
	return results, err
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

// whileOpen does some work, for which close waits.
func (b *binding) whileOpen(work func() error) error {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.closed {
		return usage("the bound call is closed")
	}
	return work()
}
