package runtime

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/child"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/hostmem"
)

// Tenant is a party whose guests share limits. An instance belongs to one tenant for life.
type Tenant struct {
	runtime *Runtime
	name    string
	limits  Limits
	logger  *slog.Logger // may be nil

	// lifetime ends when the tenant is closed.
	lifetime context.Context
	end      context.CancelFunc

	share     share
	openCalls atomic.Int64
	used      counters
	logs      logBudget
	compiles  compileAccount
	host      *hostmem.Account

	// mu guards the rest, and the live instances of each module.
	mu      sync.Mutex
	modules map[*Module]struct{} // nil once closed
	// idle is in the order of release. sweeper is set while a sweep of it is due.
	idle     []*instance
	sweeper  *time.Timer
	requests []*request
	shortage shortage
	// instances and memory include the room that is granted for instances yet to start.
	instances                   int
	memory, peakMemory, spilled int64
	faults                      map[Code]int64
}

func newTenant(r *Runtime, name string, limits Limits) *Tenant {
	t := &Tenant{
		runtime: r, name: name, limits: limits, share: share{free: limits.Concurrency}, logs: logBudget{limit: limits.Log},
		modules: map[*Module]struct{}{}, faults: map[Code]int64{},
	}
	t.compiles.budget = child.Budget{Memory: limits.CompileMemory, Time: limits.CompileTime}
	t.host = hostmem.NewAccount(limits.HostMemory)
	t.lifetime, t.end = context.WithCancel(context.Background())
	if r.logger != nil {
		t.logger = r.logger.With("tenant", name)
	}
	return t
}

// Name returns the name that the tenant was added with.
func (t *Tenant) Name() string { return t.name }

// Close closes the tenant's modules, ends its loads and frees its name. Closing again does nothing.
func (t *Tenant) Close() error {
	t.close()
	return nil
}

func (t *Tenant) close() {
	t.end()
	t.mu.Lock()
	modules := slices.Collect(maps.Keys(t.modules))
	t.modules = nil
	t.mu.Unlock()
	for _, m := range modules {
		m.close()
	}
	t.mu.Lock()
	if t.sweeper != nil {
		t.sweeper.Stop()
	}
	t.mu.Unlock()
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

func (g guestTenant) HostMemory() *hostmem.Account { return g.tenant.host }

func (g guestTenant) Limits() guest.Limits {
	l := &g.tenant.limits
	return guest.Limits{
		Memory: l.memory(), TotalMemory: l.TotalMemory, Output: l.Output, Storage: l.Storage,
		Steps: l.Steps, Timeout: l.Timeout, TotalTime: l.TotalTime,
	}
}
