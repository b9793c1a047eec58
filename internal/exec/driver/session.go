package driver

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// session is an instance that serves one call. One goroutine uses it at a time.
type session struct {
	call     *Call
	instance guest.Instance
	handle   uint32
	// bound is set while the instance has a handle and has not failed.
	bound bool
	task  task
	// spent is the time of the instances that it had before.
	spent time.Duration

	// paces are what a mergeable aggregate's last task of each phase left. Its results do not depend on them.
	paces [wire.PhaseAddAndKeep + 1]paces

	// The rest serves a call that takes batches.
	pace pace
	// piece is the input of the task at hand, and columns is the room for its Columns.
	piece   chunk.Chunk
	columns []arrow.ArrayData
}

// another binds one more instance. With optional set it gives nil if the tenant has none to spare.
func (c *Call) another(ctx context.Context, optional bool) (*session, error) {
	if optional && c.env.Tenant.HostMemory().Crowded() {
		return nil, nil // each instance has rows in flight
	}
	how := guest.Reservation{Fresh: c.env.Fresh, Optional: optional}
	instances, err := c.env.Tenant.Reserve(ctx, []guest.Module{c.fn.Module}, how)
	if len(instances) == 0 {
		return nil, c.Named(err)
	}
	s := &session{call: c.base, instance: instances[0]}
	if err := s.bindAgain(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// bindAgain binds an instance to a call whose result is settled.
func (s *session) bindAgain(ctx context.Context) error {
	result, err := s.bind(ctx)
	if err == nil && !arrow.TypeEqual(result.Type, s.call.emits.Type) {
		return s.call.Broke("it gave two result types for the same bind request")
	}
	return err
}

// hasTimeLeft reports whether the session's instances have together used less than one's total time.
func (s *session) hasTimeLeft() bool {
	return s.spent+s.instance.Usage().Time < s.call.env.Tenant.Limits().TotalTime
}

// vacate gives the instance back, until reopen.
func (s *session) vacate() {
	s.spent += s.instance.Usage().Time
	s.close()
}

// reopen waits for a new instance.
func (s *session) reopen(ctx context.Context) error {
	next, err := s.call.another(ctx, false)
	if err == nil {
		s.instance, s.handle, s.bound = next.instance, next.handle, true
	}
	return err
}

// close gives the instance back. It may be called again.
func (s *session) close() {
	if s.instance == nil {
		return
	}
	env := s.call.env
	if s.bound {
		// The results are complete, so a guest that fails here only loses its place in the pool.
		_ = s.instance.Close(env.Context, s.handle)
	}
	env.Counters.addUsage(s.instance.Usage())
	s.instance.Release()
	s.instance, s.bound = nil, false
}
