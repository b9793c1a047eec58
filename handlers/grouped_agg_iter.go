package handlers

import (
	"slices"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/chunk"
	"github.com/wasmudf/wasmudf/internal/regroup"
	"github.com/wasmudf/wasmudf/internal/transfer"
)

// A grouped_agg_iter gives one value for each group, whose rows it reads batch by batch.
func init() { register(aggregate(abi.GroupedAggIter)) }

func aggregate(evalType abi.EvalType) *handler {
	return &handler{
		evalType:  evalType,
		category:  groupedCategory,
		family:    "aggregates",
		rowErrors: true,
		framedAs:  abi.WindowAgg,
		plan:      planAggregates,
		contract:  valuePerGroup,
	}
}

// planAggregates gives the keys and then each call's result.
func planAggregates(p *planner, calls []*call) (output, error) {
	f := p.input
	key, args, err := f.aggregateInputs(calls)
	if err == nil {
		err = f.group(calls[0], key, args, 1)
	}
	if err != nil {
		return output{}, err
	}
	f.countGroups()
	results := f.aggregate(calls, len(key.Report))
	out := f.carry(key.Report)
	for i := range out.slots {
		out.slots[i] = i
	}
	out.stream = f.stream().Each(func(c *chunk.Chunk, yield chunk.Yield) error {
		rows := chunk.Chunk{Columns: slices.Concat(c.Keys, c.Results)}
		return yield(rows.Slice(0, c.Finished()))
	})
	return out, out.place(results, false)
}

// aggregateInputs plans the key and each call's arguments, whose slots it returns, and binds the calls.
func (f *flow) aggregateInputs(calls []*call) (key regroup.Key, args []int, err error) {
	for _, c := range calls {
		if _, err = f.arguments(c); err == nil {
			err = c.bind()
		}
		if err != nil {
			return key, nil, err
		}
		args = append(args, c.columns[abi.StreamInput]...)
	}
	key, err = f.key(calls[0], f.planner.GroupBy)
	return key, args, err
}

// aggregate chains the calls over a flow of groups. Each appends to the chunks' Results, whose
// columns get the slots from first on.
func (f *flow) aggregate(calls []*call, first int) []result {
	results := make([]result, len(calls))
	chain := func(whole bool) {
		for i, c := range calls {
			if (c.streamingForm() != "") == whole {
				f.then(c.eachStretch)
				results[i] = newResult(c, first)
				first += len(results[i].slots)
			}
		}
	}
	// Iterators go first, so that only columns which some call takes whole are ever joined.
	chain(false)
	var wholeArgs []int
	for _, c := range calls {
		if c.streamingForm() != "" {
			wholeArgs = append(wholeArgs, c.columns[abi.StreamInput]...)
		}
	}
	f.keep(wholeArgs)
	f.joinGroups(abi.StreamInput, calls...)
	chain(true)
	return results
}

// valuePerGroup is the contract of one value for each group, in order. It hands each chunk on with
// the values of the groups that end in it.
func valuePerGroup(r *guestRun) contract {
	c := r.call
	// waiting are the values of the groups from handed up to emitted.
	var waiting []*chunk.Chunk
	var handed, emitted uint64
	started := false
	take := func(n int) (*chunk.Chunk, error) {
		if len(waiting) == 0 {
			return c.noResults()
		}
		if waiting[0].Rows < n {
			joined, err := chunk.Concat(c.planner.Allocator, waiting)
			if err != nil {
				return nil, err
			}
			chunk.ReleaseAll(waiting)
			waiting = []*chunk.Chunk{joined}
		}
		head := waiting[0]
		defer head.Release()
		if waiting[0] = head.Slice(n, head.Rows); n == head.Rows {
			waiting[0].Release()
			waiting = waiting[1:]
		}
		return head.Slice(0, n), nil
	}
	return contract{
		delivered: func(in *chunk.Chunk) error {
			if !started {
				started, handed, emitted = true, in.FirstGroup, in.FirstGroup
			}
			return nil
		},
		emitted: func(e transfer.Emission) error {
			if total := emitted + uint64(e.Rows.Len()); total > r.seen {
				return c.broke("it must give one value for each group, but gave %d too many", total-r.seen)
			}
			place := func(index int) int64 { return int64(emitted) + int64(index) }
			return c.accept(e, place, func(values *chunk.Chunk) error {
				waiting, emitted = append(waiting, values.Slice(0, values.Rows)), emitted+uint64(values.Rows)
				return nil
			})
		},
		passed: func(in *chunk.Chunk) error {
			if handed += uint64(in.Finished()); handed > emitted {
				return c.broke("it must give one value for each group, but moved on with %d missing", handed-emitted)
			}
			values, err := take(in.Finished())
			if err != nil {
				return err
			}
			out := *in
			in.Columns, in.Keys, in.Results = nil, nil, nil
			out.Results = append(out.Results, values.Columns...)
			return r.output(&out)
		},
		release: func() { chunk.ReleaseAll(waiting) },
	}
}
