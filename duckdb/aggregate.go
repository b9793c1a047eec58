//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/handlers"
)

// state is what DuckDB keeps for a group, in its own memory.
type state = handlers.Group

const _ = uint(C.STATE_BYTES - unsafe.Sizeof(state{}))

func statesAt(first *C.duckdb_aggregate_state, count C.idx_t) []*state {
	return unsafe.Slice((**state)(unsafe.Pointer(first)), count)
}

func isEmpty(s *state) bool { return *s == state{} }

func (b *binding) accumulator() *handlers.Accumulator { return b.call.(*handlers.Accumulator) }

var errGivenUp = errors.New("wasmudf gave up an aggregate, as its module's groups passed their limit of memory (memory_limit)")

// eachBinding visits the stretches of states that have at most one binding among them, which is nil if all are empty.
func eachBinding(states []*state, visit func(b *binding, from, to int) error) error {
	at := 0
	for a, own := range handlers.ByAccumulator(states) {
		found, _ := bindingsByCall.Load(a)
		b, _ := found.(*binding)
		if b == nil && slices.ContainsFunc(own, func(s *state) bool { return !isEmpty(s) }) {
			return errGivenUp
		}
		if err := visit(b, at, at+len(own)); err != nil {
			return err
		}
		at += len(own)
	}
	return nil
}

// failedWith takes the outcome of adding to states. An accumulator refuses another's groups, but cannot say why they came.
func (b *binding) failedWith(states []*state, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(eachBinding(states, func(other *binding, _, _ int) error {
		if other == nil || other == b {
			return nil
		}
		return b.function.errorf("its constants must be the same for all rows, and its module must not be loaded again during a query")
	}), b.failed(err))
}

func (e *entry) update(input C.duckdb_data_chunk, states []*state) error {
	return e.use(input, func(b *binding, batch arrow.RecordBatch) error {
		return b.failedWith(states, b.accumulator().Add(context.Background(), batch, states))
	})
}

func combine(sources, targets []*state) error {
	return eachBinding(sources, func(b *binding, from, to int) error {
		if b == nil {
			return nil
		}
		return b.failedWith(targets[from:to], b.accumulator().Combine(context.Background(), sources[from:to], targets[from:to]))
	})
}

func (e *entry) finalize(states []*state, output C.duckdb_vector, at int) error {
	return eachBinding(states, func(b *binding, from, to int) error { return e.finish(b, states[from:to], output, at+from) })
}

// finish gives a group without rows what the function does. If that needs constants, it gives null, as they come only with rows.
func (e *entry) finish(b *binding, states []*state, output C.duckdb_vector, at int) error {
	if b == nil {
		f, err := e.function()
		if err != nil {
			return err
		}
		if !f.knowsEmpty() {
			return f.write(output, at, array.MakeArrayOfNull(memory.DefaultAllocator, f.result.arrow, len(states)))
		}
		if b, err = f.hold(f.noArguments()); err != nil {
			return err
		}
		defer b.release()
	}
	f, groups := b.function, states
	if !f.knowsEmpty() && slices.ContainsFunc(states, isEmpty) {
		groups = slices.DeleteFunc(slices.Clone(states), isEmpty)
	}
	results, err := b.accumulator().Finish(context.Background(), groups)
	if err != nil {
		return b.failed(err)
	}
	if len(groups) == len(states) {
		return f.write(output, at, results)
	}
	defer results.Release()
	none, next := array.MakeArrayOfNull(memory.DefaultAllocator, f.result.arrow, 1), int64(0)
	for i := 0; i < len(states) && err == nil; i++ {
		result := array.NewSlice(none, 0, 1)
		if !isEmpty(states[i]) {
			result, next = array.NewSlice(results, next, next+1), next+1
		}
		err = f.write(output, at+i, result)
	}
	return err
}

// knowsEmpty reports whether the function can be called for a group without rows.
func (f *function) knowsEmpty() bool { return len(f.spec.Constants) == 0 && !f.givesLists }

// noArguments has a column of nulls for each that must be given.
func (f *function) noArguments() *arguments {
	args := &arguments{}
	for i, p := range slices.DeleteFunc(slices.Clone(f.columns), func(p abi.Field) bool { return p.Optional || p.Repeated }) {
		args.fields = append(args.fields, arrow.Field{Name: parameterName(p, i), Type: arrow.Null, Nullable: true})
	}
	return args
}

func destroy(states []*state) {
	for a, own := range handlers.ByAccumulator(states) {
		if a != nil {
			a.Drop(own)
		}
	}
}
