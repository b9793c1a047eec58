package chunk

import (
	"context"
	"fmt"
)

// Queue is a bounded hand-off from one producer to one consumer. The producer always calls Finish,
// and the consumer always Drain, so that no chunk is left in it.
type Queue struct {
	chunks chan *Chunk
	err    error
}

// NewQueue has so many places: see [Chunk.Places].
func NewQueue(capacity int) *Queue { return &Queue{chunks: make(chan *Chunk, capacity)} }

// Waiter is told of each wait, so that a guest is not charged for it. Nil is fine.
type Waiter interface {
	Pause()
	Resume() error
}

// Put takes c, and waits for room.
func (q *Queue) Put(ctx context.Context, c *Chunk, w Waiter) error {
	return q.putWide(ctx, c, c.Places(), w)
}

func (q *Queue) putWide(ctx context.Context, c *Chunk, places int, w Waiter) error {
	extra := min(places-1, cap(q.chunks))
	err := q.put(ctx, c, w)
	// Nil entries take up the room that a large chunk stands for.
	for ; extra > 0 && err == nil; extra-- {
		err = q.put(ctx, nil, w)
	}
	return err
}

func (q *Queue) put(ctx context.Context, c *Chunk, w Waiter) error {
	if ctx.Err() == nil {
		select {
		case q.chunks <- c:
			return nil
		default:
		}
		if w != nil {
			w.Pause()
		}
		select {
		case q.chunks <- c:
			return resume(w)
		case <-ctx.Done():
		}
		if err := resume(w); err != nil {
			c.Release()
			return err
		}
	}
	c.Release()
	return ctx.Err()
}

func resume(w Waiter) error {
	if w == nil {
		return nil
	}
	return w.Resume()
}

// Finish ends the queue. The consumer gets err after the last chunk.
func (q *Queue) Finish(err error) {
	q.err = err
	close(q.chunks)
}

// Get returns the next chunk, or nil at the end.
func (q *Queue) Get(ctx context.Context, w Waiter) (*Chunk, error) {
	for ctx.Err() == nil {
		var c *Chunk
		open := true
		select {
		case c, open = <-q.chunks:
		default:
			if w != nil {
				w.Pause()
			}
			select {
			case c, open = <-q.chunks:
			case <-ctx.Done():
			}
			if err := resume(w); err != nil {
				c.Release()
				return nil, err
			}
		}
		if !open {
			return nil, q.err
		}
		if c != nil {
			return c, nil
		}
	}
	return nil, ctx.Err()
}

// Forward yields the chunks until the queue ends.
func (q *Queue) Forward(ctx context.Context, yield Yield) error {
	for {
		c, err := q.Get(ctx, nil)
		if c == nil {
			return err
		}
		if err := yield(c); err != nil {
			return err
		}
	}
}

// Drain releases what is left, and returns once the producer has finished.
func (q *Queue) Drain() {
	for c := range q.chunks {
		c.Release()
	}
}

// Pipe is a stream that runs ahead on a goroutine of its own.
type Pipe struct {
	*Queue
	cancel context.CancelFunc
}

// A pipe holds many small chunks, so that its two ends seldom wake each other, but only two large ones.
const (
	pipeCapacity = 16
	placeBytes   = 128 << 10
	mostPlaces   = pipeCapacity / 2
)

// Weigh makes c take a place in a queue for about each 128 KiB that it keeps alive.
func (c *Chunk) Weigh() { c.Oversize = c.held(1<<30) / placeBytes }

// Start runs s until it ends, ctx is done or the pipe is closed.
func (s Stream) Start(ctx context.Context) Pipe {
	ctx, cancel := context.WithCancel(ctx)
	q := NewQueue(pipeCapacity)
	go func() {
		q.Finish(Guard(func() error {
			return s(ctx, func(c *Chunk) error {
				size := c.held(mostPlaces * placeBytes)
				first := min(1+size/placeBytes, mostPlaces)
				return q.putWide(ctx, c, first+mostPlaces*(c.Places()-1), nil)
			})
		}))
	}()
	return Pipe{q, cancel}
}

// Close stops the stream and waits for it.
func (p Pipe) Close() {
	p.cancel()
	p.Drain()
}

// Guard turns a panic into an error. On our own goroutines, the embedder could not recover it.
func Guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the host panicked, from malformed Arrow data or a bug: %v", r)
		}
	}()
	return f()
}
