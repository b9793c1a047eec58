package runtime_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

func TestFunc(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		manifest := `{"functions":[{"name":"f","eval_type":"scalar","result":{"format":"l"}},{"name":"g","eval_type":"later"}]}`
		mod := load(t, newTenant(t, config, runtime.Limits{}), wat{manifest: manifest}.bin(t))
		g, err := mod.Func("g")
		must(t, err)
		if g.Name() != "g" || g.Spec().EvalType != "later" || guest.Of(g).Index != 1 || mod.Manifest().Functions[0].EvalType != abi.Scalar {
			t.Errorf("got %+v in %+v", guest.Of(g), mod.Manifest())
		}
		if limit := guest.Of(g).Module.Tenant().Limits().Memory; limit != 256<<20 {
			t.Errorf("the default memory limit is %d", limit)
		}
		_, err = mod.Func("h")
		wantError(t, err, runtime.ErrUsage, `no function "h"; it has f, g`)
		_, err = mod.Func("G")
		wantError(t, err, runtime.ErrUsage, `no function "G" (did you mean "g"?); it has f, g`)
	})
}

func TestRefusedModules(t *testing.T) {
	replace := func(old, new string) string { return strings.Replace(wat{}.text(), old, new, 1) }
	cases := []struct{ module, want string }{
		{`(module)`, "not a wasmudf guest"},
		{`(module (func (export "_start")))`, "a program and not a wasmudf guest"},
		{wat{extra: `(func (export "_start"))`}.text(), "use `wasmudf build`"},
		{replace("wasmudf_v1", "wasmudf_v2"), "ABI version 2, and this host speaks version 1"},
		{wat{imports: `(import "env" "open" (func))`}.text(), `imports "open" from "env"`},
		{wat{imports: `(import "wasmudf:meter" "tick" (func (param i32) (result i32)))`}.text(), "may import only from"},
		{wat{imports: `(import "wasmudf_v1" "open" (func))`}.text(), "which wasmudf_v1 does not have"},
		{wat{imports: `(import "wasmudf_v1" "log" (global i32))`}.text(), "other than a function"},
		{wat{imports: `(import "wasmudf_v1" "emit" (func))`}.text(), "as () -> (), and its type is (i32) -> (i32)"},
		{replace(`(export "wasmudf_close")`, ""), "does not export wasmudf_close"},
		{replace(`(export "memory")`, ""), "does not export its memory"},
		{replace(`"wasmudf_close") (param i32)`, `"wasmudf_close") (param i64)`), "its type must be (i32) -> ()"},
		{replace(`(func (export "wasmudf_close") (param i32))`, `(export "wasmudf_close" (func $exit))`), "not one of its own functions"},

		{wat{run: `(return_call $run (i32.const 0) (i32.const 0))`}.text(), "tail calls"},
		{wat{run: `atomic.fence`}.text(), "threads"},
		{wat{memory: `1 1 shared`}.text(), "threads"},
		{wat{memory: `i64 1`}.text(), "64-bit addresses"},
		{wat{extra: `(memory 1)`}.text(), "several memories"},
		{wat{extra: `(tag)`}.text(), "exceptions"},
		{wat{extra: `(rec (type (func)))`}.text(), "not a plain function type"},
		{wat{extra: `(global i32 (i32.add (i32.const 1) (i32.const 1)))`}.text(), "extended constant"},
		{wat{run: `unreachable f32x4.relaxed_min drop`}.text(), "relaxed SIMD"},

		// Each of these would name the first of its kind that the rewrite adds.
		{wat{run: `(global.set 0 (i32.const 1))`}.text(), "global 0 does not exist"},
		{wat{run: `(local.set 4 (i32.const 1))`}.text(), "local 4 does not exist"},
		{wat{run: `(call 15)`}.text(), "function 15 does not exist"},
		{wat{run: `(loop (br 2))`}.text(), "label 2 does not exist"},
		{wat{extra: `(table 1 funcref) (elem (i32.const 0) 15)`}.text(), "function 15 does not exist"},

		{wat{extra: `(table 1000001 funcref)`}.text(), "cap of 1000000 on table entries"},
		{wat{extra: `(func (local` + strings.Repeat(" i32", 50_000) + `))`}.text(), "cap of 49999 on locals"},
		{wat{extra: `(type (func (result` + strings.Repeat(" i32", 65) + `)))`}.text(), "cap of 64 on results"},
		{wat{extra: strings.Repeat(`(type (func (param`+strings.Repeat(" i32", 1000)+`)))`, 101)}.text(), "parameters and results of all types"},
		{wat{extra: `(table 1 funcref) (elem (i32.const 1) $run)`}.text(), "does not fit table 0"},
		{wat{extra: `(data (i32.const 65536) "x")`}.text(), "does not fit the memory"},
		{wat{run: `(drop (i32.eqz (i64.const 1)))`}.text(), "the module is not valid"},

		{wat{manifest: `{`}.text(), "the manifest is not JSON"},
		{wat{manifest: `{"requires":["gpu"],"functions":[]}`}.text(), `requires "gpu"`},
		{replace("i32.const 8)\n", "i32.const 65535)\n"), "outside the guest's memory"},
	}
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt := newRuntime(t, config)
		tenant, err := rt.Tenant("acme", runtime.Limits{})
		must(t, err)
		_, err = tenant.Load(t.Context(), []byte("name,price\n"))
		wantError(t, err, runtime.ErrModule, "not a WebAssembly module")
		_, err = tenant.Load(t.Context(), []byte("\x00asm\x01\x00\x00\x00\x02\x05\xff\xff\xff\xff\x0f"))
		wantError(t, err, runtime.ErrModule, "4294967295 imports are declared in 0 bytes")
		for _, c := range cases {
			_, err := tenant.Load(t.Context(), assemble(t, c.module))
			wantError(t, err, runtime.ErrModule, c.want)
		}
		if n := runtime.Programs(rt); n != 0 {
			t.Errorf("failed loads left %d programs", n)
		}
	})
}

func TestStartUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		in := start(t, config, runtime.Limits{}, wat{extra: `
			(start $start) (func $start (call $result (i32.const 6)))
			(func (export "_initialize") (call $result (i32.mul (i32.load (i32.const 32)) (i32.const 7))))`})
		if got := result(in); got != 42 {
			t.Errorf("the start function and then _initialize left %d", got)
		}
		tenant := newTenant(t, config, runtime.Limits{Memory: 1 << 20, Timeout: 20 * time.Millisecond})
		_, err := tenant.Load(t.Context(), wat{extra: `(start $spin) (func $spin (loop (br 0)))`}.bin(t))
		wantError(t, err, runtime.ErrTimeout, "during start-up")
		_, err = tenant.Load(t.Context(), wat{memory: "17"}.bin(t))
		wantError(t, err, runtime.ErrMemory, "to start, and the limit is 1 MiB")
	})
}

func TestUsageErrors(t *testing.T) {
	rt := newRuntime(t, runtime.Config{})
	_, err := rt.Tenant("a", runtime.Limits{Memory: -1})
	wantError(t, err, runtime.ErrUsage, "Limits.Memory is negative")
	_, err = rt.Tenant("a", runtime.Limits{Timeout: -1})
	wantError(t, err, runtime.ErrUsage, "Limits.Timeout is negative")
	a, err := rt.Tenant("a", runtime.Limits{})
	must(t, err)
	_, err = rt.Tenant(a.Name(), runtime.Limits{})
	wantError(t, err, runtime.ErrUsage, `a tenant named "a"`)
	must(t, a.Close())
	_, err = rt.Tenant("a", runtime.Limits{})
	must(t, err)
	must(t, rt.Close())
	_, err = rt.Tenant("b", runtime.Limits{})
	wantError(t, err, runtime.ErrUsage, "the runtime is closed")
}

func TestTenantsShareCodeAlone(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt := newRuntime(t, config)
		bin := wat{run: `(call $result (memory.grow (i32.const 20)))`}.bin(t)
		small, err := rt.Tenant("small", runtime.Limits{Memory: 1 << 20})
		must(t, err)
		large, err := rt.Tenant("large", runtime.Limits{})
		must(t, err)
		mods := []*runtime.Module{load(t, small, bin), load(t, large, bin)}
		for i, want := range []int32{-1, 1} {
			in := reserve(t, mods[i], guest.Reservation{})
			must(t, in.Run(t.Context(), nil, 0, 0))
			if got := result(in); got != want {
				t.Errorf("memory.grow gave %d, want %d", got, want)
			}
			in.Release()
		}
		a, b := inside(t, mods[0]), inside(t, mods[1])
		_, err = a.Tenant().Reserve(t.Context(), []guest.Module{a, b}, guest.Reservation{})
		wantError(t, err, runtime.ErrUsage, "another tenant")
		for i, tenant := range []*runtime.Tenant{small, large} {
			must(t, tenant.Close())
			if n := runtime.Programs(rt); n != 1-i {
				t.Errorf("%d programs are left after closing %s", n, tenant.Name())
			}
		}
	})
}

func TestPool(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		mod := load(t, newTenant(t, config, runtime.Limits{}), wat{run: `
			(call $result (i32.add (i32.load (i32.const 32)) (i32.const 1)))
			(if (local.get $arg) (then unreachable))`}.bin(t))
		for i, step := range []struct {
			fresh, discard bool
			trap           uint32
			calls          int32
		}{
			{calls: 1}, {calls: 2}, {fresh: true, calls: 1}, {trap: 1, calls: 3}, {calls: 1}, {discard: true, calls: 2}, {calls: 1},
		} {
			in := reserve(t, mod, guest.Reservation{Fresh: step.fresh})
			err := in.Run(t.Context(), nil, step.trap, 0)
			if got := result(in); got != step.calls || (err != nil) != (step.trap != 0) {
				t.Errorf("step %d: got call %d of an instance, and error %v", i, got, err)
			}
			if step.discard {
				in.Discard(nil)
			}
			in.Release()
		}
	})
}

func TestCloseStopsCalls(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt := newRuntime(t, config)
		tenant, err := rt.Tenant("acme", runtime.Limits{})
		must(t, err)
		mod := load(t, tenant, wat{run: `(drop (call $emit (i32.const 0))) (loop (br 0))`}.bin(t))
		var running, done sync.WaitGroup
		errs := make([]error, 4)
		for i := range errs {
			in := reserve(t, mod, guest.Reservation{})
			running.Add(1)
			done.Go(func() {
				defer in.Release()
				errs[i] = in.Run(t.Context(), &host{emit: func(uint32) (uint32, error) { running.Done(); return 0, nil }}, 0, 0)
			})
		}
		m := inside(t, mod)
		running.Wait()
		must(t, rt.Close())
		done.Wait()
		_, err = m.Tenant().Reserve(t.Context(), []guest.Module{m}, guest.Reservation{})
		for _, err := range append(errs, err) {
			wantError(t, err, runtime.ErrUsage, "the module is closed")
		}
		if n := runtime.Programs(rt); n != 0 {
			t.Errorf("%d programs are left", n)
		}
	})
}

func TestLoadCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newTenant(t, runtime.Config{}, runtime.Limits{}).Load(ctx, wat{}.bin(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDiskCache(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.CacheDir = t.TempDir()
		// use runs a guest in a new runtime, and returns the cache's files.
		use := func() map[string]os.FileInfo {
			rt := newRuntime(t, config)
			tenant, err := rt.Tenant("acme", runtime.Limits{})
			must(t, err)
			in := reserve(t, load(t, tenant, wat{run: "unreachable"}.bin(t)), guest.Reservation{})
			wantError(t, in.Run(t.Context(), nil, 0, 0), runtime.ErrTrap, ", in run")
			in.Release()
			must(t, rt.Close())
			files := map[string]os.FileInfo{}
			must(t, filepath.Walk(config.CacheDir, func(path string, info os.FileInfo, err error) error {
				if err == nil && !info.IsDir() {
					files[path] = info
				}
				return err
			}))
			return files
		}
		first, second := use(), use()
		if len(first) < 3 || len(second) != len(first) {
			t.Fatalf("the cache had %d files, and then %d", len(first), len(second))
		}
		for path, info := range first {
			if second[path] == nil || !second[path].ModTime().Equal(info.ModTime()) {
				t.Errorf("a cached load wrote %s again", path)
			}
		}
		for path := range first {
			damaged, err := os.ReadFile(path)
			must(t, err)
			damaged[len(damaged)/2] ^= 1
			must(t, os.WriteFile(path, damaged, 0o600))
			use()
			if now, err := os.ReadFile(path); err != nil || string(now) == string(damaged) {
				t.Errorf("%s was not repaired: %v", path, err)
			}
		}
	})
}
