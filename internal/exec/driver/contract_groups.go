package driver

import (
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
)

// valuePerGroup is the contract of one value for each group, in order.
func valuePerGroup(t *task) contract {
	v := &groupValues{task: t}
	return contract{
		delivered: v.delivered,
		place:     func(_ transfer.Emission, index int) int64 { return int64(v.next) + int64(index) },
		emitted:   v.emitted,
		passed:    v.passed,
		release:   func() { v.early.Release() },
	}
}

// groupValues hands groups on, with their values added to the Results, as soon as those are known.
// So the host holds no more of them than one emit.
type groupValues struct {
	task    *task
	started bool
	// next is the ordinal of the group whose value comes next.
	next uint64
	// handed counts the groups of the current chunk that have gone on.
	handed int
	// early is the value of a group that has not ended yet.
	early *chunk.Chunk
}

func (v *groupValues) delivered(in *chunk.Chunk) error {
	if !v.started {
		v.started, v.next = true, in.FirstGroup
	}
	return nil
}

func (v *groupValues) emitted(e transfer.Emission) error {
	t, in := v.task, v.task.input()
	if total := v.next + uint64(e.Rows.Len()); total > t.seen || in == nil {
		return t.call.Broke("it must give one value for each group, but gave %d too many", total-t.seen)
	}
	if err := v.handEarly(in); err != nil {
		return err
	}
	return t.accept(e, func(values *chunk.Chunk) error {
		v.next += uint64(values.Rows)
		ended := max(min(values.Rows, in.Finished()-v.handed), 0)
		if ended < values.Rows {
			v.early = values.Slice(ended, values.Rows)
		}
		if ended == 0 {
			return nil
		}
		return v.hand(in, values, ended)
	})
}

func (v *groupValues) passed(in *chunk.Chunk) error {
	if err := v.handEarly(in); err != nil {
		return err
	}
	if missing := in.Finished() - v.handed; missing > 0 {
		return v.task.call.Broke("it must give one value for each group, but moved on with %d missing", missing)
	}
	defer func() { v.handed = 0 }()
	if v.handed == in.Groups() {
		return nil
	}
	none, err := v.task.call.noResults()
	if err != nil {
		return err
	}
	return v.hand(in, none, 0)
}

// handEarly hands on the first group of a chunk, if it ends there and its value came before.
func (v *groupValues) handEarly(in *chunk.Chunk) error {
	early := v.early
	if early == nil || v.handed > 0 || in.Finished() == 0 {
		return nil
	}
	v.early = nil
	defer early.Release()
	return v.hand(in, early, 1)
}

// hand hands on the next n groups. An open group goes along with the last one that ends.
func (v *groupValues) hand(in, values *chunk.Chunk, n int) error {
	from := v.handed
	v.handed += n
	if v.handed == in.Finished() {
		v.handed = in.Groups()
	}
	out := in.SliceGroups(from, v.handed)
	out.Results = append(out.Results, arrays.SliceAll(values.Columns, 0, n)...)
	out.ExtraBatches, out.Oversize = in.ExtraBatches, max(in.Oversize, values.Oversize)
	out.Partial = in.Partial
	return v.task.give(out)
}
