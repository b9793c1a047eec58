package driver

import (
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// TakesWholeGroups reports whether each group must come in one chunk.
func (c *Call) TakesWholeGroups() bool {
	return c.Spec.WholeGroups && c.phase.Number <= wire.PhaseAdd || c.Traits.IteratorForm != ""
}

// GroupCap stops the joining of a stream's group that could not fit in the guest.
func (c *Call) GroupCap(stream wire.Stream) regroup.Cap {
	limit := min(c.env.Tenant.Limits().Memory, 1<<31-1)
	return regroup.Cap{Columns: c.Slots[stream], Bytes: int(limit), Exceeded: func(group *chunk.Chunk) error {
		e := c.Errorf(fault.ErrMemory, "the group is larger than the guest's memory limit of %d bytes; %s", limit, c.streamingHint())
		e.Key = c.describeKey(group, 0)
		return e
	}}
}

// streamingHint is the remedy for a call that takes whole groups, and lacks the memory.
func (c *Call) streamingHint() string {
	if c.Traits.Mergeable {
		return "the function adds thousands of rows at once, and would need little memory if it took them by value"
	}
	form := "an iterator (" + c.Traits.IteratorForm + ")"
	if c.Traits.Paired {
		form = "iterators for its two sides"
	}
	return "the function takes each group whole, and would need little memory if it took " + form
}
