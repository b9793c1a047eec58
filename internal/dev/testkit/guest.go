// Package testkit has what the tests and benchmarks of several packages share: real guests on each
// engine, and Arrow data from text.
package testkit

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/internal/project/python"
	"github.com/wasmudf/wasmudf/runtime"
)

// Conformance is the folder of the Go conformance guest.
const Conformance = "guests/conformance/go"

// Path turns a path within the repository into an absolute one.
func Path(name string) string {
	_, file, _, _ := goruntime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", name)
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Scale gives a test's size: long if WASMUDF_LONG is set, and otherwise quick.
func Scale(quick, long int) int {
	if os.Getenv("WASMUDF_LONG") != "" {
		return long
	}
	return quick
}

var (
	mu       sync.Mutex
	built    = map[string][]byte{}
	runtimes = map[string]*runtime.Runtime{}
	compiled = map[[2]string]bool{}
	tenants  atomic.Int64
)

// Engines names the engines that are built in.
func Engines() []string { return slices.Sorted(maps.Keys(engines)) }

// Engine returns one of those.
func Engine(name string) runtime.Engine { return engines[name] }

// EachEngine runs a subtest on each engine.
func EachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	for _, engine := range Engines() {
		t.Run(engine, func(t *testing.T) { test(t, engine) })
	}
}

// Wasm builds the guest in a folder or a .py file of the repository, once for each process.
func Wasm(t testing.TB, dir string) []byte {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	if built[dir] == nil {
		wasm, err := buildGuest(t, Path(dir))
		Must(t, err)
		built[dir] = wasm
	}
	return built[dir]
}

// Build builds the guest at any path, each time.
func Build(t testing.TB, path string) ([]byte, error) {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	return buildGuest(t, path)
}

// builder is never closed, so that the interpreter's compiled code outlives a test.
var builder python.Sandbox

// buildGuest needs mu.
func buildGuest(t testing.TB, path string) ([]byte, error) {
	t.Helper()
	if !build.IsPython(path) {
		return build.Guest(context.Background(), path)
	}
	builder.Runtime = runtimeOf(t, "wazero")
	return build.Python(context.Background(), path, &builder)
}

// runtimeOf needs mu.
func runtimeOf(t testing.TB, engine string) *runtime.Runtime {
	t.Helper()
	if runtimes[engine] == nil {
		rt, err := runtime.New(runtime.Config{Engine: engines[engine]})
		Must(t, err)
		runtimes[engine] = rt
	}
	return runtimes[engine]
}

// Tenant adds a tenant that is closed with the test.
func Tenant(t testing.TB, engine string, limits runtime.Limits) *runtime.Tenant {
	t.Helper()
	tenant := newTenant(t, engine, limits)
	t.Cleanup(func() { Must(t, tenant.Close()) })
	return tenant
}

func newTenant(t testing.TB, engine string, limits runtime.Limits) *runtime.Tenant {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	tenant, err := runtimeOf(t, engine).Tenant(fmt.Sprint("tenant", tenants.Add(1)), limits)
	Must(t, err)
	return tenant
}

// Module is a loaded guest.
type Module struct {
	*runtime.Module
	t testing.TB
}

// Load loads the guest in a folder of the repository for a new tenant.
func Load(t testing.TB, engine, dir string, limits runtime.Limits) Module {
	t.Helper()
	wasm := Wasm(t, dir)
	mu.Lock()
	first := !compiled[[2]string{engine, dir}]
	compiled[[2]string{engine, dir}] = true
	mu.Unlock()
	if first {
		// This copy is never closed, so that the compiled code outlives the test.
		_, err := newTenant(t, engine, runtime.Limits{}).Load(context.Background(), wasm)
		Must(t, err)
	}
	return LoadBytes(t, Tenant(t, engine, limits), wasm)
}

// LoadBytes loads a module for a tenant.
func LoadBytes(t testing.TB, tenant *runtime.Tenant, wasm []byte, options ...runtime.LoadOption) Module {
	t.Helper()
	mod, err := tenant.Load(context.Background(), wasm, options...)
	Must(t, err)
	return Module{mod, t}
}

// Must returns a function, or ends the test.
func (m Module) Must(name string) *runtime.Func {
	m.t.Helper()
	f, err := m.Func(name)
	Must(m.t, err)
	return f
}
