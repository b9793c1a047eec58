package runtime_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

func TestWorld(t *testing.T) {
	type sight struct {
		nanos  int64
		random string
	}
	epoch := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	fixed := map[sight]bool{}
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{})
		bin := wat{
			imports: `(import "wasi_snapshot_preview1" "clock_time_get" (func $now (param i32 i64 i32) (result i32)))
				(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))`,
			run: `(call $sleep (i64.const 1000000))
				(drop (call $now (i32.const 0) (i64.const 0) (i32.const 256))) (drop (call $random (i32.const 264) (i32.const 16)))`,
		}.bin(t)
		look := func(opts ...runtime.LoadOption) sight {
			in := reserve(t, load(t, tenant, bin, opts...), guest.Reservation{Fresh: true})
			defer in.Release()
			must(t, in.Run(t.Context(), nil, 0, 0))
			return sight{int64(binary.LittleEndian.Uint64(in.Memory()[256:])), string(in.Memory()[264:280])}
		}
		before := time.Now().Add(-time.Hour).UnixNano()
		if a, b := look(), look(); a.nanos < before || a.random == b.random {
			t.Errorf("the real world gave %v and %v", a, b)
		}
		one := look(runtime.WithFixedWorld(epoch, 1))
		fixed[one], fixed[look(runtime.WithFixedWorld(epoch, 1))] = true, true
		if other := look(runtime.WithFixedWorld(epoch, 2)); other.random == one.random || other.nanos != epoch.Add(1002*time.Microsecond).UnixNano() {
			t.Errorf("another seed gave %v", other)
		}
	})
	if len(fixed) != 1 {
		t.Errorf("one fixed world gave %v", fixed)
	}
}

func TestSleepInStartUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{Timeout: 20 * time.Millisecond})
		_, err := tenant.Load(t.Context(), wat{extra: `(func (export "_initialize") (call $sleep (i64.const -1)))`}.bin(t))
		wantError(t, err, runtime.ErrTimeout, "during start-up")
		if u := tenant.Usage(); u.Instances != 0 || u.Memory != 0 || u.Faults[runtime.ErrTimeout] != 1 || runtime.OpenCalls.Load() != 0 {
			t.Errorf("%d calls and %+v are left", runtime.OpenCalls.Load(), u)
		}
	})
}
