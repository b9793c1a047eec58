package accumulate

import (
	"context"
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
)

// Rows wait until there are leastRows, and depth for each of their groups, or until they fill waitingBatches.
const leastRows, depth, waitingBatches = 1 << 16, 16, 4

var errElsewhere = errors.New("a group is in another table")

// put takes rows, unless it gives errElsewhere, and then has added none.
func (t *table) put(ctx context.Context, rows *chunk.Chunk, groups []*Ref) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	numbers, err := t.number(groups)
	if errors.Is(err, errElsewhere) {
		return err
	} else if t.fail(err) != nil {
		rows.Release()
		return t.err
	}
	if t.tally == nil {
		err = rows.Unpin(t.store.Mem)
	}
	if rows.Columns = append(rows.Columns, numbers); t.tally != nil {
		err = t.addToTally(ctx, rows)
	} else {
		t.waiting, t.waitingRows, t.waitingBytes = append(t.waiting, rows), t.waitingRows+rows.Rows, t.waitingBytes+rows.Size(math.MaxInt32)
	}
	if t.fail(err) != nil || t.relieve(ctx, len(groups)) != nil {
		return t.err
	}
	return t.settle(ctx)
}

// relieve flushes the waiting rows, or starts a tally with them, if they are many now that so many more have come.
func (t *table) relieve(ctx context.Context, added int) error {
	s, groups := t.store, len(t.slotOf)
	switch {
	case t.waitingBytes >= waitingBatches*s.Limits.Bytes, s.MostNumbered > 0 && groups >= s.MostNumbered:
		return t.flush(ctx)
	case t.waitingRows < leastRows:
		return nil
	case s.Account.Crowded(), t.waitingRows >= depth*groups:
		return t.flush(ctx)
	case t.waitingRows-added < leastRows:
		if s.heavy.Store(t, nil); s.MostNumbered > 0 {
			return t.startTally(ctx)
		}
	}
	return nil
}

// number numbers the groups in the order in which they first come after a flush. It admits those that are new.
func (t *table) number(groups []*Ref) (_ arrow.ArrayData, err error) {
	if t.err != nil {
		return nil, t.err
	}
	defer arrays.Recover(&err)
	column := arrays.Parts{Mem: t.store.Mem}
	defer column.Release()
	column.Skip()
	numbers, slots, known := arrays.As[uint32](column.Add(4*len(groups))), t.slots, len(t.slotOf)
	defer func() { t.live.Add(int64(t.slots - slots)) }()
	if t.numberOf != nil || known != int(slots) {
		t.listNumbers()
	}
	for row := t.numberKnown(groups, numbers, 0); row < len(groups); row = t.numberKnown(groups, numbers, row+1) {
		g := groups[row]
		if g.table == 0 {
			t.giveSlot(g)
		} else if g.table != t.id {
			t.keepNumbers(known)
			return nil, errElsewhere
		}
		numbers[row], t.slotOf = uint32(len(t.slotOf)), append(doubled(t.slotOf, 1), g.slot)
		if t.numberOf != nil {
			t.listNumbers()
			t.numberOf[g.slot] = numbers[row] + 1
		}
	}
	return column.Finish(arrow.PrimitiveTypes.Uint32, len(groups)), nil
}

// listNumbers gives each slot its place in numberOf.
func (t *table) listNumbers() {
	first := t.numberOf == nil
	t.numberOf = doubled(t.numberOf, int(t.slots)-len(t.numberOf))[:t.slots]
	for number := 0; first && number < len(t.slotOf); number++ {
		t.numberOf[number] = uint32(number) + 1
	}
}

// numberKnown goes on from a row until it comes to a group that has no number here, and returns that row.
func (t *table) numberKnown(groups []*Ref, numbers []uint32, row int) int {
	id, numberOf := t.id, t.numberOf
	numbers = numbers[:len(groups)]
	if numberOf == nil {
		for ; uint(row) < uint(len(groups)) && groups[row].table == id; row++ {
			numbers[row] = groups[row].slot
		}
		return row
	}
	for ; uint(row) < uint(len(groups)) && groups[row].table == id && numberOf[groups[row].slot] != 0; row++ {
		numbers[row] = numberOf[groups[row].slot] - 1
	}
	return row
}

// keepNumbers leaves so many numbers in use.
func (t *table) keepNumbers(count int) {
	for i := count; i < len(t.slotOf) && t.numberOf != nil; i++ {
		t.numberOf[t.slotOf[i]] = 0
	}
	t.slotOf = t.slotOf[:count]
}

// flush makes a part of the waiting rows.
func (t *table) flush(ctx context.Context) error {
	if t.err != nil || len(t.slotOf) == 0 {
		return t.err
	}
	defer t.dropWaiting()
	if t.store.MostNumbered > 0 {
		return t.fail(t.flushNumbered(ctx))
	}
	numbers := make([]uint32, 0, t.waitingRows)
	for _, rows := range t.waiting {
		last := len(rows.Columns) - 1
		numbers = append(numbers, arrays.Values[uint32](rows.Columns[last])[:rows.Rows]...)
		rows.Columns[last].Release()
		rows.Columns = rows.Columns[:last]
	}
	groups, err := regroup.ByNumber(t.store.Mem, t.waiting, numbers, len(t.slotOf))
	if err != nil {
		return t.fail(err)
	}
	if t.store.Add != nil {
		return t.fail(t.linkPartials(ctx, t.store.Add(chunk.Of(groups)), t.slotOf))
	}
	at := t.parts.adopt(groups)
	t.spread()
	for number, slot := range t.slotOf {
		t.link(slot, link{part: at, start: int32(groups.Starts[number]), rows: int32(groups.Ends[number] - groups.Starts[number])})
	}
	return nil
}

// flushUnasked is for a caller that has no group here, and may serve another query. So an error stays with the table.
func (t *table) flushUnasked(ctx context.Context) {
	_ = t.fail(chunk.Guard(func() error { return t.flush(context.WithoutCancel(ctx)) }))
}

func (t *table) flushNumbered(ctx context.Context) error {
	groups := &chunk.Chunk{}
	groups.SetBounds(make([]uint32, len(t.slotOf)+1))
	if t.tally != nil {
		return t.linkPartials(ctx, t.tally.End(groups), t.slotOf)
	}
	block := chunk.Of(append(t.waiting, groups)...)
	t.waiting = nil
	return t.linkPartials(ctx, t.store.Add(block), t.slotOf)
}

func (t *table) dropWaiting() {
	chunk.ReleaseAll(t.waiting)
	t.closeTally()
	t.store.heavy.Delete(t)
	t.keepNumbers(0)
	t.waiting, t.waitingRows, t.waitingBytes = nil, 0, 0
}
