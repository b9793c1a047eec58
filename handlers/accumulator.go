package handlers

import (
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/exec/accumulate"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
	"github.com/wasmudf/wasmudf/runtime"
)

// Group is the handle of one group of an [Accumulator]. It has 8 bytes and no pointers, so a query engine may keep it
// in memory of its own, and move it. The zero value is a group without rows.
type Group = accumulate.Ref

// Accumulator is a call of an aggregate or a grouped map, for a query engine that keeps a little state for each group and
// calls back to update, combine and finalize it, as DuckDB does. That state is a [Group]. The Accumulator holds the
// groups' data, within the tenant's Limits.HostMemory: the partial results of a mergeable aggregate, or the rows of any other
// function. With many groups it takes spare instances, and gives them back when other plans are waiting.
//
// It is safe for concurrent use, as long as no call changes a group that another call is using. Rows are evaluated in bulk,
// so a row's error may come from a later call than the one that added the row. When a call fails, its groups give that
// error from then on, and so do all groups that have shared a call with them. Their rows are freed at once, because a
// query engine may never drop them.
type Accumulator struct {
	binding
	call  *call
	store accumulate.Store
	field arrow.Field
	// finish evaluates groups of what the store holds.
	finish func(context.Context, []*Group) (arrow.Array, error)
	// additions has those that are not in use.
	additions sync.Pool
}

var accumulated = []abi.EvalType{abi.MergeableAgg, abi.GroupedAgg, abi.GroupedAggIter, abi.GroupedMap, abi.GroupedMapIter}

// BindAccumulator is like [Bind], for one call of an aggregate or a grouped map. For a grouped map, Plan.GroupBy names the key
// columns, whose values must be the same in all rows of a group.
func BindAccumulator(ctx context.Context, plan Plan, schema *arrow.Schema) (*Accumulator, error) {
	if len(plan.Calls) == 0 || plan.Calls[0].Func == nil || len(plan.OrderBy) > 0 || plan.Frame != nil || plan.Step != 0 {
		return nil, usage("BindAccumulator takes one call, and no order, frame or step")
	}
	spec, a := plan.Calls[0].Func.Spec(), &Accumulator{}
	if !slices.Contains(accumulated, spec.EvalType) {
		return nil, usage("BindAccumulator takes aggregates and grouped maps, but %s is a %s function", spec.Name, spec.EvalType)
	}
	err := a.bind(ctx, "BindAccumulator", spec.EvalType, plan, schema, func(c *call) error {
		p := c.planner
		a.call, a.store.Mem, a.store.Account, a.store.Limits = c, p.Allocator, p.env.Tenant.HostMemory(), p.env.Limits
		if len(p.GroupBy) != len(c.Spec.Key) {
			return c.usage("its key has %s, but the plan names %d", fault.Count(len(c.Spec.Key), "column"), len(p.GroupBy))
		}
		if c.Traits.TakesRows {
			return a.planMap(c, p.input)
		}
		return a.planAggregate(c, p.input)
	})
	if err != nil {
		a.store.Close()
		return nil, err
	}
	a.additions.New, a.store.Owner = a.newAddition, a
	return a, nil
}

func (a *Accumulator) planAggregate(c *call, f *flow) (err error) {
	p := c.planner
	if _, _, err = f.aggregateInputs([]*call{c}); err != nil {
		return err
	}
	args, last := c.Slots[wire.StreamInput], c.inBatches(c.Call)
	err = a.keepRows(f, args)
	if a.field = c.Result; c.Traits.Mergeable && err == nil {
		stages := c.inline(true)
		withoutErrors := func(stage regroup.Stage) regroup.Stage {
			return func(s chunk.Stream) chunk.Stream { return stage(s.Edit(p.appendNoErrors)) }
		}
		a.store.Add, a.store.Merge, last = stages.Add, withoutErrors(stages.Merge), withoutErrors(stages.Finish)
		if width := c.numberedWidth(); width > 0 {
			slots := append(slices.Clip(args), len(f.fields))
			byNumber := c.InPhase(driver.Phase{Number: wire.PhaseAddByNumber, Slots: slots, Last: true, Inline: true})
			a.store.Add, a.store.StartTally = byNumber.Stage, byNumber.StartTally
			a.store.MostNumbered, a.store.MostIdle = min(numberedBytes, p.env.Limits.Bytes)/width, 4*uint64(p.Workers)
		}
		a.store.Empty.Release()
		a.store.Empty.Columns = make([]arrow.ArrayData, 1)
		a.store.Empty.Columns[0], err = arrays.Gather(p.Allocator, c.Partial.Type, nil, nil)
	}
	a.finish = func(ctx context.Context, groups []*Group) (values arrow.Array, err error) {
		err = a.store.Read(ctx, groups, math.MaxInt, func(s chunk.Stream) error {
			joined, err := last(s).Results(0).Join(ctx, p.Allocator)
			if joined == nil && err == nil {
				values = array.MakeArrayOfNull(p.Allocator, a.field.Type, 0)
			} else if err == nil {
				values = array.MakeFromData(joined.Columns[0])
			}
			joined.Release()
			return err
		})
		return values, err
	}
	return err
}

func (a *Accumulator) planMap(c *call, f *flow) (err error) {
	p, key, fields := c.planner, regroup.Key{Names: c.planner.GroupBy, Input: f.name}, []arrow.Field(nil)
	for i, name := range key.Names {
		slot, err := f.column(name)
		var field arrow.Field
		if err == nil {
			slot, field, err = f.convertDeclared(c, slot, c.Spec.Key[i], false)
		}
		if err != nil {
			return c.Named(err)
		}
		if err := keyorder.Check(field.Type); err != nil {
			return c.usage("%v", err)
		}
		key.By, fields = append(key.By, slot), append(fields, field)
	}
	if key.Report = key.By; fields != nil {
		c.Request.Key = arrow.StructOf(fields...)
	}
	if c.Request.Input, err = f.rows(c, wire.StreamInput, c.Spec.Input); err == nil {
		err = c.bind()
	}
	if err != nil {
		return err
	}
	oneKey := func(groups *chunk.Chunk) error {
		if groups.EndGroup() > 1 {
			return c.Errorf(runtime.ErrInput, "the key must be the same in all rows of a group: group by its columns")
		}
		return nil
	}
	a.field = c.listField()
	stage := c.inBatches(c.Call)
	a.finish = func(ctx context.Context, groups []*Group) (arrow.Array, error) {
		lists := newLists(c, len(groups))
		defer lists.release()
		// A guest does not say where a group's output ends, so each has a task.
		err := a.store.Read(ctx, groups, 1, func(s chunk.Stream) error {
			return s(ctx, func(group *chunk.Chunk) error {
				defer group.Release()
				rows := chunk.Of(group.Slice(0, group.Rows))
				return stage(regroup.Cut(rows.Limit(p.env.Limits), p.Allocator, key).Edit(oneKey))(ctx, func(out *chunk.Chunk) error {
					lists.counts[group.FirstGroup] += out.Rows
					lists.add(out, 0)
					return nil
				})
			})
		})
		if err != nil {
			return nil, err
		}
		return lists.finish()
	}
	return a.keepRows(f, slices.Concat(key.By, c.Slots[wire.StreamInput]))
}

// keepRows has the store keep some slots of the flow's rows.
func (a *Accumulator) keepRows(f *flow, slots []int) error {
	f.keep(slots)
	none, err := f.noRows()
	defer none.Release()
	if err == nil {
		a.store.Empty = none.Only(slots)
	}
	return err
}

// Field gives the name and type of the result. That of a grouped map is a list of its rows.
func (a *Accumulator) Field() arrow.Field { return a.field }

// Add adds row i of a batch to groups[i]. It keeps no part of the batch.
func (a *Accumulator) Add(ctx context.Context, batch arrow.RecordBatch, groups []*Group) error {
	if int64(len(groups)) != batch.NumRows() {
		return a.call.usage("%d rows came with %d groups", batch.NumRows(), len(groups))
	}
	add := a.additions.Get().(*addition)
	defer a.additions.Put(add)
	return a.spoil(groups, a.whileOpen(func() (err error) {
		if add.rows, err = a.planner.input.wrap(batch, 0); err != nil {
			return err
		}
		defer add.forget()
		add.ctx, add.groups = ctx, groups
		return add.stream(ctx, add.put)
	}))
}

// addition is the input's stages, joined once for any number of calls of Add. One goroutine uses it at a time.
type addition struct {
	stream chunk.Stream
	put    chunk.Yield

	ctx    context.Context
	rows   *chunk.Chunk
	groups []*Group
}

func (a *Accumulator) newAddition() any {
	add := &addition{}
	add.stream = a.planner.input.over(func(_ context.Context, yield chunk.Yield) error { return yield(add.rows) })
	add.put = func(rows *chunk.Chunk) error {
		own := add.groups[:rows.Rows]
		add.groups = add.groups[rows.Rows:]
		return a.placeless(a.store.Put(add.ctx, rows, own))
	}
	return add
}

func (a *addition) forget() { *a = addition{stream: a.stream, put: a.put} }

// Combine appends the rows of from[i] to those of into[i], for each i in turn. from[i] keeps its rows. A group that
// gets no rows stays the zero value.
func (a *Accumulator) Combine(ctx context.Context, from, into []*Group) error {
	if len(from) != len(into) {
		return a.call.usage("%d groups cannot be combined with %d", len(from), len(into))
	}
	return a.spoil(into, a.whileOpen(func() error { return a.placeless(a.store.Combine(ctx, from, into)) }))
}

// Finish returns the result of each group, and the caller releases it. The groups stay as they are. An aggregate is
// called for a group without rows too, and a map is not.
func (a *Accumulator) Finish(ctx context.Context, groups []*Group) (results arrow.Array, err error) {
	err = a.whileOpen(func() error {
		results, err = a.finish(ctx, groups)
		return a.placeless(err)
	})
	return results, a.spoil(groups, err)
}

func (a *Accumulator) spoil(groups []*Group, err error) error {
	if err != nil {
		a.store.Spoil(groups, err)
	}
	return err
}

// Drop leaves the groups without rows. Their memory is freed once those that have shared a call with them are dropped too.
func (a *Accumulator) Drop(groups []*Group) {
	_ = a.whileOpen(func() error { // after Close there is nothing to free
		a.store.Drop(groups)
		return nil
	})
}

// HasGroups reports whether any group has rows, and has not been dropped.
func (a *Accumulator) HasGroups() bool { return a.store.HasGroups() }

// ByAccumulator finds the accumulators that groups belong to, for a query engine whose callbacks get only the groups. It cuts
// groups wherever their accumulator changes, and yields each part with its accumulator. A zero Group fits in any part. The
// accumulator is nil if it is closed, or if the part has only zero Groups.
func ByAccumulator(groups []*Group) iter.Seq2[*Accumulator, []*Group] {
	return func(yield func(*Accumulator, []*Group) bool) {
		for owner, own := range accumulate.ByOwner(groups) {
			if a, _ := owner.(*Accumulator); !yield(a, own) {
				return
			}
		}
	}
}

// Close waits for the calls under way, frees all groups, and gives the instances back.
func (a *Accumulator) Close() error {
	defer a.store.Close()
	return a.close()
}

// placeless takes off an error the number of a row, which counts among those that were waiting.
func (a *Accumulator) placeless(err error) error {
	return fault.Amend(a.call.Named(err), func(e *runtime.Error) { e.Row = 0 })
}
