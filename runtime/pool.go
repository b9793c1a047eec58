package runtime

import (
	"slices"
	"sync/atomic"
	"time"
)

// What an instance's holder is doing with it. Closing a module frees its parked instances at once,
// and the others as soon as they are parked.
const (
	held   = iota // the guest may be running, or its memory be read
	parked        // neither
	freed
)

type tenure struct{ atomic.Int32 }

// hold reports whether the instance still exists, and if so keeps it from being freed.
func (t *tenure) hold() bool { return t.CompareAndSwap(parked, held) || t.Load() == held }

func (in *instance) Park() {
	if in.tenure.CompareAndSwap(held, parked) && in.module.closed.Load() {
		in.dropIfParked()
	}
}

func (in *instance) dropIfParked() {
	if in.tenure.CompareAndSwap(parked, freed) {
		in.destroy()
		t := in.module.tenant
		t.mu.Lock()
		defer t.mu.Unlock()
		t.forget(in)
		t.admit()
	}
}

func (in *instance) drop() {
	in.Park()
	in.dropIfParked()
}

func (in *instance) destroy() {
	in.guest.Close()
	in.module.tenant.runtime.programs.release(in.module.program)
}

func (in *instance) Discard(cause error) {
	in.discarded = true
	_ = in.module.tenant.countFault(cause)
}

func (in *instance) Release() {
	if !in.reserved {
		return
	}
	in.reserved = false
	if in.failed || in.discarded || !in.module.tenant.keep(in) {
		in.drop()
	}
}

// keep reports whether the tenant took in as an idle instance. Those are held, by the tenant.
func (t *Tenant) keep(in *instance) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if in.module.closed.Load() || !in.tenure.hold() {
		return false
	}
	in.idleSince = now()
	t.idle = append(t.idle, in)
	t.admit()
	t.watchIdle()
	return true
}

// watchIdle sees to it that a sweep is due while there are idle instances. It needs t.mu.
func (t *Tenant) watchIdle() {
	if t.sweeper == nil && len(t.idle) > 0 {
		t.sweeper = time.AfterFunc(t.runtime.idleTimeout-(now()-t.idle[0].idleSince), t.sweep)
	}
}

func (t *Tenant) sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.idle) > 0 && now()-t.idle[0].idleSince >= t.runtime.idleTimeout {
		t.evict(0)
	}
	t.sweeper = nil
	t.watchIdle()
}

// evict frees the ith idle instance. It needs t.mu.
func (t *Tenant) evict(i int) {
	in := t.idle[i]
	t.idle = slices.Delete(t.idle, i, i+1)
	in.tenure.Store(freed)
	in.destroy()
	t.forget(in)
}

// forget takes a freed instance off the books. It needs t.mu.
func (t *Tenant) forget(in *instance) {
	delete(in.module.live, in)
	t.charge(-1, -in.charged)
}
