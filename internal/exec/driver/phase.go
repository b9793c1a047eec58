package driver

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/wire"
)

// Phase is one use of a mergeable aggregate. Its stage gives a value for each group, as any aggregate's
// does. That is a partial in all phases but the last.
type Phase struct {
	Number wire.Phase
	// Slots are the columns that the guest gets.
	Slots []int
	// Last says that errors are treated as the call asks. Otherwise their texts follow the partials.
	Last bool
	// Inline does the tasks on the caller's goroutine. The stage may then be used again.
	Inline bool
	// PassRows hands numbered rows on, for another call.
	PassRows bool
}

// InPhase returns a bound call as it is in one phase. The two share their first instance, so only one of
// their stages may run at a time, unless the env is inline.
func (c *Call) InPhase(phase Phase) *Call {
	view := *c
	view.phase, view.Slots[wire.StreamInput] = phase, phase.Slots
	view.NullOnError = c.NullOnError || !phase.Last
	if phase.Number != wire.PhaseFinish {
		view.emits, view.Type, view.extended = c.Partial, nil, false
		view.emits.Nullable = false
		view.plain, view.Result = c.Partial, c.Partial
	}
	switch phase.Number {
	case wire.PhaseAddByNumber:
		view.Traits.Grouped, view.Traits.WholeStream = false, true
	case wire.PhaseMerge, wire.PhaseFinish:
		view.ArgumentNames = nil
		view.Request.Input = arrow.StructOf(c.Partial, c.ErrorField())
	}
	return &view
}
