package accumulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
)

const (
	// Rows wait until there are leastRows, and depth for each of their groups, or until they fill waitingBatches.
	leastRows, depth, waitingBatches = 1 << 16, 16, 8
	// A feed ends after fedDepth rows for each group, as an instance's total time is limited.
	fedDepth = 64
	// A table's partials are merged once it has more than this many for each slot.
	partialsPerSlot = 4
	// A group with more partials than this is merged before another in its table copies them.
	longestCopied = 32

	linkBytes, slotBytes = 16, 8
)

// table has a slot for each of its groups. Slots are not used again.
type table struct {
	store *Store
	id    uint32
	live  atomic.Int64

	mu    sync.Mutex
	lists []list
	// links[0] is never used, so that 0 ends a list.
	links   []link
	parts   partSet
	charged int
	// err is why some rows were lost.
	err error

	// waiting has the rows that are in no part yet. Each chunk's last column has its rows' numbers.
	waiting                   []*chunk.Chunk
	waitingRows, waitingBytes int
	// feed has the rows that came before those, if it is set.
	feed *feed
	// slotOf has the slot of each number.
	slotOf []uint32
	// firstSerial moves on with each flush. Once it may have wrapped, an old serial may look like a new one.
	firstSerial uint32
	wraps       bool
}

type list struct{ first, last int32 }

type link struct{ part, start, rows, next int32 }

// admit gives a slot to each group that has none here. It returns what those from other tables were, and are.
func (t *table) admit(groups []*Ref) (old, moved []*Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := len(t.lists)
	for _, g := range groups {
		if g.table == t.id {
			continue
		}
		if g.table != 0 {
			old, moved = append(old, new(*g)), append(moved, g)
		}
		*g = Ref{table: t.id, slot: uint32(len(t.lists))}
		t.lists = append(t.lists, list{})
	}
	t.live.Add(int64(len(t.lists) - before))
	return old, moved
}

func (t *table) put(ctx context.Context, rows *chunk.Chunk, groups []*Ref) (err error) {
	if t.err != nil {
		return t.err
	}
	s := t.store
	own, err := chunk.Concat(s.Mem, []*chunk.Chunk{rows})
	if err != nil {
		return t.fail(err)
	}
	numbers, err := t.number(groups)
	own.Columns = append(own.Columns, numbers)
	t.waiting, t.waitingRows = append(t.waiting, own), t.waitingRows+own.Rows
	if err != nil {
		return t.fail(err)
	}
	t.waitingBytes += own.Size(math.MaxInt32)
	if err := t.relieve(ctx, own.Rows); err != nil {
		return err
	}
	return t.settle(ctx)
}

// relieve flushes or feeds the waiting rows if they are many, now that so many more have come.
func (t *table) relieve(ctx context.Context, added int) error {
	s, groups, many := t.store, len(t.slotOf), t.waitingRows >= leastRows
	switch {
	case t.waitingBytes >= waitingBatches*s.Limits.Bytes, s.MostNumbered > 0 && groups >= s.MostNumbered:
		return t.flush(ctx)
	case !many:
		return nil
	case s.Account.Crowded(), t.feed == nil && t.waitingRows >= depth*groups, t.feed != nil && t.feed.count >= fedDepth*groups:
		return t.flush(ctx)
	case t.feed == nil && t.waitingRows-added < leastRows:
		if s.heavy.Store(t, nil); s.MostNumbered > 0 {
			t.startFeed(ctx)
		}
	}
	if t.feed == nil {
		return nil
	}
	return t.fail(t.feedWaiting(ctx))
}

// number numbers the groups of the waiting rows in the order in which they first come.
func (t *table) number(groups []*Ref) (_ arrow.ArrayData, err error) {
	defer arrays.Recover(&err)
	column := arrays.Parts{Mem: t.store.Mem}
	defer column.Release()
	column.Skip()
	numbers := arrays.As[uint32](column.Add(4 * len(groups)))
	first, wraps, slotOf := t.firstSerial, t.wraps, t.slotOf
	for row, g := range groups {
		number := g.serial - first
		if number >= uint32(len(slotOf)) || wraps && slotOf[number] != g.slot {
			number, slotOf = uint32(len(slotOf)), append(slotOf, g.slot)
			g.serial = first + number
		}
		numbers[row] = number
	}
	t.slotOf = slotOf
	return column.Finish(arrow.PrimitiveTypes.Uint32, len(groups)), nil
}

// fail makes an error last, so that no group that lacks some rows gives a result.
func (t *table) fail(err error) error {
	if t.err == nil {
		t.err = err
	}
	return t.err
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
	for number, slot := range t.slotOf {
		t.link(slot, link{part: at, start: int32(groups.Starts[number]), rows: int32(groups.Ends[number] - groups.Starts[number])})
	}
	return nil
}

func (t *table) flushNumbered(ctx context.Context) error {
	groups := &chunk.Chunk{}
	groups.SetBounds(make([]uint32, len(t.slotOf)+1))
	if t.waiting = append(t.waiting, groups); t.feed != nil {
		partials, err := t.endFeed(ctx)
		t.linkEach(partials, t.slotOf)
		return err
	}
	block := chunk.Of(t.waiting...)
	t.waiting = nil
	return t.linkPartials(ctx, t.store.Add(block), t.slotOf)
}

func (t *table) dropWaiting() {
	chunk.ReleaseAll(t.waiting)
	t.dropFeed()
	t.store.heavy.Delete(t)
	t.firstSerial += uint32(len(t.slotOf))
	t.wraps = t.wraps || t.firstSerial > math.MaxInt32
	t.waiting, t.waitingRows, t.waitingBytes, t.slotOf = nil, 0, 0, t.slotOf[:0]
}

// linkPartials appends the result of each of the groups to its slot.
func (t *table) linkPartials(ctx context.Context, groups chunk.Stream, slots []uint32) error {
	partials, err := groups.Results(0).Join(ctx, t.store.Mem)
	t.linkEach(partials, slots)
	return err
}

func (t *table) linkEach(partials *chunk.Chunk, slots []uint32) {
	if partials == nil {
		return
	}
	at := t.parts.adopt(partials)
	t.links = slices.Grow(t.links, len(slots))
	for i, slot := range slots {
		t.link(slot, link{part: at, start: int32(i), rows: 1})
	}
}

func (t *table) link(slot uint32, l link) {
	at, list := int32(len(t.links)), &t.lists[slot]
	if t.links = append(t.links, l); list.first == 0 {
		list.first = at
	} else {
		t.links[list.last].next = at
	}
	list.last = at
}

// append adds the spans of each of from to the group at its place in into. chosen has those of other tables.
func (t *table) append(ctx context.Context, chosen *selection, from, into []*Ref) {
	t.warm(from)
	t.warm(into)
	own := make([]int32, len(chosen.parts.all))
	for i, p := range chosen.parts.all[1:] {
		own[i+1] = t.parts.add(p)
	}
	for i := 0; i < len(into) && t.charge() == nil; i++ {
		g := into[i]
		if from[i].table == t.id {
			if t.fail(t.shorten(ctx, from[i].slot)) != nil {
				return
			}
			for list, at := t.lists[from[i].slot], int32(0); at != list.last; {
				at = cmp.Or(t.links[at].next, list.first)
				t.link(g.slot, link{part: t.links[at].part, start: t.links[at].start, rows: t.links[at].rows})
			}
		}
		for _, span := range chosen.spans[chosen.bounds[i]:chosen.bounds[i+1]] {
			t.link(g.slot, link{part: own[span.Source], start: int32(span.Start), rows: span.Len})
		}
	}
}

// settle merges the partials if they are many, and charges for the lists.
func (t *table) settle(ctx context.Context) error {
	if t.err == nil && t.store.Merge != nil && len(t.links) > 1+partialsPerSlot*len(t.lists) {
		t.err = t.mergeAll(ctx)
	}
	return t.charge()
}

func (t *table) charge() error {
	if more := linkBytes*cap(t.links) + slotBytes*cap(t.lists) - t.charged; more > 0 && t.err == nil {
		if len(t.links) > math.MaxInt32/2 {
			more = -1 // which is refused
		}
		if t.err = t.store.Account.Charge(more); t.err == nil {
			t.charged += more
		}
	}
	return t.err
}

// shorten keeps a chain of groups, each combined into the next, from taking quadratic memory.
func (t *table) shorten(ctx context.Context, slot uint32) error {
	if t.store.Merge == nil {
		return nil
	}
	for at, count := t.lists[slot].first, 0; at != 0; at, count = t.links[at].next, count+1 {
		if count == longestCopied {
			return t.merge(ctx, []uint32{slot}, false)
		}
	}
	return nil
}

func (t *table) mergeAll(ctx context.Context) error {
	var slots []uint32
	for slot, list := range t.lists {
		if list.first != 0 {
			slots = append(slots, uint32(slot))
		}
	}
	return t.merge(ctx, slots, true)
}

// merge leaves one partial in each of the slots. If no other has any, the old ones are freed.
func (t *table) merge(ctx context.Context, slots []uint32, all bool) error {
	chosen, places := t.store.newSelection(len(slots)), make([]int32, len(t.parts.all))
	defer chosen.release()
	for _, slot := range slots {
		if err := t.choose(t.lists[slot], chosen, places); err != nil {
			return err
		}
		t.lists[slot] = list{}
	}
	if all {
		t.links = t.links[:1]
		t.parts.release()
	}
	return t.linkPartials(ctx, t.store.Merge(chosen.stream(math.MaxInt)), slots)
}

// read needs t.mu.
func (t *table) read(ctx context.Context, groups []*Ref, chosen *selection) error {
	err := t.flush(ctx)
	places := make([]int32, len(t.parts.all))
	t.warm(groups)
	for i := 0; i < len(groups) && err == nil; i++ {
		err = t.choose(t.lists[groups[i].slot], chosen, places)
	}
	return err
}

// warm follows the first links of the table's groups side by side, so that their misses of the cache overlap. One group
// after another, each link waits for memory.
func (t *table) warm(groups []*Ref) {
	const least = 64
	if len(groups) < least {
		return
	}
	next := make([]int32, len(groups))
	for i, g := range groups {
		if g.table == t.id {
			next[i] = t.lists[g.slot].first
		}
	}
	for range partialsPerSlot {
		for i, at := range next {
			next[i] = t.links[at].next
		}
	}
}

// choose adds a group to a selection. places remembers where that has each of the table's parts.
func (t *table) choose(list list, chosen *selection, places []int32) error {
	for at := list.first; at != 0; at = t.links[at].next {
		l := &t.links[at]
		if places[l.part] == 0 {
			places[l.part] = chosen.parts.add(t.parts.all[l.part])
		}
		chosen.spans = append(chosen.spans, arrays.Span{Source: places[l.part], Len: l.rows, Start: int(l.start)})
	}
	chosen.endGroup()
	return chosen.charge()
}

// drop reports whether those were the last groups, and the table is freed.
func (t *table) drop(groups []*Ref) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	var dropped int64
	for _, g := range groups {
		if g.table == t.id { // unless it has come before
			t.lists[g.slot], *g = list{}, Ref{}
			dropped++
		}
	}
	if t.live.Add(-dropped) > 0 {
		return false
	}
	t.free()
	return true
}

// free leaves the slots, for the groups that are still to be dropped.
func (t *table) free() {
	t.dropWaiting()
	clear(t.lists)
	t.links = make([]link, 1)
	t.parts.release()
	t.store.Account.Return(t.charged)
	t.charged = 0
}
