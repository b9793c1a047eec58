package accumulate

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// startTally hands the waiting rows to an instance that keeps their partials, and takes later rows as they come. With many groups,
// a flush is worth its partials only after more rows than the processor's cache holds. It does nothing if no instance is spare.
func (t *table) startTally(ctx context.Context) error {
	tally := t.store.StartTally(ctx)
	if tally == nil {
		return nil
	}
	closed := make(chan struct{})
	t.tally, t.tallyClosed = tally, closed
	go func() {
		select {
		case <-closed:
		case <-tally.Wanted: // the engine may not come back to this table while it waits
			t.mu.Lock()
			defer t.mu.Unlock()
			if t.tally == tally {
				_ = t.fail(chunk.Guard(func() error { return t.flush(context.WithoutCancel(ctx)) })) // the error stays with the table
			}
		}
	}()
	waiting := t.waiting
	t.waiting, t.waitingRows, t.waitingBytes = nil, 0, 0
	return chunk.YieldAll(waiting, func(rows *chunk.Chunk) error { return t.addToTally(ctx, rows) })
}

// addToTally takes numbered rows.
func (t *table) addToTally(ctx context.Context, rows *chunk.Chunk) error {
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
