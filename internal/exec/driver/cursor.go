package driver

import (
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// The cursor protocol is how a guest pulls batches. It calls next(stream, g), which means "the next
// batch that holds group g or a later one", and learns that block's size. It allocates as much, and
// calls read. Without groups, next is just the next chunk. With them, the guest may leave a group
// before its end, and the host then passes the rest without copying it in.
//
// Say that the input has these chunks, where "1.." is a group that goes on in the next chunk:
//
//	A: 0 1..    B: 1..    C: 1..    D: 1..    E: 1 2 3
//
// A guest that needs only the start of group 1 does this. The numbers are those after each call.
//
//	call         passes   delivers   task.group   task.seen   cursor.finished
//	next(0, 0)            A          0            2           1
//	next(0, 1)   A        B          1            2           1
//	next(0, 1)   B        C          1            2           1
//	next(0, 2)   C, D     E          2            4           4
//	next(0, 4)   E        the end    4            4           4
//
// The second and third calls ask for more of group 1. The third stays in the same group as the call
// before it, so the time that the guest had left is carried over, where otherwise it lapses. The
// fourth gives up on group 1. D holds nothing else, so the guest never sees it. E starts with the tail
// of group 1, which the guest ignores. Had the fourth call asked for group 3, it would have broken the
// contract: g is at most task.seen, as a guest may skip only groups that it has met.
//
// The task owns a chunk from when it is pulled until it is passed, whether it was delivered or not. An
// aggregate's contract needs to hear of each one, D too, to hand it on to the next call of the pass.
//
// A chunk that the guest may not have time for comes in pieces, each like a chunk of its own: see pace.
//
// The two streams of a cogroup share task.group. So next on either one first passes those chunks of
// the other that hold only earlier groups.

// cursor is the guest's place in one stream.
type cursor struct {
	// pull gives the next chunk, or nil at the end. It is nil once the stream has ended.
	pull func() (*chunk.Chunk, error)
	// current was delivered last, and ahead is pulled but not yet delivered.
	current, ahead *chunk.Chunk
	// rest is what was cut off a chunk to keep to the pace, and comes next. Each task has its own
	// pace, so that the cuts do not depend on which worker gets it.
	rest *chunk.Chunk
	paces
	// resumed says that the last chunk to come ahead was such a rest.
	resumed bool
	// finished is the ordinal after the last group that was delivered or skipped to its end.
	finished uint64
}

// input is the chunk of the input stream that was delivered last, or nil.
func (t *task) input() *chunk.Chunk { return t.cursors[wire.StreamInput].current }

// hasUnread reports whether the input stream has a chunk that the guest never asked for.
func (t *task) hasUnread() (bool, error) {
	cur := &t.cursors[wire.StreamInput]
	err := cur.peek()
	return cur.ahead != nil, err
}

// Next implements guest.Host. Once output is no longer wanted, every stream is at its end.
func (t *task) Next(stream wire.Stream, group uint64) (uint32, error) {
	if stream >= dataStreams {
		return 0, t.call.Broke("it called next on stream %d during run", stream)
	}
	t.withdraw()
	size, err := t.next(stream, group)
	if t.ctx.Err() != nil {
		t.block = nil
		return 0, nil
	}
	return size, err
}

func (t *task) next(stream wire.Stream, group uint64) (uint32, error) {
	if t.contract.asked != nil {
		if err := t.contract.asked(stream); err != nil {
			return 0, err
		}
	}
	cur := &t.cursors[stream]
	if cur.pull == nil {
		return 0, nil
	}
	was, traits := t.group, &t.call.Traits
	if traits.Grouped {
		if group != 0 && (group < t.group || group > t.seen) {
			return 0, t.call.Broke("it asked for group %d, but only %d to %d could come next", group, t.group, t.seen)
		}
		t.group = max(t.group, group, cur.finished)
	}
	if traits.Paired {
		// The other side's producer must not be left waiting to hand over rows that no one wants.
		if err := t.skip(&t.cursors[wire.StreamInput+wire.StreamRight-stream]); err != nil {
			return 0, err
		}
	}
	c, err := t.advance(cur)
	if c == nil {
		return 0, err
	}
	t.grant(c, cur.resumed, traits.Grouped && t.group == was)
	return t.deliver(stream, c)
}

// grant gives the guest its time for c. Within a group, a chunk adds to what is left. Its later
// pieces only renew that, or a runaway would have a timeout for each of them.
func (t *task) grant(c *chunk.Chunk, resumed, sameGroup bool) {
	switch {
	case !sameGroup:
		t.banked = c.Batches()
	case !resumed:
		t.banked += c.Batches()
		t.session.instance.Grant(c.Batches(), true)
		return
	}
	t.session.instance.Grant(t.banked, false)
}

// skip passes the chunks of cur that hold only groups before the guest's.
func (t *task) skip(cur *cursor) error {
	for cur.pull != nil && cur.finished < t.group {
		if err := cur.peek(); cur.ahead == nil || cur.ahead.EndGroup() > t.group {
			return err
		}
		if err := t.step(cur); err != nil {
			return err
		}
	}
	return nil
}

// advance moves cur to its next chunk with something for the guest, and returns nil at the end.
func (t *task) advance(cur *cursor) (*chunk.Chunk, error) {
	for {
		// Passing comes first, so that results go on while the next chunk is awaited.
		if err := t.pass(cur); err != nil {
			return nil, err
		}
		if err := cur.peek(); cur.ahead == nil {
			return nil, err
		}
		t.keepPace(cur)
		if err := t.step(cur); err != nil {
			return nil, err
		}
		if c := cur.current; c.Groups() == 0 || c.EndGroup() > t.group {
			return c, nil
		}
	}
}

func (cur *cursor) peek() (err error) {
	if cur.ahead == nil && cur.pull != nil {
		if cur.resumed = cur.rest != nil; cur.resumed {
			cur.ahead, cur.rest = cur.rest, nil
			return nil
		}
		if cur.ahead, err = cur.pull(); cur.ahead == nil && err == nil {
			cur.pull = nil
		}
	}
	return err
}

// step makes the chunk ahead the current one.
func (t *task) step(cur *cursor) error {
	err := t.pass(cur)
	if err == nil {
		cur.current, cur.ahead = cur.ahead, nil
		cur.finished = cur.current.FirstGroup + uint64(cur.current.Finished())
	}
	return err
}

func (t *task) pass(cur *cursor) error {
	c := cur.current
	if c == nil {
		return nil
	}
	cur.current = nil
	defer c.Release()
	if t.contract.passed == nil {
		return nil
	}
	return t.contract.passed(c)
}

func (t *task) deliver(stream wire.Stream, c *chunk.Chunk) (uint32, error) {
	env, b := t.call.env, &t.batch
	t.seen = max(t.seen, c.EndGroup())
	b.Rows, b.FirstRow, b.FirstGroup, b.Starts, b.Ends, b.Open = c.Rows, c.FirstRow, c.FirstGroup, c.Starts, c.Ends, c.Open
	for _, slot := range t.call.Slots[stream] {
		column, err := transfer.Scrub(env.Allocator, c.Columns[slot])
		if err != nil {
			return 0, err
		}
		b.Columns = append(b.Columns, column)
	}
	if t.call.Request.Key != nil {
		// Keys are gathered, so they hide nothing.
		b.Keys = append(b.Keys, arrays.SliceAll(c.Keys, 0, c.Groups())...)
	}
	size, err := t.announce(stream, b)
	if err != nil {
		tooLarge := t.call.Errorf(fault.ErrMemory, "a batch of %s takes %d bytes, which is %v", fault.Count(c.Rows, "row"), t.size, err)
		if c.Groups() == 0 {
			tooLarge.Row = c.FirstRow + 1
		}
		return 0, tooLarge
	}
	env.Counters.Batches.Add(1)
	env.Tenant.CountRows(int64(c.Rows), 0)
	if !t.cursors[stream].resumed {
		t.batches += int64(c.Batches())
	}
	if t.contract.delivered != nil {
		err = t.contract.delivered(c)
	}
	return size, err
}

// withdraw lets go of the batch that was announced last.
func (t *task) withdraw() {
	arrays.Release(t.batch.Columns...)
	arrays.Release(t.batch.Keys...)
	t.batch, t.block = transfer.Batch{Columns: t.batch.Columns[:0], Keys: t.batch.Keys[:0]}, nil
}
