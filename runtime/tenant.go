package runtime

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/wasmudf/wasmudf/internal/guest"
)

// Tenant is a party whose guests share limits. An instance belongs to one tenant for life.
type Tenant struct {
	runtime *Runtime
	name    string
	limits  Limits
	logger  *slog.Logger // may be nil

	// mu also guards the idle instances of each module.
	mu                          sync.Mutex
	modules                     map[*Module]struct{} // nil once closed
	instances                   int
	memory, peakMemory, spilled int64
	faults                      map[Code]int64
	used                        counters
}

// Name returns the name that the tenant was added with.
func (t *Tenant) Name() string { return t.name }

// Close closes the tenant's modules and frees its name. Closing again does nothing.
func (t *Tenant) Close() error {
	t.close()
	return nil
}

func (t *Tenant) close() {
	t.mu.Lock()
	modules := slices.Collect(maps.Keys(t.modules))
	t.modules = nil
	t.mu.Unlock()
	for _, m := range modules {
		m.close()
	}
	r := t.runtime
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tenants[t.name] == t {
		delete(r.tenants, t.name)
	}
}

// adopt makes m close with the tenant.
func (t *Tenant) adopt(m *Module) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.modules == nil {
		return errClosed("tenant")
	}
	t.modules[m] = struct{}{}
	return nil
}

// guestTenant and guestModule carry the methods that handlers needs and the public API omits.
type (
	guestTenant struct{ tenant *Tenant }
	guestModule struct{ module *Module }
)

func (g guestModule) Tenant() guest.Tenant { return guestTenant{g.module.tenant} }

func (g guestTenant) Name() string { return g.tenant.name }

func (g guestTenant) MemoryLimit() int64 { return g.tenant.limits.memory() }

func (g guestTenant) Limits() guest.Limits {
	l := &g.tenant.limits
	return guest.Limits{Memory: l.memory(), Output: l.Output, State: l.State}
}

func (g guestTenant) Reserve(ctx context.Context, modules []guest.Module, how guest.Reservation) ([]guest.Instance, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, m := range modules {
		if m, ok := m.(guestModule); !ok || m.module.tenant != g.tenant {
			return nil, errorf(ErrUsage, "a module of another tenant can't run with those of tenant %q", g.tenant.name)
		}
	}
	reserved := make([]guest.Instance, 0, len(modules))
	for _, m := range modules {
		in, err := m.(guestModule).module.reserve(ctx, how.Fresh)
		if err != nil {
			for _, in := range reserved {
				in.Release()
			}
			return nil, err
		}
		reserved = append(reserved, in)
	}
	return reserved, nil
}
