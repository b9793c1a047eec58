package driver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
)

// lease is a plan's hold on its modules and instances.
//
// Run binds at once, so a query of several plans takes its instances one plan at a time, and two
// such queries can each hold what the other waits for. So a plan that has not started gives its
// instances up when its tenant is short of them, and a chain takes all that it needs in one request
// when it starts. With Limits.Instances at 2, and queries a → b and c → d:
//
//	                               in use   waiting
//	1. Run(a) and Run(c) return    a c      -
//	2. Run(b) and Run(d) ask       a c      b, d
//	3. a and c give theirs up      b d      -         Both calls of Run return.
//	4. b is read                   d        a+b       It gives its own back, and asks for two.
//	5. d is read                   a b      c+d
//	6. a and b end                 c d      -
//
// A reader of the embedder's between two plans hides the chain, so that b and d start alone. They
// then wait for input, and their idle workers give way to a and c: see [workers.await].
type lease struct {
	// mu guards the rest, and the calls' first sessions until the plan starts.
	mu    sync.Mutex
	calls []*Call
	// started is also set by Close. vacated says that the calls have no instances.
	started, vacated bool
	withdraw         func()
	// shortage is closed, and replaced, each time that the tenant asks a running plan for instances.
	shortage atomic.Pointer[chan struct{}]
}

// Reserve gives each call an instance, or none of them. After it, the env must be closed.
func (env *Env) Reserve(calls []*Call) error {
	for _, c := range calls {
		if err := c.fn.Module.Hold(); err != nil {
			env.Close()
			return err
		}
		c.first = &session{call: c}
		env.calls = append(env.calls, c)
	}
	if err := reserve(env.Context, calls); err != nil {
		env.Close()
		return err
	}
	if env.Inline {
		for _, c := range calls {
			c.pool = newSessionPool(c)
		}
	}
	return nil
}

// reserve gives an instance to the first session of each call, all of one tenant.
func reserve(ctx context.Context, calls []*Call) error {
	var how guest.Reservation
	modules := make([]guest.Module, len(calls))
	for i, c := range calls {
		modules[i], how.Fresh = c.fn.Module, how.Fresh || c.env.Fresh
	}
	instances, err := calls[0].env.Tenant.Reserve(ctx, modules, how)
	for i, in := range instances {
		calls[i].first.instance = in
	}
	return err
}

// Offer, once the calls are bound, lets the tenant have back what the plan can spare: all instances
// until it starts, and then those of idle workers. An inline call keeps one.
func (env *Env) Offer() {
	env.shortage.Store(new(make(chan struct{})))
	env.withdraw = env.Tenant.OnShortage(func() {
		if !env.mu.TryLock() {
			return // it is starting or closing, and the tenant will ask again
		}
		defer env.mu.Unlock()
		switch {
		case env.Inline:
			for _, c := range env.calls {
				c.pool.shrink()
			}
		case !env.started:
			env.vacate()
			return
		}
		close(*env.shortage.Swap(new(make(chan struct{}))))
	})
}

func (env *Env) vacate() {
	for _, c := range env.calls {
		c.first.close()
	}
	env.vacated = true
}

// Start comes before a stage of env runs. It sees to it that env has its instances, and so have
// those of its tenant among the plans that feed it.
func (env *Env) Start(feeders []*Env) error {
	var chain []*Env
	for _, e := range append([]*Env{env}, feeders...) {
		if e.Tenant != env.Tenant {
			continue
		}
		e.mu.Lock()
		if !e.started {
			e.started, chain = true, append(chain, e)
		}
		e.mu.Unlock()
	}
	if !slices.ContainsFunc(chain, func(e *Env) bool { return e.vacated }) {
		return nil
	}
	var calls []*Call
	for _, e := range chain {
		e.vacate()
		calls = append(calls, e.calls...)
	}
	err := reserve(env.Context, calls)
	for _, c := range calls {
		if err == nil {
			err = c.first.bindAgain(env.Context)
		}
	}
	for _, e := range chain {
		if e.vacated = false; err != nil {
			// A feeder may still be read by itself.
			e.vacate()
			e.mu.Lock()
			e.started = false
			e.mu.Unlock()
		}
	}
	return err
}

// Close gives back the instances that the calls still have, and lets go of their modules. No stage
// may be running. It may be called again.
func (env *Env) Close() {
	env.mu.Lock()
	defer env.mu.Unlock()
	if env.withdraw != nil {
		env.withdraw()
	}
	for _, c := range env.calls {
		if c.pool != nil {
			c.pool.close()
		} else {
			c.first.close()
		}
		c.fn.Module.Unhold()
	}
	env.calls, env.started = nil, true
}
