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
	"github.com/wasmudf/wasmudf/internal/sandbox/image"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/internal/suggest"
)

// Module is a guest that a tenant has loaded.
type Module struct {
	ref
	tenant   *Tenant
	program  *program
	config   []byte
	files    *wasi.Tree  // may be nil
	world    *fixedWorld // nil for the real one
	manifest abi.Manifest
	funcs    map[string]*Func

	// ownFiles and image are the module's attachments, and may be nil.
	ownFiles  *wasi.Tree
	image     *image.Image
	imageSize int64
	// held is what the module counts as in the host's memory.
	held int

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

// Load checks and compiles a module, starts it under the tenant's limits and reads its manifest. It does not keep wasm.
//
// The compile runs in a child process, within Limits.CompileMemory and Limits.CompileTime, and is killed once no load
// waits for it. Unless Config.CompileHelper names another, the child is this program, started with the argument
// wasmudf-compile and the variable WASMUDF_COMPILE_JOB. The engine's package takes it over in an init function, so
// main never runs there. Go may initialise other packages first. If their init functions are slow, have effects or
// load modules, move that work to main or set CompileHelper.
//
// If the program's file is replaced while it runs, Linux still starts the running version. Other systems start the
// new file. If that has another engine or rewrites modules differently, the compile fails with [ErrUsage].
//
// A host that may not start processes uses [Tenant.LoadCompiled].
func (t *Tenant) Load(ctx context.Context, wasm []byte, opts ...LoadOption) (*Module, error) {
	return t.load(ctx, sourceOf(wasm), opts)
}

// source is what a module is loaded from.
type source struct {
	kind programKind
	code []byte
	// The attachments are in whole from offset on.
	whole  []byte
	offset int
}

func sourceOf(bin []byte) source {
	code := wasm.Split(bin)
	return source{sourceToCode, code, bin, len(code)}
}

func (t *Tenant) load(ctx context.Context, from source, opts []LoadOption) (*Module, error) {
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
	m := &Module{tenant: t, config: options.config, world: options.world, done: make(chan struct{}), live: map[*instance]struct{}{}}
	m.ref = guest.NewRef(&guest.Func{Module: guestModule{m}})
	err := t.countFault(m.attach(from.whole, from.offset))
	if err == nil {
		err = m.takeFiles(ctx, options.files)
	}
	if err == nil {
		err = m.charge(len(m.config))
	}
	if err == nil {
		m.program, err = t.compile(ctx, from.kind, from.code)
	}
	if err != nil {
		m.letGo()
		return nil, err
	}
	if err = t.adopt(m); err == nil {
		err = t.countFault(m.checkImage())
	}
	if err == nil {
		err = m.readManifest(ctx)
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// charge counts bytes toward the host's memory until letGo.
func (m *Module) charge(bytes int) error {
	err := m.tenant.host.Charge(bytes)
	if err == nil {
		m.held += bytes
	}
	return err
}

func (m *Module) letGo() {
	m.tenant.host.Return(m.held)
	m.image.Close()
}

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
	for _, feature := range m.manifest.Requires {
		if feature != abi.OptionalArgs {
			return m.tenant.countFault(fault.Errorf(ErrModule, "the module requires %.80q, which this host lacks", feature))
		}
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
	m.letGo()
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

// ref lets Func and Module embed guest.Ref without an exported field.
type ref = guest.Ref

// Func is a function of a [Module]. It can be called until the module is closed.
type Func struct{ ref }

// Name returns the function's name in the manifest.
func (f *Func) Name() string { return guest.Of(f).Spec.Name }

// Spec describes the function. The caller must not change what it refers to.
func (f *Func) Spec() abi.Function { return guest.Of(f).Spec }
