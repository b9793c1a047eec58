package handlers

import (
	"context"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/chunk"
	"github.com/wasmudf/wasmudf/internal/keys"
)

// A stateful function is called once for each key, and keeps variables by key.
func init() { register(stateful(abi.Stateful)) }

func stateful(evalType abi.EvalType) *handler {
	return &handler{
		evalType:  evalType,
		category:  groupedCategory,
		takesRows: true,
		emitsRows: true,
		plan:      func(p *planner, calls []*call) (output, error) { return planStateful(p, calls[0], nil) },
		contract:  statefulContract,
	}
}

// planStateful runs the guest once: over the groups of initial, which may be nil, and then the input's.
func planStateful(p *planner, c *call, initial chunk.Stream) (output, error) {
	if err := p.bindGroupedRows(c); err != nil {
		return output{}, err
	}
	return c.emitted(c.evaluate(func(_ context.Context, start func(...abi.Stream) (*task, error)) error {
		t, err := start(abi.StreamInitial, abi.StreamInput)
		if err != nil {
			return err
		}
		// Ordinals run on from one stream to the next.
		var next uint64
		following := func(in chunk.Stream) chunk.Stream {
			first := next
			return in.Edit(func(groups *chunk.Chunk) error {
				groups.FirstGroup += first
				next = groups.EndGroup()
				return nil
			})
		}
		if initial == nil {
			t.inputs[abi.StreamInitial].Finish(nil)
		} else if err := t.feed(abi.StreamInitial, following(initial)); err != nil {
			t.inputs[abi.StreamInput].Finish(err)
			return err
		}
		return t.feed(abi.StreamInput, following(p.input.stream()))
	}))
}

func statefulContract(r *guestRun) contract {
	values := &valueState{run: r, values: map[valueKey][]byte{}}
	initial := &r.cursors[abi.StreamInitial]
	if r.call.request.Initial == nil {
		initial.pull = nil
	}
	rows := anyRows(r)
	rows.state = values
	rows.asked = func(stream abi.Stream) error {
		if stream == abi.StreamInput && initial.pull != nil {
			return r.call.broke("it asked for input before the end of its initial state")
		}
		values.groups = nil
		return nil
	}
	rows.delivered = func(c *chunk.Chunk) error {
		values.groups, values.encode = c, keys.NewEncoder(c.Keys, nil)
		return nil
	}
	return rows
}
