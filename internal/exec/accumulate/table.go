package accumulate

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
)

const (
	// A table's partials are merged once it has more than this many for each slot.
	partialsPerSlot = 4
	// A group with more partials than this is merged before another in its table copies them.
	longestCopied = 32

	linkBytes, slotBytes = 16, 8
	// These are about what a table and a chunk take beside their rows. An engine's window has one of each for every few rows.
	tableBytes, chunkBytes = 1 << 10, 1 << 10
)

// table has a slot for each of its groups. Slots are not used again.
type table struct {
	store *Store
	id    uint32
	live  atomic.Int64

	mu    sync.Mutex
	slots uint32
	// dense is the number of first slots whose one span is the row of their own number in the first part. A table that was
	// flushed once is like that, and then has no lists. See [table.spread].
	dense uint32
	// lists has the last link of each slot.
	lists []int32
	// links[0] is never used, so that 0 ends a list.
	links   []link
	parts   partSet
	charged int
	// heir, if it is set, keeps alive the table for new groups into which this one's are combined.
	heir *Ref
	// err is why some rows were lost.
	err error

	// waiting has the rows that are in no part yet. Each chunk's last column has its rows' numbers.
	waiting                   []*chunk.Chunk
	waitingRows, waitingBytes int
	// tally, if it is set, takes the rows in place of waiting.
	tally       *driver.Tally
	tallyClosed chan struct{}
	// talliedAt is the store's count of tallies when this one last got rows.
	talliedAt uint64
	// slotOf has the slot of each number.
	slotOf []uint32
	// numberOf has each slot's number plus one, or 0. It is nil while the numbers are the slots, as they are in a new table,
	// which spares each row a miss of the cache.
	numberOf []uint32
}

// link points back, so that to add one touches no other.
type link struct{ part, start, rows, before int32 }

// admit gives a slot to each group that has none here. It returns what those from other tables were, and are.
func (t *table) admit(groups []*Ref) (old, moved []*Ref) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.slots
	for _, g := range groups {
		if g.table == t.id {
			continue
		}
		if g.table != 0 {
			old, moved = append(old, new(*g)), append(moved, g)
		}
		t.giveSlot(g)
	}
	t.live.Add(int64(t.slots - before))
	return old, moved
}

// giveSlot leaves it to the caller to count the group as live.
func (t *table) giveSlot(g *Ref) {
	*g = Ref{table: t.id, slot: t.slots}
	t.slots++
}

// spread gives each slot its list. It comes before any use of those.
func (t *table) spread() {
	t.lists = doubled(t.lists, int(t.slots)-len(t.lists))[:t.slots]
	t.links = doubled(t.links, int(t.dense))
	for slot := range t.dense {
		t.link(slot, link{start: int32(slot), rows: 1})
	}
	t.dense = 0
}

// doubled has room for so many more. append would copy a large slice four times as much.
func doubled[T any](s []T, more int) []T {
	if more <= cap(s)-len(s) {
		return s
	}
	return slices.Grow(s, max(more, len(s)))
}

// fail makes an error last, so that no group that lacks some rows gives a result.
func (t *table) fail(err error) error {
	if t.err == nil {
		t.err = err
	}
	return t.err
}

// linkPartials appends the result of each of the groups to its slot.
func (t *table) linkPartials(ctx context.Context, groups chunk.Stream, slots []uint32) error {
	partials, err := groups.Results(0).Join(ctx, t.store.Mem)
	if partials == nil {
		return err
	}
	at := t.parts.adopt(partials)
	if at == 0 && len(t.lists) == 0 && slices.IsSorted(slots) && int(slots[len(slots)-1]) == len(slots)-1 {
		t.dense = uint32(len(slots))
		return nil
	}
	t.spread()
	t.links = doubled(t.links, len(slots))
	for i, slot := range slots {
		t.link(slot, link{part: at, start: int32(i), rows: 1})
	}
	return nil
}

func (t *table) link(slot uint32, l link) {
	l.before, t.lists[slot] = t.lists[slot], int32(len(t.links))
	t.links = append(t.links, l)
}

// append adds the spans of each of from to the group at its place in into. chosen has those of other tables.
func (t *table) append(ctx context.Context, chosen *selection, from, into []*Ref) {
	t.spread()
	t.links = doubled(t.links, len(chosen.spans))
	own := make([]int32, len(chosen.parts.all))
	for i, p := range chosen.parts.all[1:] {
		own[i+1] = t.parts.add(p)
	}
	t.warm(from)
	for i, g := range into {
		if from[i].table == t.id && t.copyList(ctx, from[i].slot, g.slot) != nil {
			return
		}
		for _, span := range chosen.spans[chosen.bounds[i]:chosen.bounds[i+1]] {
			t.link(g.slot, link{part: own[span.Source], start: int32(span.Start), rows: span.Len})
		}
	}
}

// copyList appends one slot's spans to another's, or to its own.
func (t *table) copyList(ctx context.Context, from, into uint32) error {
	if err := t.fail(t.shorten(ctx, from)); err != nil {
		return err
	}
	first := len(t.links)
	for at := t.lists[from]; at != 0; at = t.links[at].before {
		t.links = append(t.links, t.links[at])
	}
	slices.Reverse(t.links[first:])
	for at := first; at < len(t.links); at++ {
		t.links[at].before, t.lists[into] = t.lists[into], int32(at)
	}
	return t.charge()
}

// settle merges the partials if they are many, and charges for the lists.
func (t *table) settle(ctx context.Context) error {
	if t.err == nil && t.store.Merge != nil && len(t.links) > 1+partialsPerSlot*int(t.slots) {
		t.err = t.mergeAll(ctx)
	}
	return t.charge()
}

func (t *table) charge() error {
	held := tableBytes + chunkBytes*len(t.waiting) + linkBytes*cap(t.links) + slotBytes*max(cap(t.lists), int(t.slots))
	if more := held - t.charged; more > 0 && t.err == nil {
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
	for at, count := t.lists[slot], 0; at != 0; at, count = t.links[at].before, count+1 {
		if count == longestCopied {
			return t.merge(ctx, []uint32{slot}, false)
		}
	}
	return nil
}

func (t *table) mergeAll(ctx context.Context) error {
	slots := make([]uint32, 0, len(t.lists))
	for slot, last := range t.lists {
		if last != 0 {
			slots = append(slots, uint32(slot))
		}
	}
	return t.merge(ctx, slots, true)
}

// merge leaves one partial in each of the slots. If no other has any, the old ones are freed.
func (t *table) merge(ctx context.Context, slots []uint32, all bool) error {
	chosen, places := t.store.newSelection(len(slots)), make([]int32, len(t.parts.all))
	defer chosen.release()
	if all {
		chosen.spans = slices.Grow(chosen.spans, len(t.links))
	}
	for _, slot := range slots {
		if err := t.choose(t.lists[slot], chosen, places); err != nil {
			return err
		}
		t.lists[slot] = 0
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
	if err != nil {
		return err
	} else if t.dense > 0 {
		return t.chooseDense(groups, chosen)
	}
	places := make([]int32, len(t.parts.all))
	t.spread()
	t.warm(groups)
	for i := 0; i < len(groups) && err == nil; i++ {
		err = t.choose(t.lists[groups[i].slot], chosen, places)
	}
	return err
}

func (t *table) chooseDense(groups []*Ref, chosen *selection) error {
	place := chosen.parts.add(t.parts.all[0])
	for _, g := range groups {
		if g.slot < t.dense {
			chosen.spans = append(chosen.spans, arrays.Span{Source: place, Len: 1, Start: int(g.slot)})
		}
		chosen.endGroup()
	}
	return chosen.charge()
}

// home gives the table for new groups into which this one's are combined. Partials are merged often, so those can share a
// large table without keeping much else alive. It is not this one, so that this one stays dense.
func (t *table) home() *table {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.heir == nil {
		heir := t.store.newTable()
		heir.lists, heir.links, t.heir = make([]int32, 0, t.slots+1), make([]link, 1, 2*t.slots+1), new(Ref)
		heir.admit([]*Ref{t.heir})
	}
	return t.store.find(t.heir.table)
}

// warm follows the last links of the table's groups side by side, so that their misses of the cache overlap. One group
// after another, each link waits for memory.
func (t *table) warm(groups []*Ref) {
	const least = 64
	for ; len(groups) >= least; groups = groups[least:] {
		var next [least]int32
		for i, g := range groups[:least] {
			if g.table == t.id {
				next[i] = t.lists[g.slot]
			}
		}
		for range partialsPerSlot {
			for i, at := range &next {
				next[i] = t.links[at].before
			}
		}
	}
}

// choose adds a group to a selection. places remembers where that has each of the table's parts.
func (t *table) choose(last int32, chosen *selection, places []int32) error {
	first := len(chosen.spans)
	for at := last; at != 0; at = t.links[at].before {
		l := &t.links[at]
		if places[l.part] == 0 {
			places[l.part] = chosen.parts.add(t.parts.all[l.part])
		}
		chosen.spans = append(chosen.spans, arrays.Span{Source: places[l.part], Len: l.rows, Start: int(l.start)})
	}
	slices.Reverse(chosen.spans[first:])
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
			if int(g.slot) < len(t.lists) {
				t.lists[g.slot] = 0
			}
			*g, dropped = Ref{}, dropped+1
		}
	}
	if t.live.Add(-dropped) > 0 {
		return false
	}
	t.free()
	return true
}

func (t *table) free() {
	t.dropWaiting()
	t.dense, t.lists, t.links = 0, nil, make([]link, 1)
	t.parts.release()
	t.store.Account.Return(t.charged)
	t.charged = 0
}
