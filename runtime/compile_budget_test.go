package runtime_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

// withRun gives a module whose wasmudf_run has this code, and two parameters.
func withRun(code string) []byte {
	sized := func(s string) string { return string(binary.AppendUvarint(nil, uint64(len(s)))) + s }
	body := func(code string) string { return sized("\x00" + code + "\x00\x0b") }
	return []byte("\x00asm\x01\x00\x00\x00\x01\x0f\x03\x60\x00\x01\x7f\x60\x02\x7f\x7f\x01\x7f\x60\x01\x7f\x00" +
		"\x03\x04\x03\x00\x01\x02\x05\x03\x01\x00\x01" +
		"\x07\x4a\x05\x06memory\x02\x00\x10wasmudf_manifest\x00\x00\x0cwasmudf_bind\x00\x00\x0bwasmudf_run\x00\x01\x0dwasmudf_close\x00\x02" +
		"\x0a" + sized("\x03"+body("")+body(code)+body("")))
}

// manyFills repeats memory.fill, which takes much memory to compile.
func manyFills() []byte {
	return withRun(strings.Repeat("\x20\x00\x20\x01\x20\x00\xfc\x0b\x00", 50_000))
}

// manyBranches repeats a load and a br_if out of one block, which takes much time.
func manyBranches() []byte {
	return withRun("\x02\x40" + strings.Repeat("\x20\x00\x28\x02\x00\x22\x00\x0d\x00", 100_000) + "\x0b")
}

func TestCompileBudget(t *testing.T) {
	fills, branches := manyFills(), manyBranches()
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{CompileMemory: 96 << 20})
		_, err := tenant.Load(t.Context(), fills)
		wantError(t, err, runtime.ErrCompile, "96 MiB of memory (Limits.CompileMemory)")

		config.CacheDir = t.TempDir()
		tenant = newTenant(t, config, runtime.Limits{CompileTime: 200 * time.Millisecond})
		_, err = tenant.Load(t.Context(), branches)
		wantError(t, err, runtime.ErrCompile, "200ms of processor time (Limits.CompileTime)")
		if u := tenant.Usage(); u.CompileTime < 150*time.Millisecond || u.Faults[runtime.ErrCompile] != 1 || !errors.Is(err, runtime.ErrLimit) {
			t.Errorf("after %v, the tenant has used %+v", err, u)
		}
		if left, err := os.ReadDir(filepath.Join(config.CacheDir, "compiled")); err != nil || len(left) > 0 {
			t.Errorf("the cache holds %v: %v", left, err)
		}
	})
}

func TestCompileHelper(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	bin := wat{}.bin(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.CompileHelper = self
		load(t, newTenant(t, config, runtime.Limits{}), bin)
		for _, config.CompileHelper = range []string{filepath.Join(t.TempDir(), "absent"), "go"} {
			_, err := newTenant(t, config, runtime.Limits{}).Load(t.Context(), bin)
			wantError(t, err, runtime.ErrUsage, "set Config.CompileHelper")
		}
	})
}

func TestChildStartsNoChild(t *testing.T) {
	t.Setenv("WASMUDF_COMPILE_JOB", "{}")
	_, err := newTenant(t, runtime.Config{}, runtime.Limits{}).Load(t.Context(), wat{}.bin(t))
	wantError(t, err, runtime.ErrUsage, "starts no other")
}

func TestCompiledForm(t *testing.T) {
	bin := wat{run: "unreachable"}.bin(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.CacheDir = t.TempDir()
		here := newTenant(t, config, runtime.Limits{})
		there := newTenant(t, runtime.Config{Engine: config.Engine, CompileHelper: "absent"}, runtime.Limits{})
		for range 2 { // compiled, and then from the cache
			form, err := here.Compile(t.Context(), bin)
			must(t, err)
			mod, err := there.LoadCompiled(t.Context(), form)
			must(t, err)
			in := reserve(t, mod, guest.Reservation{})
			wantError(t, in.Run(t.Context(), nil, 0, 0), runtime.ErrTrap, ", in run")
			in.Release()

			_, err = there.Load(t.Context(), form)
			wantError(t, err, runtime.ErrModule, "not a WebAssembly module")
			if config.Engine != nil {
				_, err = newTenant(t, runtime.Config{}, runtime.Limits{}).LoadCompiled(t.Context(), form)
				wantError(t, err, runtime.ErrModule, "another engine: wasmtime, where this host has wazero")
			}
			form[len(form)/2] ^= 1
			_, err = there.LoadCompiled(t.Context(), form)
			wantError(t, err, runtime.ErrModule, "damaged")
		}
	})
}
