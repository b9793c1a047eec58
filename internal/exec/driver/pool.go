package driver

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// sessionPool lends the sessions of a bound call to the goroutines that evaluate it.
type sessionPool struct {
	call *Call
	// idle has nil in the place of a session that failed.
	idle chan *session
	size atomic.Int64
}

func newSessionPool(c *Call) *sessionPool {
	p := &sessionPool{call: c, idle: make(chan *session, c.env.Workers)}
	p.size.Store(1)
	p.idle <- c.first
	return p
}

func (p *sessionPool) get(ctx context.Context) (*session, error) {
	var s *session
	select {
	case s = <-p.idle:
	default:
		if int(p.size.Add(1)) <= cap(p.idle) {
			// If no more can be had, one that is in use will come back.
			if s, _ = p.call.another(ctx, true); s != nil {
				return s, nil
			}
		}
		p.size.Add(-1)
		select {
		case s = <-p.idle:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if s != nil {
		return s, nil
	}
	s, err := p.call.another(ctx, false)
	if err != nil {
		p.idle <- nil
	}
	return s, err
}

// lend gives a session whose total time starts afresh.
func (p *sessionPool) lend(ctx context.Context) (*session, error) {
	s, err := p.get(ctx)
	if err == nil {
		s.instance.Renew()
		s.spent = -s.instance.Usage().Time
	}
	return s, err
}

func (p *sessionPool) put(s *session) {
	if !s.bound {
		s.close()
		s = nil
	}
	p.idle <- s
}

// eachBatch does a task for each chunk, on the caller's goroutine.
func (p *sessionPool) eachBatch(in chunk.Stream) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		return in(ctx, func(rows *chunk.Chunk) error {
			// The next stage runs only once the guest has returned, or guests' stacks would pile up on one thread.
			results, err := p.evaluate(ctx, rows)
			return cmp.Or(chunk.YieldAll(results, yield), err)
		})
	}
}

// evaluate takes rows. On failure it returns the results that came before.
func (p *sessionPool) evaluate(ctx context.Context, rows *chunk.Chunk) ([]*chunk.Chunk, error) {
	s, err := p.lend(ctx)
	if err != nil {
		rows.Release()
		return nil, err
	}
	defer p.put(s)
	r := &batchResults{call: p.call, first: len(rows.Columns), room: int(p.call.Request.MemoryLimit)}
	r.chunks = r.usual[:0]
	err = s.evaluate(ctx, ctx, rows, r.add)
	return r.chunks, err
}

// batchResults holds the output of one batch until the guest has returned.
type batchResults struct {
	call *Call
	// first is the slot where the results start, and room the bytes that they may still take.
	first, room int
	// chunks start in usual, as a guest mostly emits once.
	chunks []*chunk.Chunk
	usual  [1]*chunk.Chunk
}

func (r *batchResults) add(c *chunk.Chunk) error {
	r.chunks = append(r.chunks, c)
	if r.room -= arrays.SizeAll(c.Columns[r.first:], 0, c.Rows, r.room); r.room < 0 {
		return r.call.Errorf(fault.ErrMemory, "the results of one batch are larger than the guest's memory limit; use smaller batches")
	}
	return nil
}

// shrink closes the idle sessions but one.
func (p *sessionPool) shrink() {
	var kept *session
	for taken := 0; ; taken++ {
		select {
		case s := <-p.idle:
			if taken > 0 {
				p.size.Add(-1)
			}
			if kept == nil {
				kept = s
			} else if s != nil {
				s.close()
			}
		default:
			if taken > 0 {
				p.idle <- kept
			}
			return
		}
	}
}

func (p *sessionPool) close() {
	for range p.size.Swap(0) {
		if s := <-p.idle; s != nil {
			s.close()
		}
	}
}
