package handlers

import (
	"slices"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// A grouped_agg_iter gives one value for each group, whose rows it reads batch by batch.
func init() { register(abi.GroupedAggIter, planAggregates) }

// planAggregates gives the keys and then each call's result.
func planAggregates(p *planner, calls []*call) (output, error) {
	f := p.input
	if p.Step == Final {
		return f.finalStep(calls)
	}
	key, args, err := f.aggregateInputs(calls)
	if err != nil {
		return output{}, err
	}
	mergeable, others := splitMergeable(calls)
	if len(others) == 0 && f.hashes && len(key.By) > 0 {
		f.addInBlocks(calls, key, args)
		return f.groupRows(key, calls, f.finish(calls, len(key.Report), partialSlots(len(key.Report), calls)))
	}
	if err := f.group(calls[0], key, args, 1); err != nil {
		return output{}, err
	}
	results := f.aggregate(others, len(key.Report)+len(mergeable)*p.resultWidth(), argumentSlots(mergeable))
	if len(mergeable) > 0 {
		results = append(results, f.mergeInPieces(mergeable, key, len(others) > 0)...)
	}
	return f.groupRows(key, calls, results)
}

// groupRows makes a row of each group of the flow.
func (f *flow) groupRows(key regroup.Key, calls []*call, results []result) (output, error) {
	f.countGroups()
	out := f.carry(key.Report)
	out.slots = series(0, len(key.Report))
	out.stream = f.stream().Results(len(key.Report))
	return out, out.place(inOrderOf(calls, results), false)
}

func inOrderOf(calls []*call, results []result) []result {
	slices.SortFunc(results, func(a, b result) int { return slices.Index(calls, a.call) - slices.Index(calls, b.call) })
	return results
}

// argumentSlots are those of all the calls.
func argumentSlots(calls []*call) (slots []int) {
	for _, c := range calls {
		slots = append(slots, c.Slots[wire.StreamInput]...)
	}
	return slots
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
	}
	key, err = f.key(calls[0], f.planner.GroupBy)
	return key, argumentSlots(calls), err
}

// aggregate chains the calls over a flow of groups, which keeps the later slots. Each appends to the chunks'
// Results, whose columns get the slots from first on.
func (f *flow) aggregate(calls []*call, first int, later []int) (results []result) {
	chain := func(calls []*call) {
		for _, c := range calls {
			f.then(c.Stage)
			results = append(results, newResult(c, first))
			first += f.planner.resultWidth()
		}
	}
	// Iterators go first, so that their columns are not joined.
	whole, iterators := divide(calls, (*call).TakesWholeGroups)
	chain(iterators)
	f.keep(argumentSlots(whole), later)
	f.joinGroups(wire.StreamInput, whole...)
	chain(whole)
	return results
}

// resultWidth is how many columns an aggregate's result has.
func (p *planner) resultWidth() int {
	if p.NullOnError {
		return 2
	}
	return 1
}

func divide(calls []*call, test func(*call) bool) (yes, no []*call) {
	for _, c := range calls {
		if test(c) {
			yes = append(yes, c)
		} else {
			no = append(no, c)
		}
	}
	return yes, no
}
