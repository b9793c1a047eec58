package handlers

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
)

// BoundAggregate is a call of a mergeable aggregate, for a query engine that numbers the groups and keeps their
// partial results itself, and so can spill or shuffle them. It keeps nothing between calls. An engine that has
// only a little state for each group uses an [Accumulator] instead.
//
// It is safe for concurrent use, and holds instances as a [Bound] does. Its methods work on the calling goroutine,
// and the caller releases what they return. A function's error names the group by its number, and does not affect
// later calls.
type BoundAggregate struct {
	binding
	call   *call
	stages regroup.Merger
	// partials takes the caller's to the declared type.
	partials    *flow
	partialSlot int
}

// BindAggregate is like [Bind], for one call of a mergeable aggregate. Its arguments may be nested scalar calls.
func BindAggregate(ctx context.Context, plan Plan, schema *arrow.Schema) (*BoundAggregate, error) {
	if len(plan.GroupBy)+len(plan.OrderBy) > 0 || plan.Frame != nil || plan.Step != 0 {
		return nil, usage("BindAggregate takes no keys, order, frame or step")
	}
	a := &BoundAggregate{}
	err := a.bind(ctx, "BindAggregate", abi.MergeableAgg, plan, schema, func(c *call) (err error) {
		p := c.planner
		if _, _, err = p.input.aggregateInputs([]*call{c}); err != nil {
			return err
		}
		p.input.keep(argumentSlots([]*call{c}))
		p.env.KeyNames = []string{"group"}
		a.call, a.stages = c, c.inline(true)
		a.partials = p.newFlow("partials", arrow.NewSchema([]arrow.Field{c.Partial}, nil))
		a.partialSlot, err = a.partials.partialColumn(c, c.Partial)
		return err
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Field gives the name and type of the result.
func (a *BoundAggregate) Field() arrow.Field { return a.call.Result }

// PartialType gives the struct type of the partial results. They can be merged by any module whose function
// declares the same type.
func (a *BoundAggregate) PartialType() arrow.DataType { return a.call.Partial.Type }

// Add returns a partial result for each of count groups. groups[i] is the group of row i, and is less than count.
// A group's rows are added in their order. A group without rows gets the function's zero value.
//
// The call takes time for every group, so number only the groups that the batch has.
func (a *BoundAggregate) Add(ctx context.Context, batch arrow.RecordBatch, groups []uint32, count int) (arrow.Array, error) {
	return a.evaluate(ctx, a.planner.input, batch, groups, count, a.stages.Add, a.PartialType())
}

// Merge returns a partial result for each of count groups. groups[i] is the group of partial i, and is less than
// count. A group's partials are merged in their order. A null partial stands for no rows.
func (a *BoundAggregate) Merge(ctx context.Context, partials arrow.Array, groups []uint32, count int) (arrow.Array, error) {
	return a.fromPartials(ctx, partials, groups, count, a.stages.Merge, a.PartialType())
}

// Finish returns the result of each partial. A null partial stands for no rows.
func (a *BoundAggregate) Finish(ctx context.Context, partials arrow.Array) (arrow.Array, error) {
	return a.fromPartials(ctx, partials, series[uint32](0, partials.Len()), partials.Len(), a.stages.Finish, a.Field().Type)
}

// Close waits for the calls under way, and gives the instances back.
func (a *BoundAggregate) Close() error { return a.close() }

func (a *BoundAggregate) fromPartials(
	ctx context.Context, partials arrow.Array, groups []uint32, count int, stage regroup.Stage, gives arrow.DataType,
) (arrow.Array, error) {
	if !sameType(partials.DataType(), a.PartialType()) {
		return nil, a.call.usage("its partials are %s, not %s", types.Name(a.PartialType()), types.Name(partials.DataType()))
	}
	schema := arrow.NewSchema([]arrow.Field{{Type: partials.DataType(), Nullable: true}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{partials}, int64(partials.Len()))
	defer batch.Release()
	return a.evaluate(ctx, a.partials, batch, groups, count, func(s chunk.Stream) chunk.Stream {
		return stage(s.Edit(func(c *chunk.Chunk) error {
			kept := arrays.Slice(c.Columns[a.partialSlot], 0, c.Rows)
			arrays.Release(c.Columns...)
			c.Columns = []arrow.ArrayData{kept}
			return a.planner.appendNoErrors(c)
		}))
	}, gives)
}

func (a *BoundAggregate) evaluate(
	ctx context.Context, f *flow, batch arrow.RecordBatch, groups []uint32, count int, stage regroup.Stage, gives arrow.DataType,
) (arrow.Array, error) {
	if int64(len(groups)) != batch.NumRows() || count < 0 || count > math.MaxInt32 || len(groups) > math.MaxInt32 {
		return nil, a.call.usage("%d rows came with %d numbers for %d groups", batch.NumRows(), len(groups), count)
	}
	if row := slices.IndexFunc(groups, func(n uint32) bool { return int(n) >= count }); row >= 0 {
		return nil, a.call.usage("row %d has the group number %d, but there are %d groups", row+1, groups[row], count)
	}
	mem := a.planner.Allocator
	return a.collect(ctx, f, batch, gives, 0, func(rows chunk.Stream) chunk.Stream {
		return stage(func(ctx context.Context, yield chunk.Yield) error {
			joined, err := rows.Join(ctx, mem)
			if joined == nil && err == nil {
				joined, err = f.noRows()
			}
			defer joined.Release()
			if err != nil || count == 0 {
				return err
			}
			arranged, err := regroup.ByNumber(mem, []*chunk.Chunk{joined}, slices.Clone(groups), count)
			if err != nil {
				return err
			}
			arranged.Keys = []arrow.ArrayData{arrays.FromValues(arrow.PrimitiveTypes.Uint32, series[uint32](0, count))}
			return yield(arranged)
		}).Results(0)
	})
}

// noRows returns a chunk with an empty column in each of the flow's slots that has a plain type.
func (f *flow) noRows() (*chunk.Chunk, error) {
	out := &chunk.Chunk{Columns: make([]arrow.ArrayData, len(f.fields))}
	for slot, field := range f.fields {
		plain, err := types.Plain(field)
		if err != nil {
			continue // no function takes it
		}
		if out.Columns[slot], err = arrays.Gather(f.planner.Allocator, plain.Type, nil, nil); err != nil {
			return out, err
		}
	}
	return out, nil
}
