package runtime

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/suggest"
)

// Module is a guest that a tenant has loaded.
type Module struct {
	tenant   *Tenant
	program  *program
	config   []byte
	files    *wasi.Tree  // may be nil
	world    *fixedWorld // nil for the real one
	manifest abi.Manifest
	funcs    map[string]*Func

	// startSize is the size of the last instance's memory after its start-up.
	startSize atomic.Int64

	// closed is set, and done closed, under tenant.mu, which guards live.
	closed atomic.Bool
	done   chan struct{}
	live   map[*instance]struct{}
	// retired is set under tenant.mu too, which guards users, the number of plans that hold the module.
	retired atomic.Bool
	users   int
}

// LoadOption changes how [Tenant.Load] loads a module.
type LoadOption func(*loadOptions)

type loadOptions struct {
	config []byte
	files  fs.FS
	world  *fixedWorld
}

// WithFixedWorld gives each instance a clock that begins at start, and random bytes that follow
// from seed, the same on every engine. The clock advances by a microsecond at each reading, and by
// the length of each sleep. A reused instance goes on from where it was, so ask for fresh ones to
// repeat a run exactly.
func WithFixedWorld(start time.Time, seed uint64) LoadOption {
	return func(o *loadOptions) { o.world = &fixedWorld{start, seed} }
}

// WithConfig gives the guest bytes that it can read in any call, start-up included.
func WithConfig(config []byte) LoadOption {
	return func(o *loadOptions) { o.config = bytes.Clone(config) }
}

// Load checks and compiles a module, starts it under the tenant's limits and reads its manifest.
// It does not keep wasm. The compile runs in a child process, which is killed once no load waits for it.
func (t *Tenant) Load(ctx context.Context, wasm []byte, opts ...LoadOption) (*Module, error) {
	return t.load(ctx, sourceToCode, wasm, opts)
}

func (t *Tenant) load(ctx context.Context, kind programKind, bin []byte, opts []LoadOption) (*Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var options loadOptions
	for _, opt := range opts {
		opt(&options)
	}
	if size := int64(len(options.config)); size > min(t.limits.memory(), math.MaxInt32) {
		return nil, fault.Errorf(ErrUsage, "a configuration of %s is too large for the guest's memory", formatBytes(size))
	}
	files, err := t.snapshot(ctx, options.files)
	if err != nil {
		return nil, err
	}
	m := &Module{tenant: t, config: options.config, files: files, world: options.world, done: make(chan struct{}), live: map[*instance]struct{}{}}
	if err = t.host.Charge(len(m.config)); err != nil {
		t.host.Return(files.Bytes())
		return nil, err
	}
	if m.program, err = t.compile(ctx, kind, bin); err != nil {
		t.host.Return(m.heldBytes())
		return nil, err
	}
	if err = t.adopt(m); err == nil {
		err = m.readManifest(ctx)
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// heldBytes is what the module counts as in the host's memory.
func (m *Module) heldBytes() int { return len(m.config) + m.files.Bytes() }

// compile gives up when the tenant is closed, so that a closed tenant starts no more compiles.
func (t *Tenant) compile(ctx context.Context, kind programKind, bin []byte) (*program, error) {
	if t.lifetime.Err() != nil {
		return nil, errClosed("tenant")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.lifetime, cancel)()
	p, err := t.runtime.programs.acquire(ctx, &t.compiles, kind, bin)
	if err != nil && t.lifetime.Err() != nil {
		return nil, errClosed("tenant")
	}
	return p, t.countFault(err)
}

func (m *Module) readManifest(ctx context.Context) error {
	reserved, err := m.tenant.reserve(ctx, []place{{module: m}}, guest.Reservation{})
	if err != nil {
		return err
	}
	in := reserved[0].(*instance)
	defer in.Release()
	data, err := in.manifest(ctx)
	if err != nil {
		return err
	}
	if m.manifest, err = abi.ParseManifest(data); err != nil {
		return m.tenant.countFault(fault.Errorf(ErrModule, "%v", err))
	}
	if required := m.manifest.Requires; len(required) > 0 {
		return m.tenant.countFault(fault.Errorf(ErrModule, "the module requires %.80q, which this host lacks", required[0]))
	}
	m.funcs = make(map[string]*Func, len(m.manifest.Functions))
	for i, spec := range m.manifest.Functions {
		if _, found := slices.BinarySearch(m.program.info.Volatile, spec.Name); found && spec.Volatile == nil {
			spec.Volatile = new(true)
			m.manifest.Functions[i] = spec
		}
		m.funcs[spec.Name] = &Func{guest.NewRef(&guest.Func{Spec: spec, Index: i, Module: guestModule{m}})}
	}
	return nil
}

// Manifest describes the module's functions. The caller must not change what it refers to.
func (m *Module) Manifest() abi.Manifest { return m.manifest }

// Func finds a function by its name in the manifest. If there is none, the [ErrUsage] suggests the
// closest name.
func (m *Module) Func(name string) (*Func, error) {
	const maxListed = 100
	if m.closed.Load() || m.retired.Load() {
		return nil, errClosed("module")
	}
	if f := m.funcs[name]; f != nil {
		return f, nil
	}
	var names []string
	for i, f := range m.manifest.Functions {
		if i == maxListed {
			names = append(names, "...")
			break
		}
		names = append(names, f.Name)
	}
	if names == nil {
		names = []string{"none, so mark one for export as its SDK says"}
	}
	hint := suggest.Hint(name, m.manifest.Functions, func(f abi.Function) string { return f.Name })
	return nil, fault.Errorf(ErrUsage, "the module has no function %.255q%s; it has %s", name, hint, strings.Join(names, ", "))
}

// Close frees the module's instances at once, those of bound calls too. Calls in progress fail with
// [ErrUsage], and their instances are freed as they stop. Closing again does nothing.
// [Module.Retire] lets them finish instead.
func (m *Module) Close() error {
	m.close()
	return nil
}

func (m *Module) close() {
	t := m.tenant
	t.mu.Lock()
	if m.closed.Swap(true) {
		t.mu.Unlock()
		return
	}
	close(m.done)
	t.host.Return(m.heldBytes())
	delete(t.modules, m)
	for i := len(t.idle) - 1; i >= 0; i-- {
		if t.idle[i].module == m {
			t.evict(i)
		}
	}
	t.admit()
	lent := slices.Collect(maps.Keys(m.live))
	t.mu.Unlock()
	for _, in := range lent {
		in.dropIfParked()
	}
	t.runtime.programs.release(m.program)
}

// ref lets Func embed guest.Ref without an exported field.
type ref = guest.Ref

// Func is a function of a [Module]. It can be called until the module is closed.
type Func struct{ ref }

// Name returns the function's name in the manifest.
func (f *Func) Name() string { return guest.Of(f).Spec.Name }

// Spec describes the function. The caller must not change what it refers to.
func (f *Func) Spec() abi.Function { return guest.Of(f).Spec }
