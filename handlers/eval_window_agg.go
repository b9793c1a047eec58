package handlers

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
	"github.com/wasmudf/wasmudf/runtime"
)

// A window_agg is any aggregate, called with a frame. The guest sees only groups, so this
// eval type has no traits of its own, and no function can declare it.
func init() { register(abi.WindowAgg, planWindow) }

// planWindow gives the kept columns and then each call's result, partition by partition.
func planWindow(p *planner, calls []*call) (output, error) {
	f := p.input
	kept, err := f.columns(p.Keep)
	if err != nil {
		return output{}, err
	}
	key, args, err := f.aggregateInputs(calls)
	if err != nil {
		return output{}, err
	}
	// Sorting, the frames' arguments, their bounds, the kept rows and any partials share the group memory.
	mergeable, others := splitMergeable(calls)
	shares := 4 + min(len(mergeable), 1)
	window := regroup.Window{Space: p.space(shares), Limits: p.env.Limits, Names: p.GroupBy}
	if err := f.frame(calls[0], &window); err != nil {
		return output{}, err
	}
	carried := slices.Concat(kept, args, window.Bounds)
	if window.Range != nil {
		carried = append(carried, window.Range.Slot)
	}
	if err := f.group(calls[0], key, carried, shares); err != nil {
		return output{}, err
	}
	if len(others) > 0 {
		window.Columns = append([]int{}, argumentSlots(others)...)
	}
	var results []result
	for i, c := range mergeable {
		window.Mergers = append(window.Mergers, c.inline(false))
		results = append(results, newResult(c, len(f.fields)+i*p.resultWidth()))
	}
	f.countGroups()

	waiting := p.space(shares).NewBuffer()
	f.then(func(s chunk.Stream) chunk.Stream {
		return regroup.Frames(s.Edit(func(c *chunk.Chunk) error {
			rows := c.Only(kept)
			defer rows.Release()
			return waiting.Add(rows)
		}), window)
	})
	results = append(results, f.aggregate(others, len(f.fields)+len(mergeable)*p.resultWidth(), nil)...)
	out := f.carry(kept)
	out.stream = p.valuesBesideRows(f.stream(), waiting)
	return out, out.place(inOrderOf(calls, results), true)
}

// frame checks the plan's frame, and plans its columns if it has any.
func (f *flow) frame(c *call, window *regroup.Window) (err error) {
	frame := f.planner.Frame
	if frame.Range != nil {
		if *frame != (Frame{Range: frame.Range}) {
			return usage("a frame with a range has no offsets in rows, and no columns of bounds")
		}
		window.Range, err = f.valueRange(c, *frame.Range)
		return err
	}
	if frame.Begin == "" && frame.End == "" {
		if frame.From > frame.To || frame.From == UnboundedFollowing || frame.To == UnboundedPreceding {
			return usage("the frame starts after its end")
		}
		window.From, window.To = frame.From, frame.To
		return nil
	}
	if frame.From != 0 || frame.To != 0 {
		return usage("a frame has either offsets or columns of bounds")
	}
	columns, err := f.columns([]string{frame.Begin, frame.End})
	if err != nil {
		return err
	}
	for _, column := range columns {
		slot, err := f.convert(c, column, arrow.Field{Type: arrow.PrimitiveTypes.Int64})
		if err != nil {
			return err
		}
		window.Bounds = append(window.Bounds, slot)
	}
	f.eachColumn(c, columns[0], func(rows *chunk.Chunk) error {
		begins, ends := arrays.Values[int64](rows.Columns[window.Bounds[0]]), arrays.Values[int64](rows.Columns[window.Bounds[1]])
		for row := range rows.Rows {
			if begins[row] < 0 || begins[row] > ends[row] {
				return &runtime.Error{Code: runtime.ErrInput, Row: int64(row) + 1,
					Message: fmt.Sprintf("a frame cannot begin at %d and end at %d", begins[row], ends[row])}
			}
		}
		return nil
	})
	return nil
}

// valuesBesideRows gives each waiting row the values of its frame, and then closes the buffer.
func (p *planner) valuesBesideRows(frames chunk.Stream, waiting *spill.Buffer) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		defer waiting.Close()
		var row int64
		join := func(values *chunk.Chunk) error {
			defer values.Release()
			row += int64(values.Rows)
			return driver.Zip(waiting, row-int64(values.Rows), values, yield)
		}
		var picks []arrays.Span
		return frames(ctx, func(c *chunk.Chunk) error {
			defer c.Release()
			values := []*chunk.Chunk{{Columns: c.Results}}
			picks = picks[:0]
			for frame, rows := range regroup.FrameRows(c) {
				for range rows {
					if len(picks) == p.env.Limits.Rows {
						if err := chunk.Take(p.Allocator, values, picks, p.env.Limits, join); err != nil {
							return err
						}
						picks = picks[:0]
					}
					picks = append(picks, arrays.Span{Len: 1, Start: frame})
				}
			}
			return chunk.Take(p.Allocator, values, picks, p.env.Limits, join)
		})
	}
}
