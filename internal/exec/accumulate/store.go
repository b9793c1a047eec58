// Package accumulate holds the groups of an engine that has only a few bytes for each, and brings their rows in any order.
//
// A guest's call costs too much to make one for each batch and group. So groups that meet in a batch share a table,
// where their rows wait until there are many. A flush then turns those into an unchanging part: the rows in the order of their
// groups, or a partial for each group. A group is a list of spans of parts, and to combine two is to join their lists.
//
// An engine's batch has groups of one query alone. So a table's errors, and its memory, belong to that query.
package accumulate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/hostmem"
)

// Ref stands for a group. The zero value is one without rows. Its size shows in the speed of an engine's hash table.
type Ref struct{ table, slot uint32 }

// Store is safe for concurrent use, but for a group that is changed while it is in another use.
type Store struct {
	// Owner is what ByOwner gives for the groups.
	Owner any

	Mem     memory.Allocator
	Account *hostmem.Account
	Limits  chunk.Limits
	// Empty has the columns of a part, and no rows.
	Empty *chunk.Chunk

	// Add and Merge are nil unless the groups hold partials, which are then their only Results.
	Add, Merge regroup.Stage
	// MostNumbered, if set, says that Add takes a block as regroup.Number makes it, of about so many groups.
	MostNumbered int
	// StartTally is then set too.
	StartTally func(context.Context) *driver.Tally
	// MostIdle is how many tallies may start while another gets no rows, before that one is ended.
	MostIdle uint64

	mu     sync.RWMutex
	tables map[uint32]*table
	// heavy has the tables with many rows waiting.
	heavy sync.Map
	// tallies counts those that have started.
	tallies atomic.Uint64
}

// leastShared is how many groups make a table large.
const leastShared = 1 << 12

var errUnknown = fault.Errorf(fault.ErrUsage, "a group was dropped, or belongs to another accumulator")

func (s *Store) find(id uint32) *table {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.tables[id]
}

func (s *Store) newTable() *table {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables == nil {
		s.tables = map[uint32]*table{}
	}
	t := &table{store: s, links: make([]link, 1, 2)}
	t.id = newID(s)
	s.tables[t.id] = t
	return t
}

// forget takes a table that has no groups.
func (s *Store) forget(t *table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tables, t.id)
	storeOf.Delete(t.id)
}

// HasGroups reports whether any is still to be dropped.
func (s *Store) HasGroups() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.tables) > 0
}

// Put takes rows, whose memory it does not keep, and adds each to its group.
func (s *Store) Put(ctx context.Context, rows *chunk.Chunk, groups []*Ref) error {
	// Mostly the groups are new or in one table already, which the numbering finds out on its way.
	var t *table
	if at := slices.IndexFunc(groups, hasTable); at < 0 {
		t = s.newTable()
		defer func() {
			if t.live.Load() == 0 {
				s.forget(t)
			}
		}()
	} else {
		t = s.find(groups[at].table)
	}
	if t != nil {
		if err := t.put(ctx, rows, groups); !errors.Is(err, errElsewhere) {
			return err
		}
	}
	t, err := s.bringTogether(ctx, slices.DeleteFunc(slices.Clone(groups), func(g *Ref) bool { return !hasTable(g) }), nil)
	if err != nil {
		rows.Release()
		return err
	}
	return t.put(ctx, rows, groups)
}

func hasTable(g *Ref) bool { return g.table != 0 }

// Combine appends what each of from holds to the group at its place in into, one pair after another.
func (s *Store) Combine(ctx context.Context, from, into []*Ref) error {
	if slices.ContainsFunc(from, func(g *Ref) bool { return !hasTable(g) }) {
		from, into = pairsWithRows(from, into)
	}
	if len(from) == 0 {
		return nil
	}
	t, err := s.bringTogether(ctx, into, s.find(from[0].table))
	if err != nil {
		return err
	}
	return s.copyInto(ctx, t, from, into)
}

// pairsWithRows leaves out those whose source is still empty when their turn comes, so that their targets can stay so.
func pairsWithRows(from, into []*Ref) (sources, targets []*Ref) {
	filled := map[*Ref]bool{}
	for i, g := range from {
		if hasTable(g) || filled[g] {
			sources, targets = append(sources, g), append(targets, into[i])
			if !hasTable(into[i]) {
				filled[into[i]] = true
			}
		}
	}
	return sources, targets
}

func (s *Store) copyInto(ctx context.Context, t *table, from, into []*Ref) error {
	// Those in the table may change on the way, so they are read as their turn comes.
	chosen, err := s.choose(ctx, from, t.id)
	defer chosen.release()
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.flush(ctx); err != nil {
		return err
	}
	t.append(ctx, chosen, from, into)
	return t.settle(ctx)
}

// bringTogether puts the groups in the largest table that has one of them, so that tables soon stop changing.
// If none has, it takes a new table, unless the source of their partials is a large one.
func (s *Store) bringTogether(ctx context.Context, groups []*Ref, source *table) (*table, error) {
	var t *table
	var id uint32
	settled := true
	for _, g := range groups {
		if g.table == 0 {
			settled = false
		} else if g.table != id {
			other := s.find(g.table)
			if other == nil {
				return nil, errUnknown
			}
			if settled = settled && t == nil; t == nil || other.live.Load() > t.live.Load() {
				t, id = other, other.id
			}
		}
	}
	if t == nil && s.Merge != nil && source != nil && source.live.Load() >= leastShared {
		t = source.home()
	} else if t == nil {
		t = s.newTable()
	}
	if settled {
		return t, nil
	}
	old, moved := t.admit(groups)
	if old == nil {
		return t, nil
	}
	defer s.Drop(old)
	return t, s.copyInto(ctx, t, old, moved)
}

// Read gives the groups to use, in chunks that end with a group and have at most so many.
func (s *Store) Read(ctx context.Context, groups []*Ref, most int, use func(chunk.Stream) error) error {
	chosen, err := s.choose(ctx, groups, 0)
	defer chosen.release()
	if err != nil {
		return err
	}
	return use(chosen.stream(most))
}

// choose flushes the groups' tables, and takes those of one for empty. The caller releases the selection, whatever the error.
func (s *Store) choose(ctx context.Context, groups []*Ref, except uint32) (*selection, error) {
	chosen := s.newSelection(len(groups))
	for run := range runs(groups) {
		if run[0].table == 0 || run[0].table == except {
			for range run {
				chosen.endGroup()
			}
			continue
		}
		t := s.find(run[0].table)
		if t == nil {
			return chosen, errUnknown
		}
		s.lockOrHelp(ctx, t)
		err := t.read(ctx, run, chosen)
		if t.mu.Unlock(); err != nil {
			return chosen, err
		}
	}
	return chosen, nil
}

// lockOrHelp locks a table. When an engine has read its input, all its threads want the same tables in the same order. So one
// that finds another flushing flushes a further table.
func (s *Store) lockOrHelp(ctx context.Context, t *table) {
	if t.mu.TryLock() {
		return
	}
	if _, flushing := s.heavy.Load(t); flushing {
		for key := range s.heavy.Range {
			if other := key.(*table); other != t && other.mu.TryLock() {
				other.flushUnasked(ctx)
				other.mu.Unlock()
				break
			}
		}
	}
	t.mu.Lock()
}

// runs yields the stretches of groups that are in one table.
func runs(groups []*Ref) func(yield func([]*Ref) bool) {
	return func(yield func([]*Ref) bool) {
		for from, to := 0, 0; from < len(groups); from = to {
			for to < len(groups) && groups[to].table == groups[from].table {
				to++
			}
			if !yield(groups[from:to]) {
				return
			}
		}
	}
}

// Drop empties the groups. A table is freed with its last one.
func (s *Store) Drop(groups []*Ref) {
	for run := range runs(groups) {
		if t := s.find(run[0].table); t != nil && t.drop(run) {
			s.forget(t)
			if t.heir != nil {
				s.Drop([]*Ref{t.heir})
			}
		}
	}
}

// Spoil frees the groups' tables, whose groups then give only an error.
func (s *Store) Spoil(groups []*Ref, cause error) {
	for run := range runs(groups) {
		if t := s.find(run[0].table); t != nil {
			t.mu.Lock()
			t.err = cmp.Or(t.err, cause)
			t.free()
			t.mu.Unlock()
		}
	}
}

// Close frees the groups that were never dropped. Nothing else may be in progress.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tables {
		t.mu.Lock() // against a tally that gives way
		t.free()
		t.mu.Unlock()
		storeOf.Delete(t.id)
	}
	s.tables = nil
	s.Empty.Release()
}
