package driver

import (
	"errors"
	"slices"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
)

// upstreamError marks an error that only passes through a task, and is not about it.
type upstreamError struct{ error }

// placeless are the failures of a row in which the guest cannot say where it was.
var placeless = []fault.Code{fault.ErrTimeout, fault.ErrSteps, fault.ErrTrap, fault.ErrStack}

// locate adds the function, and the row or key where that is known, to the error of a task.
func (t *task) locate(err error) error {
	if err == nil {
		return nil
	}
	if up := (upstreamError{}); errors.As(err, &up) {
		return up.error
	}
	place := int64(-1)
	if failure := (*guest.Failure)(nil); errors.As(err, &failure) {
		place = failure.Place
	}
	return fault.Amend(err, func(e *fault.Error) {
		c := t.call
		e.Func = c.Spec.Name
		if !c.Traits.Grouped {
			if in := t.input(); place >= 0 && (in == nil || place < in.FirstRow+int64(in.Rows)) {
				e.Row = place + 1
			} else if c.takesBatches() && in != nil && in.Rows == 1 && slices.Contains(placeless, e.Code) {
				e.Row = in.FirstRow + 1
			}
			return
		}
		in, index := t.findGroup(place)
		if in != nil {
			e.Key = c.describeKey(in, index)
		}
		if c.TakesWholeGroups() && e.Code == fault.ErrMemory {
			e.Message += "; " + c.streamingHint()
		}
	})
}

// findGroup finds a delivered group by its ordinal. Without one, it finds the group that had a
// batch to itself.
func (t *task) findGroup(place int64) (*chunk.Chunk, int) {
	for i := range t.cursors {
		switch c := t.cursors[i].current; {
		case c == nil:
		case place < 0 && c.Groups() == 1:
			return c, 0
		case place >= 0 && uint64(place) >= c.FirstGroup && uint64(place) < c.EndGroup():
			return c, int(uint64(place) - c.FirstGroup)
		}
	}
	return nil, 0
}

func (c *Call) describeKey(groups *chunk.Chunk, index int) string {
	return regroup.Describe(c.env.KeyNames, groups.Keys, index)
}

// failure ties an error to the place of an emitted row, if it has one.
func (t *task) failure(e transfer.Emission, index int, err error) error {
	if t.contract.place == nil {
		return err
	}
	return &guest.Failure{Place: t.contract.place(e, index), Err: err}
}
