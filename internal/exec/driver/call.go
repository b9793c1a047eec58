// Package driver is the host's side of docs/reference/abi.md. It makes a call of a function into a stage of a
// stream: it feeds chunks to guests, holds them to their contract, and yields what they emit. It plans
// nothing, so chunks come to it already cast, grouped and cut to size.
//
// A [Call] goes through [NewCall], [Env.Reserve], [Call.Bind], one of its stages, and [Env.Close].
//
// A session is an instance that is bound to a call. A task is one call of a session's run export, over
// a part of the input. A stage cuts its input into tasks, and workers do them, each with a session of
// its own. Within a task, cursors answer the guest's next, and a contract checks what it emits.
package driver

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/evaltype"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// dataStreams is the number of streams that carry batches.
const dataStreams = wire.StreamTimers + 1

// Env is what the calls of one plan share. Only Counters may change while a stage runs.
type Env struct {
	// Context is the user's. Unlike a stage's, it stops guests at once.
	Context   context.Context
	Tenant    guest.Tenant
	Allocator memory.Allocator
	// Limits are those of a batch. Stages take their input as it comes, so the planner cuts it to size.
	Limits chunk.Limits
	// Workers bounds the instances of each call, and Fresh asks for ones that have run nothing else.
	Workers int
	Fresh   bool
	// Inline makes a call that has a task for each batch do it on the caller's goroutine. Its stage may
	// then be used again, and by several goroutines at once.
	Inline bool
	// KeyNames name a group's key in errors.
	KeyNames []string
	// LocalZone and SessionZone go into each bind request.
	LocalZone, SessionZone string

	Counters Counters
	lease
}

// Counters add up what the calls have done. A guest's time and memory count once its instance is given back.
type Counters struct {
	// Groups counts only those of a PairedStage. The planner adds the others, which calls may share.
	Batches, Groups, GuestTime, PeakMemory atomic.Int64
}

func (c *Counters) addUsage(u guest.Usage) {
	c.GuestTime.Add(int64(u.Time))
	for peak := c.PeakMemory.Load(); peak < u.PeakMemory && !c.PeakMemory.CompareAndSwap(peak, u.PeakMemory); {
		peak = c.PeakMemory.Load()
	}
}

// Call is one use of a function in a plan.
type Call struct {
	Spec *abi.Function
	// Traits are zero if the eval type is unknown. Such a call is good only for errors.
	Traits evaltype.Traits

	// The planner sets these before Bind.

	// As names the result, and Type is what it is cast to. Both are optional.
	As   string
	Type arrow.DataType
	// NullOnError makes a row's error give null, and its text in a further column.
	NullOnError bool
	// Request needs its schemas and clocks. Bind fills in the rest.
	Request transfer.Request
	// Slots are the columns of each stream's chunks that the guest gets.
	Slots [dataStreams][]int
	// ArgumentNames are the columns of a call that takes arguments, for errors.
	ArgumentNames []string
	// Kept are the slots that a table function's rows carry.
	Kept []int
	// Waiting holds the rows that a scalar over a whole stream has read, until their values come.
	Waiting spill.Space
	// OpenState gives a stateful function's task its state. The context ends when no more output is wanted.
	OpenState func(stopping context.Context) State

	// Result is set by Bind. It is the result after the cast, and emits is as the guest gives it.
	Result arrow.Field
	emits  arrow.Field
	// plain is Result with its extensions in its metadata, and extended says that the two differ.
	plain    arrow.Field
	extended bool

	// Partial is set by Bind for a mergeable aggregate. It has the result's name, and is nullable.
	Partial arrow.Field

	// base is the call that sessions are bound to: this one, unless it comes from InPhase.
	base  *Call
	phase Phase

	env *Env
	fn  *guest.Func
	// first is the session that was reserved with the plan. In an inline call, pool has it.
	first *session
	pool  *sessionPool
}

// NewCall returns a call that has no instance yet. The env need not be complete until Reserve.
func NewCall(env *Env, fn *guest.Func) *Call {
	c := &Call{Spec: &fn.Spec, env: env, fn: fn}
	c.base = c
	c.Traits, _ = evaltype.Of(fn.Spec.EvalType)
	c.Request.ProcessingTime, c.Request.Watermark = wire.NoClock, wire.NoClock
	return c
}

func (c *Call) resultName() string { return cmp.Or(c.As, c.Spec.Name) }

// Declared resolves a field of the function's manifest entry.
func (c *Call) Declared(f abi.Field) (arrow.Field, error) {
	field, err := types.FromField(f)
	if err != nil {
		return field, c.Errorf(fault.ErrModule, "in its manifest entry, %v", err)
	}
	return field, nil
}

// Errorf returns an error that names the function.
func (c *Call) Errorf(code fault.Code, format string, args ...any) *fault.Error {
	return &fault.Error{Code: code, Func: c.Spec.Name, Message: fmt.Sprintf(format, args...)}
}

// Broke reports a guest that broke a rule.
func (c *Call) Broke(format string, args ...any) error {
	return c.Errorf(fault.ErrContract, format, args...)
}

// Named adds the call's function to an error that names none.
func (c *Call) Named(err error) error {
	return fault.Amend(err, func(e *fault.Error) {
		if e.Func == "" {
			e.Func = c.Spec.Name
		}
	})
}
