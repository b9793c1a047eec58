package accumulate

import (
	"cmp"
	"context"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// feedPlaces has room for a table's waiting rows, so that the engine seldom waits for the guest.
const feedPlaces = 64

// feed is a guest that adds a table's numbered rows as they come. With many groups, a flush is worth its partials only
// after more rows than the processor's cache holds.
type feed struct {
	rows *chunk.Queue
	// count is how many it has been given.
	count int
	stop  context.CancelFunc
	// partials and err are set once done is closed.
	done     chan struct{}
	partials *chunk.Chunk
	err      error
}

// startFeed does nothing if no instance is spare.
func (t *table) startFeed(ctx context.Context) {
	f := &feed{rows: chunk.NewQueue(feedPlaces), done: make(chan struct{})}
	groups, wanted := t.store.Feed(ctx, f.rows)
	if groups == nil {
		return
	}
	ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	t.feed = f
	go func() {
		defer close(f.done)
		defer f.rows.Drain()
		f.err = chunk.Guard(func() (err error) {
			f.partials, err = groups.Results(0).Join(ctx, t.store.Mem)
			return err
		})
	}()
	go func() {
		select {
		case <-f.done:
		case <-wanted: // the engine may not come back to this table while it waits
			t.mu.Lock()
			defer t.mu.Unlock()
			if t.feed == f {
				_ = t.flush(context.WithoutCancel(ctx)) // the error stays with the table
			}
		}
	}()
}

// feedWaiting hands the waiting rows on. Their numbers stay in use.
func (t *table) feedWaiting(ctx context.Context) error {
	waiting := t.waiting
	t.feed.count += t.waitingRows
	t.waiting, t.waitingRows, t.waitingBytes = nil, 0, 0
	return chunk.YieldAll(waiting, func(c *chunk.Chunk) error { return t.feed.rows.Put(ctx, c, nil) })
}

// endFeed waits for the partials. The last waiting chunk must be that of the groups.
func (t *table) endFeed(ctx context.Context) (*chunk.Chunk, error) {
	defer context.AfterFunc(ctx, t.feed.stop)()
	err := t.feedWaiting(ctx)
	f := t.closeFeed(err)
	if err = cmp.Or(ctx.Err(), err, f.err); err != nil {
		f.partials.Release()
		return nil, err
	}
	return f.partials, nil
}

func (t *table) closeFeed(err error) *feed {
	f := t.feed
	t.feed = nil
	f.rows.Finish(err)
	<-f.done
	f.stop()
	return f
}

func (t *table) dropFeed() {
	if t.feed != nil {
		t.feed.stop()
		t.closeFeed(context.Canceled).partials.Release()
	}
}
