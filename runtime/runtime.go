// Package runtime is the sandbox: it loads untrusted WebAssembly modules for tenants, and runs them
// within limits on memory and time. Package handlers calls their functions on Arrow data.
//
// A [Runtime], and each [Tenant], [Module] and [Func] from it, is safe for concurrent use. Every
// error is an [*Error], or that of the context.
package runtime

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	goruntime "runtime"
	"slices"
	"sync"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
	"github.com/wasmudf/wasmudf/internal/sandbox/child"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine/wazero"
)

// Engine selects what compiles and runs guests. Package runtime/wasmtime has the only one besides
// the default.
type Engine interface{ engine.Choice }

// Config configures a [Runtime]. The zero value works.
type Config struct {
	// Engine is wazero if nil.
	Engine Engine
	// CacheDir is where compiled code is kept between processes. If it is "", none is.
	CacheDir string
	// CacheBytes bounds that cache. The entries used longest ago go first. The default is 1 GiB.
	CacheBytes int64
	// CompileConcurrency is how many modules may be compiled at once, at most one for each tenant. The default
	// is half of GOMAXPROCS, and at least 3. Each is a child process, with its tenant's Limits.CompileMemory.
	// The oldest compile never gives up its place, so with 1 a tenant can keep all others waiting.
	CompileConcurrency int
	// CompileHelper is the path of the program that compiles: a wasmudf command of the same version, or any program
	// that links this package and the engine. The default is this program, as [Tenant.Load] describes. A host that
	// is a shared library, C archive or plugin must set it, or else a compile fails with ErrUsage.
	CompileHelper string
	// Logger gets what guests log and print, after each call returns. If it is nil, that is dropped.
	Logger *slog.Logger
	// Concurrency is how many guests may run at once, over all tenants. The others take turns. The
	// default is GOMAXPROCS. Whatever it is, at most 4,096 calls are in progress, waiting ones too.
	Concurrency int
	// IdleTimeout is how long an unused instance is kept. The default is a minute.
	IdleTimeout time.Duration
	// Profile, if set, gets samples of where guests spend their time: the names of the innermost functions,
	// from the inside out. It needs the default engine. It is called from within guests' calls, so it
	// must be quick and safe for concurrent use, and may not keep stack.
	Profile func(stack []string, spent time.Duration)
}

// Runtime holds an engine, and the compiled code that its tenants share.
type Runtime struct {
	logger      *slog.Logger
	programs    *programs
	turns       turns
	idleTimeout time.Duration
	profile     func([]string, time.Duration)

	mu      sync.Mutex
	tenants map[string]*Tenant // nil once closed
}

// UserCacheDir returns the folder that the wasmudf command uses as Config.CacheDir. That is the value of the variable
// WASMUDF_CACHE, or else a folder in the user's cache folder. If there is neither, it returns "".
func UserCacheDir() string { return cache.UserDir() }

// New starts a runtime.
func New(config Config) (*Runtime, error) {
	if err := cmp.Or(notNegative("Config.Concurrency", config.Concurrency), notNegative("Config.IdleTimeout", config.IdleTimeout)); err != nil {
		return nil, err
	}
	if config.CacheBytes < 0 || config.CompileConcurrency < 0 {
		return nil, fault.Errorf(ErrUsage, "Config.CacheBytes or Config.CompileConcurrency is negative")
	}
	var disk *cache.Cache
	if config.CacheDir != "" {
		var err error
		if disk, err = cache.Open(config.CacheDir, cmp.Or(config.CacheBytes, 1<<30)); err != nil {
			return nil, fault.Errorf(ErrUsage, "the compile cache can't be used: %v", err)
		}
	}
	switch {
	case config.Profile != nil && config.Engine != nil:
		return nil, fault.Errorf(ErrUsage, "a profile needs the engine wazero")
	case config.Profile != nil:
		config.Engine = wazero.Sampling
	case config.Engine == nil:
		config.Engine = wazero.Choice
	}
	e, err := engine.Open(config.Engine)
	if err != nil {
		return nil, fault.Errorf(ErrInternal, "%v did not start: %v", config.Engine, err)
	}
	r := &Runtime{
		logger:      config.Logger,
		profile:     config.Profile,
		turns:       turns{free: cmp.Or(config.Concurrency, goruntime.GOMAXPROCS(0))},
		idleTimeout: cmp.Or(config.IdleTimeout, time.Minute),
		programs: &programs{
			engine: e,
			id:     e.ID(),
			disk:   disk,
			gate:   compileGate{limit: cmp.Or(config.CompileConcurrency, max(goruntime.GOMAXPROCS(0)/2, 3)), patience: time.Second},
			byKey:  map[programKey]*program{},
		},
		tenants: map[string]*Tenant{},
	}
	r.programs.run = func(ctx context.Context, job child.Job, bin []byte) (time.Duration, error) {
		// A tenant that is alone has no neighbour to yield to.
		r.mu.Lock()
		job.Yield = len(r.tenants) > 1
		r.mu.Unlock()
		job.Busy = r.turns.watch()
		return child.Run(ctx, config.CompileHelper, job, bin)
	}
	return r, nil
}

// Tenant adds a tenant. Its name must differ from those of the runtime's other open tenants.
func (r *Runtime) Tenant(name string, limits Limits) (*Tenant, error) {
	limits, err := limits.withDefaults()
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tenants == nil {
		return nil, errClosed("runtime")
	}
	if r.tenants[name] != nil {
		return nil, fault.Errorf(ErrUsage, "there already is a tenant named %q", name)
	}
	t := newTenant(r, name, limits)
	r.tenants[name] = t
	return t, nil
}

// Close closes every tenant, and kills their compiles. Closing again does nothing.
func (r *Runtime) Close() error {
	r.mu.Lock()
	tenants := slices.Collect(maps.Values(r.tenants))
	r.tenants = nil
	r.mu.Unlock()
	for _, t := range tenants {
		t.close()
	}
	r.programs.close()
	return nil
}

func errClosed(what string) error { return fault.Errorf(ErrUsage, "the %s is closed", what) }
