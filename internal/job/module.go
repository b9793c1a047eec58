package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/internal/project/python"
	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
	"github.com/wasmudf/wasmudf/runtime"
)

// maxModuleRead keeps a huge data file, given by mistake, out of memory. The runtime's own limit is lower.
const maxModuleRead = 256 << 20

// tenantName is part of each key in a state folder.
const tenantName = "wasmudf"

// Engines are the values of Sandbox.Engine. The first is the default: wasmtime where it is built in.
var Engines = []string{"auto", "wazero", "wasmtime"}

// Sandbox has the options that say how a module runs, named as those of a [Spec] are.
type Sandbox struct {
	Engine  string    `json:"engine"`
	Memory  Size      `json:"memory"`
	Timeout Timeout   `json:"timeout"`
	Files   SideFiles `json:"files"`
	// FS, if set, stands in for Files.
	FS fs.FS `json:"-"`
	// Profile, if set, gets samples of the guests, which then run on wazero.
	Profile *Profile `json:"-"`

	Naming Naming `json:"-"`
}

// limits leaves in force only what has an option. The others share a machine out among tenants, and
// here there is one.
func (s Sandbox) limits() runtime.Limits {
	const vast = 1 << 60
	return runtime.Limits{
		Memory: int64(s.Memory), Timeout: time.Duration(s.Timeout),
		TotalTime: vast, Output: vast, TotalMemory: vast, HostMemory: vast, Spill: vast, Storage: vast, Instances: 4096, Concurrency: 4096,
		// These stop only a module, or a mistaken grant, that would take the machine down.
		Files: 100_000, FileBytes: 8 << 30,
		CompileMemory: 8 << 30, CompileTime: 30 * time.Minute,
	}
}

// Module is a loaded module, with a runtime of its own.
type Module struct {
	*runtime.Module
	compileTime time.Duration
	// Close frees the module, once its jobs are closed.
	Close func()
}

// Load loads a module, and sends what it logs to log. name is for messages.
func (s Sandbox) Load(ctx context.Context, name string, wasm []byte, log io.Writer) (*Module, error) {
	return s.load(ctx, name, log, func(*python.Sandbox, *logHandler) ([]byte, error) { return wasm, nil })
}

// load lets get build in the module's own runtime, so that the interpreter's code is loaded once for both.
func (s Sandbox) load(ctx context.Context, name string, log io.Writer, get func(*python.Sandbox, *logHandler) ([]byte, error)) (_ *Module, err error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if s.FS == nil {
		if s.FS, err = runtime.Mount(s.Files); err != nil {
			return nil, err
		}
	}
	start, handler := time.Now(), newLogHandler(log)
	rt, err := s.newRuntime(handler)
	if err != nil {
		return nil, err
	}
	m := &Module{Close: func() { _ = rt.Close() }, compileTime: time.Since(start)}
	builder := &python.Sandbox{Runtime: rt, Limits: s.limits()}
	defer builder.Close()
	wasm, err := get(builder, handler)
	if err != nil {
		m.Close()
		return nil, err
	}
	start = time.Now()
	tenant, err := rt.Tenant(tenantName, s.limits())
	if err == nil {
		m.Module, err = tenant.Load(ctx, wasm, runtime.WithFiles(s.FS))
	}
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("cannot load %s: %w", name, err)
	}
	m.compileTime += time.Since(start)
	return m, nil
}

func (s Sandbox) newRuntime(handler slog.Handler) (*runtime.Runtime, error) {
	config := runtime.Config{CacheDir: cache.UserDir(), Logger: slog.New(handler)}
	if s.Profile != nil {
		config.Profile = s.Profile.add
	} else if s.Engine != "wazero" {
		useWasmtime(&config)
	}
	rt, err := runtime.New(config)
	if err != nil && config.CacheDir != "" {
		config.CacheDir = "" // the cache only saves time
		rt, err = runtime.New(config)
	}
	return rt, err
}

func (s Sandbox) check() error {
	if s.Engine == "wasmtime" && !HasWasmtime {
		return usage("this wasmudf was built without cgo, so it has no wasmtime; set %s to wazero", s.Naming.Option("engine"))
	}
	return s.Naming.checkChoice("engine", s.Engine, Engines)
}

// LoadPath is Load for a .wasm file, or for a guest's folder or a .py file, which it builds first.
func (s Sandbox) LoadPath(ctx context.Context, path string, log io.Writer) (*Module, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	var wasm []byte
	var err error
	switch {
	case !build.IsPython(path):
		wasm, err = readModule(ctx, path)
	case s.Profile != nil: // which must have no samples of the build
		wasm, err = Sandbox{Engine: "wazero", Memory: s.Memory, Timeout: s.Timeout}.Build(ctx, path, log)
	default:
		return s.load(ctx, path, log, func(builder *python.Sandbox, handler *logHandler) ([]byte, error) {
			return buildPython(ctx, path, builder, handler)
		})
	}
	if err != nil {
		return nil, err
	}
	return s.Load(ctx, path, wasm, log)
}

func readModule(ctx context.Context, path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return compile(ctx, path) // the load makes the checks of Build, unless it has the code cached
	}
	if ext := filepath.Ext(path); ext == ".go" || ext == ".rs" || ext == ".c" {
		return nil, usage("%s is a source file; give its project's folder, or a .wasm file from `wasmudf build`", path)
	}
	var wasm []byte
	f, err := os.Open(path)
	if err == nil {
		wasm, err = io.ReadAll(io.LimitReader(f, maxModuleRead))
		_ = f.Close()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, usage("cannot load %s: %v", path, failed.Err)
	}
	return wasm, err
}
