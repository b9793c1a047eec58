package runtime

import (
	"context"
	goruntime "runtime"
	"slices"
)

// maxIdle bounds a module's idle instances. It leaves room for several calls per pass on each
// processor, so that steady work starts no new ones.
var maxIdle = max(16, 4*goruntime.NumCPU())

// reserve returns an idle instance, or starts one.
func (m *Module) reserve(ctx context.Context, fresh bool) (*instance, error) {
	in := m.takeIdle(fresh)
	if in == nil {
		var err error
		if in, err = m.start(ctx); err != nil {
			return nil, err
		}
	}
	in.reserved, in.discarded, in.clock = true, fresh, clock{}
	return in, nil
}

// takeIdle prefers the instance that ran last, whose memory is likeliest to be in the caches.
func (m *Module) takeIdle(fresh bool) *instance {
	m.tenant.mu.Lock()
	defer m.tenant.mu.Unlock()
	for i, in := range slices.Backward(m.idle) {
		if !fresh || !in.used {
			m.idle = slices.Delete(m.idle, i, i+1)
			return in
		}
	}
	return nil
}

// keep reports whether the module took in as an idle instance.
func (m *Module) keep(in *instance) bool {
	m.tenant.mu.Lock()
	defer m.tenant.mu.Unlock()
	if m.closed.Load() || len(m.idle) >= maxIdle {
		return false
	}
	m.idle = append(m.idle, in)
	return true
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
	if in.failed || in.discarded || !in.module.keep(in) {
		in.drop()
	}
}

func (in *instance) drop() {
	in.failed = true
	in.guest.Close()
	in.module.tenant.runtime.programs.release(in.module.program)
}
