//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"context"
	"iter"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/handlers"
)

// state is what DuckDB keeps for a group, in its own memory.
type state struct {
	group handlers.Group
	// binding is 0 until the group has rows. The state then holds it.
	binding uint32
}

const _ = uint(C.STATE_BYTES - unsafe.Sizeof(state{}))

func statesAt(first *C.duckdb_aggregate_state, count C.idx_t) []*state {
	return unsafe.Slice((**state)(unsafe.Pointer(first)), count)
}

// groupsOf relies on a state starting with its group.
func groupsOf(states []*state) []*handlers.Group {
	return unsafe.Slice((**handlers.Group)(unsafe.Pointer(unsafe.SliceData(states))), len(states))
}

func (b *binding) accumulator() *handlers.Accumulator { return b.call.(*handlers.Accumulator) }

// claims has states hold a binding that the caller holds. They count once it is settled.
type claims struct {
	binding *binding
	count   int64
}

func (c *claims) add(s *state) error {
	if s.binding == 0 {
		s.binding, c.count = c.binding.id, c.count+1
	} else if s.binding != c.binding.id {
		return c.binding.clash(s)
	}
	return nil
}

func (c *claims) settle() { c.binding.holders.Add(c.count) }

func (b *binding) clash(s *state) error {
	return bindingOf(s.binding).failed(b.function.errorf("its constants must be the same for all rows, and its module must not be loaded again during a query"))
}

// byBinding yields the stretches of states that have at most one binding among them, which is nil if none has any.
func byBinding(states []*state) iter.Seq2[*binding, [2]int] {
	return func(yield func(*binding, [2]int) bool) {
		for from, to := 0, 0; from < len(states); from = to {
			var id uint32
			for ; to < len(states) && (id == 0 || states[to].binding == 0 || states[to].binding == id); to++ {
				id |= states[to].binding
			}
			var b *binding
			if id != 0 {
				b = bindingOf(id)
			}
			if !yield(b, [2]int{from, to}) {
				return
			}
		}
	}
}

func (e *entry) update(input C.duckdb_data_chunk, states []*state) error {
	return e.use(input, func(b *binding, batch arrow.RecordBatch) error {
		claimed := claims{binding: b}
		defer claimed.settle()
		err := b.accumulator().Add(context.Background(), batch, groupsOf(states), func(g *handlers.Group) {
			(*state)(unsafe.Pointer(g)).binding, claimed.count = b.id, claimed.count+1
		})
		for i := 0; err != nil && i < len(states); i++ { // an accumulator refuses another's groups, but cannot say why they came
			if s := states[i]; !isEmpty(s) && s.binding != b.id {
				err = b.clash(s)
				break
			}
		}
		return b.failed(err)
	})
}

func isEmpty(s *state) bool { return s.binding == 0 }

func combine(from, into []*state) error {
	for b, span := range byBinding(from) {
		if b == nil {
			continue
		}
		if err := b.combine(from[span[0]:span[1]], into[span[0]:span[1]]); err != nil {
			return err
		}
	}
	return nil
}

// combine goes pair by pair, as in a window with DISTINCT each target is the next source.
func (b *binding) combine(from, into []*state) error {
	claimed := claims{binding: b}
	defer claimed.settle()
	kept := 0
	for i, source := range from {
		if isEmpty(source) {
			if kept == i { // the arrays are DuckDB's
				from, into = slices.Clone(from), slices.Clone(into)
			}
			continue
		}
		if err := claimed.add(into[i]); err != nil {
			return b.failed(err)
		}
		if kept < i {
			from[kept], into[kept] = source, into[i]
		}
		kept++
	}
	return b.failed(b.accumulator().Combine(context.Background(), groupsOf(from[:kept]), groupsOf(into[:kept])))
}

func (e *entry) finalize(states []*state, output C.duckdb_vector, at int) error {
	for b, span := range byBinding(states) {
		if err := e.finish(b, states[span[0]:span[1]], output, at+span[0]); err != nil {
			return err
		}
	}
	return nil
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
		defer b.release(1)
	}
	f, groups := b.function, states
	if !f.knowsEmpty() && slices.ContainsFunc(states, isEmpty) {
		groups = slices.DeleteFunc(slices.Clone(states), isEmpty)
	}
	results, err := b.accumulator().Finish(context.Background(), groupsOf(groups))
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
	for b, span := range byBinding(states) {
		if b == nil {
			continue
		}
		own, held := states[span[0]:span[1]], 0
		b.accumulator().Drop(groupsOf(own))
		for _, s := range own {
			if !isEmpty(s) {
				s.binding, held = 0, held+1
			}
		}
		b.release(held)
	}
}
