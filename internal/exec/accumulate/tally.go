package accumulate

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// startTally hands the waiting rows to an instance that keeps their partials, and takes later rows as they come. With many groups,
// a flush is worth its partials only after more rows than the processor's cache holds. It does nothing if no instance is spare.
func (t *table) startTally(ctx context.Context) error {
	t.store.endIdleTallies(ctx)
	tally := t.store.StartTally(ctx)
	if tally == nil {
		return nil
	}
	t.store.tallies.Add(1)
	closed := make(chan struct{})
	t.tally, t.tallyClosed = tally, closed
	go func() {
		select {
		case <-closed:
		case <-tally.Wanted: // the engine may not come back to this table while it waits
			t.mu.Lock()
			defer t.mu.Unlock()
			if t.tally == tally {
				t.flushUnasked(ctx)
			}
		}
	}()
	waiting := t.waiting
	t.waiting, t.waitingRows, t.waitingBytes = nil, 0, 0
	return chunk.YieldAll(waiting, func(rows *chunk.Chunk) error { return t.addToTally(ctx, rows) })
}

// endIdleTallies keeps the instances few, as their memory is not in the account. An engine sets a full hash table aside
// until its input ends, and does not say so.
func (s *Store) endIdleTallies(ctx context.Context) {
	for key := range s.heavy.Range {
		if t := key.(*table); t.mu.TryLock() {
			if t.tally != nil && s.tallies.Load()-t.talliedAt >= s.MostIdle {
				t.flushUnasked(ctx)
			}
			t.mu.Unlock()
		}
	}
}

// addToTally takes numbered rows.
func (t *table) addToTally(ctx context.Context, rows *chunk.Chunk) error {
	t.talliedAt = t.store.tallies.Load()
	err := t.fail(t.tally.Add(ctx, rows))
	if err != nil {
		t.closeTally()
	}
	return err
}

func (t *table) closeTally() {
	if t.tally != nil {
		t.tally.Close()
		close(t.tallyClosed)
		t.tally = nil
	}
}
