package handlers

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// A mergeable_agg takes a group in pieces. Each piece gives a partial, and the group's partials are merged from left to
// right. In the host a partial is two columns: the struct, and the text of an error that stands in its place. So
// an error waits for its group's turn, as that of any aggregate does.
//
//	keys in any order    blocks → add → fold by key → finish       addInBlocks
//	groups together      pieces → add → join by group → finish     mergeInPieces
func init() { register(abi.MergeableAgg, planAggregates) }

func splitMergeable(calls []*call) (mergeable, others []*call) {
	return divide(calls, func(c *call) bool { return c.Traits.Mergeable })
}

// series gives n numbers from first on.
func series[T int | uint32](first T, n int) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = first + T(i)
	}
	return all
}

// partialSlots are those of the calls' partials in rows that have so many columns before them.
func partialSlots(before int, calls []*call) []int { return series(before, 2*len(calls)) }

// A guest holds about numberedBytes of partials when it adds rows by number, each of at most widestNumbered.
const numberedBytes, widestNumbered = 4 << 20, 256

// numberedWidth is the size of the call's partial if it can add rows by number, or else 0.
func (c *call) numberedWidth() int {
	varies := types.Has(c.Partial, func(f arrow.Field) bool {
		id := f.Type.ID()
		return types.Width(f.Type) == 0 && id != arrow.STRUCT && id != arrow.BOOL
	})
	if width := types.UnitSize(c.Partial.Type); !varies && !c.TakesWholeGroups() && width <= widestNumbered {
		return max(width, 8)
	}
	return 0
}

// addInBlocks turns rows in any order into groups of partials, in the order of their keys.
func (f *flow) addInBlocks(calls []*call, key regroup.Key, args []int) {
	p := f.planner
	const shares = 2 // a block, and the partials
	widest, byNumber := 0, !slices.ContainsFunc(key.By, func(slot int) bool { return arrow.IsNested(f.fields[slot].Type.ID()) })
	for _, c := range calls {
		widest, byNumber = max(widest, c.numberedWidth()), byNumber && c.numberedWidth() > 0
	}
	f.keep(args, key.By)
	if byNumber {
		f.limit()
		f.then(func(s chunk.Stream) chunk.Stream {
			return regroup.Number(s, p.space(shares), key, args, numberedBytes/widest)
		})
		for i, c := range calls {
			slots := append(slices.Clip(c.Slots[wire.StreamInput]), len(f.fields))
			f.then(c.InPhase(driver.Phase{Number: wire.PhaseAddByNumber, Slots: slots, PassRows: i < len(calls)-1}).Stage)
		}
		f.restoreKeys(key)
	} else {
		f.then(func(s chunk.Stream) chunk.Stream {
			return regroup.Blocks(s, p.space(shares), key, args, f.batchLimits())
		})
		f.keep(args)
		f.restoreKeys(key)
		f.addPieces(calls)
	}
	keys := series(0, len(key.By))
	f.then(func(s chunk.Stream) chunk.Stream { return s.Results(len(keys)).Limit(p.env.Limits) })
	f.fold(calls, regroup.Key{By: keys, Report: keys}, partialSlots(len(keys), calls), shares)
}

// addPieces cuts a flow's groups into pieces, whose Results are each call's partial.
func (f *flow) addPieces(calls []*call) {
	f.then(func(s chunk.Stream) chunk.Stream { return regroup.Pieces(s, f.planner.Allocator) })
	for _, c := range calls {
		f.joinGroups(wire.StreamInput, c) // the call before may have cut them
		f.then(c.InPhase(driver.Phase{Number: wire.PhaseAdd, Slots: c.Slots[wire.StreamInput]}).Stage)
	}
}

// fold groups rows that have the calls' partials in the given slots.
func (f *flow) fold(calls []*call, key regroup.Key, partials []int, shares int) {
	p := f.planner
	merge := func(groups chunk.Stream) chunk.Stream {
		for i, c := range calls {
			groups = c.merger.InPhase(driver.Phase{Number: wire.PhaseMerge, Slots: partials[2*i:][:2]}).Stage(groups)
		}
		return groups
	}
	f.then(func(s chunk.Stream) chunk.Stream {
		return regroup.Fold(s, p.space(shares), key, partials, p.env.Limits, merge)
	})
}

// finish chains the calls over groups that have their partials in the given slots. Their results get those from first on.
func (f *flow) finish(calls []*call, first int, partials []int) []result {
	results := make([]result, len(calls))
	for i, c := range calls {
		phase := driver.Phase{Number: wire.PhaseFinish, Slots: partials[2*i:][:2], Last: true}
		if f.planner.Step == Partial {
			phase.Number = wire.PhaseMerge
		}
		last := c.merger.InPhase(phase)
		f.then(last.Stage)
		results[i] = newResult(c, first+i*f.planner.resultWidth())
		results[i].fields = last.ResultFields()
	}
	return results
}

// mergeInPieces evaluates the calls over a flow of groups. If those have Results already, the calls' go before them.
func (f *flow) mergeInPieces(calls []*call, key regroup.Key, hasResults bool) []result {
	p, keys := f.planner, len(key.Report)
	var restore regroup.Stage
	if hasResults {
		restore = f.setResultsAside()
	}
	f.keep(argumentSlots(calls))
	f.then(func(s chunk.Stream) chunk.Stream { return s.LimitGroups(f.batchLimits()) })
	f.addPieces(calls)
	byOrdinal := regroup.Key{By: []int{keys}, Report: series(0, keys)}
	f.then(func(s chunk.Stream) chunk.Stream {
		return regroup.Cut(s.Results(keys+1).Limit(p.env.Limits), p.Allocator, byOrdinal)
	})
	results := f.finish(calls, keys, partialSlots(keys+1, calls))
	if hasResults {
		f.then(restore)
	}
	return results
}

// setResultsAside takes the Results off the flow's groups. The stage that it returns appends them again.
func (f *flow) setResultsAside() regroup.Stage {
	waiting := f.planner.space(2).NewBuffer()
	f.then(func(s chunk.Stream) chunk.Stream {
		return s.Edit(func(c *chunk.Chunk) error {
			results := chunk.Chunk{Columns: c.Results, Rows: c.Finished()}
			defer results.Release()
			c.Results = nil
			return waiting.Add(&results)
		})
	})
	return func(s chunk.Stream) chunk.Stream {
		return func(ctx context.Context, yield chunk.Yield) error {
			defer waiting.Close()
			return s.Each(func(c *chunk.Chunk, yield chunk.Yield) error {
				for from := 0; from < c.Finished(); {
					first := int64(c.FirstGroup)
					results, err := waiting.Read(first+int64(from), first+int64(c.Finished()))
					if err != nil {
						return err
					}
					out := c.SliceGroups(from, from+results.Rows)
					out.Results, from = append(out.Results, results.Columns...), from+results.Rows
					waiting.Drop(first + int64(from))
					if err := yield(out); err != nil {
						return err
					}
				}
				return nil
			})(ctx, yield)
		}
	}
}

// inline gives a mergeable call's stages for the caller's goroutine. They take groups of any size. With
// failing set, an error in any of them is treated as the call asks.
func (c *call) inline(failing bool) regroup.Merger {
	args := c.Slots[wire.StreamInput]
	stage := func(number wire.Phase, slots []int) regroup.Stage {
		return c.inBatches(c.InPhase(driver.Phase{Number: number, Slots: slots, Last: failing || number == wire.PhaseFinish, Inline: true}))
	}
	partials := series(0, 2)
	return regroup.Merger{
		Columns: args, Add: stage(wire.PhaseAdd, args), Merge: stage(wire.PhaseMerge, partials), Finish: stage(wire.PhaseFinish, partials),
	}
}

// inBatches gives the stage of the call, or of one of its phases, for groups of any size.
func (c *call) inBatches(view *driver.Call) regroup.Stage {
	return func(groups chunk.Stream) chunk.Stream {
		groups = groups.LimitGroups(c.planner.env.Limits)
		if view.TakesWholeGroups() {
			groups = regroup.Whole(groups, c.planner.Allocator, view.GroupCap(wire.StreamInput))
		}
		return view.Stage(groups)
	}
}
