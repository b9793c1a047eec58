package runtime_test

import (
	"bytes"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

const (
	emit = `(drop (call $emit (i32.const 0)))`
	// countToArg takes a step for each number that it leaves as the result.
	countToArg = `(local.set $i (i32.const 0)) (loop (call $result (local.tee $i (i32.add (local.get $i) (i32.const 1))))
		(br_if 0 (i32.ne (local.get $i) (local.get $arg))))`
)

// onEmit returns a host that answers emit with act.
func onEmit(act func() error) *host {
	return &host{emit: func(uint32) (uint32, error) { return 0, act() }}
}

// work keeps a processor busy, in stretches of milliseconds, until the guest has been charged d for it.
func work(in guest.Instance, d time.Duration) {
	for end := in.Usage().Time + d; in.Usage().Time < end; {
		for start := time.Now(); time.Since(start) < 2*time.Millisecond; {
			continue
		}
	}
}

func TestNegativeLimits(t *testing.T) {
	rt := newRuntime(t, runtime.Config{})
	for field := range reflect.TypeFor[runtime.Limits]().Fields() {
		var limits runtime.Limits
		reflect.ValueOf(&limits).Elem().FieldByIndex(field.Index).SetInt(-1)
		_, err := rt.Tenant("a", limits)
		wantError(t, err, runtime.ErrUsage, "Limits."+field.Name+" is negative")
	}
	_, err := runtime.New(runtime.Config{Concurrency: -1})
	wantError(t, err, runtime.ErrUsage, "Config.Concurrency")
	_, err = runtime.New(runtime.Config{IdleTimeout: -1})
	wantError(t, err, runtime.ErrUsage, "Config.IdleTimeout")
}

func TestStepLimit(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for _, limit := range []uint32{7, 16_384, 100_000} {
			in := start(t, config, runtime.Limits{Steps: int64(limit)}, wat{run: countToArg})
			for _, n := range []uint32{limit, 3, limit} {
				must(t, in.Run(t.Context(), nil, n, 0))
			}
			if got := in.Usage().Steps; got != int64(2*limit+3) {
				t.Errorf("counted %d steps under a limit of %d", got, limit)
			}
			wantError(t, in.Run(t.Context(), nil, 0, 0), runtime.ErrSteps, "Limits.Steps")
			if got := result(in); got != int32(limit) {
				t.Errorf("stopped after %d steps under a limit of %d", got, limit)
			}
		}
		// The way from the first loop to the second takes a step.
		for carry, want := range map[bool]int32{false: 1999, true: 2898} {
			in := start(t, config, runtime.Limits{Steps: 1000}, wat{run: countToArg + emit + `(local.set $arg (i32.const 0))` + countToArg})
			err := in.Run(t.Context(), onEmit(func() error { in.Grant(2, carry); return nil }), 100, 0)
			wantError(t, err, runtime.ErrSteps, "1000 steps")
			if got := result(in); got != want {
				t.Errorf("carry %v: took %d more steps, want %d", carry, got, want)
			}
		}
	})
}

func TestTotalTime(t *testing.T) {
	const total = 200 * time.Millisecond
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		in := start(t, config, runtime.Limits{TotalTime: total}, wat{run: `(call $print (i32.const 1))` + emit})
		slow := onEmit(func() error { work(in, total); return nil })
		must(t, in.Run(t.Context(), slow, 0, 0))
		in.Renew()
		must(t, in.Run(t.Context(), slow, 0, 0))
		wantError(t, in.Run(t.Context(), slow, 0, 0), runtime.ErrTimeout, "Limits.TotalTime")
	})
}

func TestTotalMemory(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{TotalMemory: 30 << 20})
		mod := load(t, tenant, wat{run: `(if (i32.lt_s (memory.grow (local.get $arg)) (i32.const 0)) (then unreachable))`}.bin(t))
		a, b, c := reserve(t, mod, guest.Reservation{}), reserve(t, mod, guest.Reservation{}), reserve(t, mod, guest.Reservation{})
		must(t, a.Run(t.Context(), nil, 256, 0))
		wantError(t, b.Run(t.Context(), nil, 256, 0), runtime.ErrMemory, "Limits.TotalMemory")
		b.Release()
		a.Release()
		must(t, c.Run(t.Context(), nil, 256, 0)) // evicts a
		const one = 4<<20 + 64<<10
		if u := tenant.Usage(); u.Instances != 1 || u.Memory != one+16<<20 || u.PeakMemory != 3*one+16<<20 || u.Faults[runtime.ErrMemory] != 1 {
			t.Errorf("got %+v", u)
		}
		c.Release()

		load(t, tenant, wat{extra: `(table 1 funcref)`}.bin(t))
		_, err := tenant.Load(t.Context(), wat{extra: `(table 1 funcref)`, run: `(drop (table.grow (ref.null func) (i32.const 1)))`}.bin(t))
		wantError(t, err, runtime.ErrInstances, "Limits.TotalMemory")
	})
}

func TestStackIsBounded(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		in := start(t, config, runtime.Limits{}, wat{run: `(call $down (local.get $arg))`, extra: `(func $down (param i32)
			(if (local.get 0) (then (call $down (i32.sub (local.get 0) (i32.const 1))) (call $result (local.get 0)))))`})
		for range 2 {
			must(t, in.Run(t.Context(), nil, 20_000, 0))
		}
		// No frame is smaller than 16 bytes.
		wantError(t, in.Run(t.Context(), nil, 4<<20/16, 0), runtime.ErrStack, "call stack overflowed")
	})
}

func TestLongBulkOperations(t *testing.T) {
	const n = 9<<20 + 5
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for op, model := range map[string]func(m []byte){
			`memory.copy (i32.const 9000) (i32.const 8000)`: func(m []byte) { copy(m[9000:][:n], m[8000:]) },
			`memory.copy (i32.const 8000) (i32.const 9000)`: func(m []byte) { copy(m[8000:][:n], m[9000:]) },
			`memory.fill (i32.const 8000) (i32.const 7)`:    func(m []byte) { copy(m[8000:], bytes.Repeat([]byte{7}, n)) },
		} {
			in := start(t, config, runtime.Limits{}, wat{memory: "160", run: "(" + op + " (local.get $arg))"})
			pattern := bytes.Repeat([]byte("0123456789abc"), 1<<20)
			copy(in.Memory(), pattern)
			want := bytes.Clone(in.Memory())
			model(want)
			must(t, in.Run(t.Context(), nil, n, 0))
			wantError(t, in.Run(t.Context(), nil, 10<<20-8000+1, 0), runtime.ErrTrap, "outside its memory")
			if !bytes.Equal(in.Memory(), want) {
				t.Errorf("%s left the wrong bytes", op)
			}
		}
	})
}

func TestSpillAndRows(t *testing.T) {
	tenant := newTenant(t, runtime.Config{}, runtime.Limits{Spill: 100, Output: 5, Storage: 6, Memory: 1<<20 + 1})
	g := inside(t, load(t, tenant, wat{}.bin(t))).Tenant()
	must(t, g.Spill(100))
	wantError(t, g.Spill(1), runtime.ErrSpill, "Limits.Spill")
	must(t, g.Spill(-30))
	g.CountRows(3, 4)
	if u := tenant.Usage(); u.Spill != 70 || u.RowsIn != 3 || u.RowsOut != 4 || u.Faults[runtime.ErrSpill] != 1 {
		t.Errorf("got %+v", u)
	}
	if got := g.Limits(); got != (guest.Limits{
		Memory: 1 << 20, TotalMemory: 4 << 30, Output: 5, Storage: 6, Steps: 3e12, Timeout: 30 * time.Second, TotalTime: time.Hour,
	}) {
		t.Errorf("got %+v", got)
	}
}

func TestLogLimit(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		var logged bytes.Buffer
		config.Logger = slog.New(slog.NewTextHandler(&logged, nil))
		in := start(t, config, runtime.Limits{Log: 400}, wat{run: `(call $print (i32.const 1))`})
		for range 50 {
			must(t, in.Run(t.Context(), nil, 0, 0))
		}
		if text := logged.String(); strings.Count(text, "hello") != 10 || strings.Count(text, "Limits.Log") != 1 {
			t.Errorf("logged %s", text)
		}
	})
}
