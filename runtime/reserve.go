package runtime

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

// tableEntryBytes is what a table entry counts as. It covers the function reference behind it.
const tableEntryBytes = 32

// patience is how long a request that fits stays behind an earlier one that does not. It can't stay
// for good: the earlier one may be waiting for instances that are held until this one is served.
const patience = time.Second

// request is a reservation on its way. Tenant.mu guards it until done is closed.
//
// A request gets all its instances or none, since two plans that each held some would wait for each
// other. Requests wait in Tenant.requests, and admit goes through them whenever room may have come.
// For example, with Limits.Instances at 3, memory to spare, and modules m and n:
//
//	                      in use   idle   waiting
//	1. A asks for m, m    A A      -      -        Both are started.
//	2. B asks for n, n    A A      -      B        One would fit, but B takes none.
//	3. C asks for m       A A      -      B C      C fits, but stays behind B.
//	4. C's patience ends  A A C    -      B        C goes ahead, as A may be waiting for it.
//	5. C releases         A A      m      B        Evicting m would not be enough, so m stays.
//	6. A releases one     A B B    -      -        Both idle instances are evicted for B.
//	7. A releases again   B B      m      -
//	8. D asks for m       B B D    -      -        D gets the idle instance.
//
// Had A been a run that is not read yet, it would have given both instances up while B waited, and
// asked again when it was read. Had no guest run for a whole timeout, B would have failed: see shortage.
//
// Had C been optional, it would have got nothing at step 3, and not waited. A grant only charges
// the tenant: the caller starts the new instances afterwards, outside the lock.
type request struct {
	places    []place
	fresh     bool
	impatient bool
	done      chan struct{}
	err       error
}

// place is one instance of a request. Once granted it has an idle instance, or room for a new one.
type place struct {
	module *Module
	bytes  int64
	idle   *instance
}

// overhead is what an instance counts as besides its memory.
func (m *Module) overhead() int64 {
	return engine.MaxStack + int64(m.program.info.TableEntries)*tableEntryBytes
}

func (g guestTenant) Reserve(ctx context.Context, modules []guest.Module, how guest.Reservation) ([]guest.Instance, error) {
	places := make([]place, len(modules))
	for i, m := range modules {
		m, ok := m.(guestModule)
		if !ok || m.module.tenant != g.tenant {
			return nil, fault.Errorf(ErrUsage, "a module of another tenant can't run with those of tenant %q", g.tenant.name)
		}
		places[i].module = m.module
	}
	return g.tenant.reserve(ctx, places, how)
}

func (t *Tenant) reserve(ctx context.Context, places []place, how guest.Reservation) ([]guest.Instance, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := t.measure(places); err != nil {
		return nil, t.countFault(err)
	}
	if how.Optional && openCalls.Load() >= busyCalls {
		return nil, nil
	}
	r := &request{places: places, fresh: how.Fresh, done: make(chan struct{})}
	if granted, err := t.await(ctx, r, how.Optional); !granted {
		return nil, err
	}
	reserved := make([]guest.Instance, 0, len(places))
	for i, p := range places {
		in, err := p.instance(ctx)
		if err != nil {
			t.giveBack(places[i+1:])
			for _, in := range reserved {
				in.Release()
			}
			return nil, err
		}
		in.lend(how.Fresh)
		reserved = append(reserved, in)
	}
	return reserved, nil
}

func (p place) instance(ctx context.Context) (*instance, error) {
	if p.idle != nil {
		return p.idle, nil
	}
	return p.module.start(ctx, p.bytes)
}

// measure sizes each place, and fails if the tenant could never have them all.
func (t *Tenant) measure(places []place) error {
	var total int64
	for i := range places {
		m := places[i].module
		least := max(int64(m.program.info.MinPages)*wasm.PageSize, m.imageSize)
		if err := t.fitsAtStart(least); err != nil {
			return err
		}
		places[i].bytes = max(least, m.startSize.Load()) + m.overhead()
		total += places[i].bytes
	}
	switch {
	case len(places) > t.limits.Instances:
		return fault.Errorf(ErrInstances, "the plan needs %d instances, and the limit is %d (Limits.Instances)", len(places), t.limits.Instances)
	case total > t.limits.TotalMemory:
		return fault.Errorf(ErrInstances, "the instances need %s to start, with stacks and tables, and the limit is %s (Limits.TotalMemory)",
			formatBytes(total), formatBytes(t.limits.TotalMemory))
	}
	return nil
}

func (t *Tenant) fitsAtStart(memory int64) error {
	if memory > t.limits.memory() {
		return fault.Errorf(ErrMemory, "the module needs %s of memory to start, and the limit is %s (Limits.Memory)",
			formatBytes(memory), formatBytes(t.limits.Memory))
	}
	return nil
}

// await reports whether r was granted.
func (t *Tenant) await(ctx context.Context, r *request, optional bool) (bool, error) {
	t.mu.Lock()
	t.requests = append(t.requests, r)
	t.admit()
	waiting := slices.Contains(t.requests, r)
	if waiting && optional {
		t.withdraw(r)
	} else if waiting {
		t.watchShortage()
	}
	t.mu.Unlock()
	if !waiting || optional {
		return !waiting && r.err == nil, r.err
	}
	defer t.waitedSince(now())
	defer time.AfterFunc(patience, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		r.impatient = true
		t.admit()
	}).Stop()
	select {
	case <-r.done:
		return r.err == nil, r.err
	case <-ctx.Done():
	}
	t.mu.Lock()
	granted := !t.withdraw(r) && r.err == nil
	t.mu.Unlock()
	if granted {
		t.giveBack(r.places)
	}
	return false, ctx.Err()
}

// withdraw reports whether r was still waiting. It needs t.mu.
func (t *Tenant) withdraw(r *request) bool {
	i := slices.Index(t.requests, r)
	if i >= 0 {
		t.requests = slices.Delete(t.requests, i, i+1)
		t.admit()
	}
	return i >= 0
}

// giveBack undoes the grant of places.
func (t *Tenant) giveBack(places []place) {
	for _, p := range places {
		if p.idle == nil {
			t.mu.Lock()
			t.charge(-1, -p.bytes)
			t.admit()
			t.mu.Unlock()
		} else if !t.keep(p.idle) {
			p.idle.drop()
		}
	}
}

// admit answers the waiting requests that it can, in order. It needs t.mu.
func (t *Tenant) admit() {
	blocked := false
	waiting := t.requests[:0]
	for _, r := range t.requests {
		if slices.ContainsFunc(r.places, func(p place) bool { return p.module.closed.Load() }) {
			r.err = errClosed("module")
		}
		// Idle instances that have grown may not fit where new ones do.
		if r.err != nil || (!blocked || r.impatient) && (t.grant(r, true) || t.grant(r, false)) {
			close(r.done)
		} else {
			blocked, waiting = true, append(waiting, r)
		}
	}
	clear(t.requests[len(waiting):])
	t.requests = waiting
}

// grant gives r all its places or none. It needs t.mu.
func (t *Tenant) grant(r *request, reuse bool) bool {
	instances, bytes := 0, int64(0)
	for i := range r.places {
		p := &r.places[i]
		if reuse {
			p.idle = t.takeIdle(p.module, r.fresh)
		}
		if p.idle == nil {
			instances, bytes = instances+1, bytes+p.bytes
		}
	}
	if t.makeRoom(instances, bytes) {
		return true
	}
	for i := range r.places {
		if in := r.places[i].idle; in != nil {
			at, _ := slices.BinarySearchFunc(t.idle, in, byIdleSince)
			t.idle, r.places[i].idle = slices.Insert(t.idle, at, in), nil
		}
	}
	return false
}

func byIdleSince(a, b *instance) int { return cmp.Compare(a.idleSince, b.idleSince) }

// takeIdle prefers the instance that ran last, whose memory is likeliest to be in the caches.
func (t *Tenant) takeIdle(m *Module, fresh bool) *instance {
	for i, in := range slices.Backward(t.idle) {
		if in.module == m && (!fresh || !in.used) {
			t.idle = slices.Delete(t.idle, i, i+1)
			return in
		}
	}
	return nil
}

// makeRoom charges for instances and bytes if they fit, and evicts as few of the idle instances
// as that takes, oldest first. It needs t.mu.
func (t *Tenant) makeRoom(instances int, bytes int64) bool {
	evictions, memory := 0, t.memory+bytes
	for t.instances+instances-evictions > t.limits.Instances || memory > t.limits.TotalMemory {
		if evictions == len(t.idle) {
			return false
		}
		memory -= t.idle[evictions].charged
		evictions++
	}
	for range evictions {
		t.evict(0)
	}
	t.charge(instances, bytes)
	return true
}

// charge needs t.mu.
func (t *Tenant) charge(instances int, bytes int64) {
	t.instances += instances
	t.memory += bytes
	t.peakMemory = max(t.peakMemory, t.memory)
}

// chargeGrowth reports whether the tenant has room for in's memory to be size bytes. It does not
// wait for room, because guests that each wait to grow would wait for each other.
func (t *Tenant) chargeGrowth(in *instance, size int64) bool {
	more := size + in.module.overhead() - in.charged
	if more <= 0 {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.makeRoom(0, more) {
		return false
	}
	in.charged += more
	return true
}
