package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
	"github.com/wasmudf/wasmudf/runtime"
)

func TestFaults(t *testing.T) {
	const (
		table   = `(table 2 funcref) (elem (i32.const 0) $run)`
		timeout = "the time limit of 100ms"
	)
	cases := []struct {
		name  string
		guest wat
		code  runtime.Code
		want  string
	}{
		{"loop", wat{run: `(loop (br 0))`}, runtime.ErrTimeout, timeout},
		{"loop with a call", wat{run: `(loop (call $result (i32.const 1)) (br 0))`}, runtime.ErrTimeout, timeout},
		{"jump table", wat{run: `(loop $l (block (block (br_table 0 1 (local.get $i)))
			(local.set $i (i32.const 1)) (br $l)) (local.set $i (i32.const 0)) (br $l))`}, runtime.ErrTimeout, timeout},
		{"recursion without loops", wat{run: `(call $tree (i32.const 60))`, extra: `(func $tree (param i32) (if (local.get 0) (then
			(call $tree (i32.sub (local.get 0) (i32.const 1))) (call $tree (i32.sub (local.get 0) (i32.const 1))))))`}, runtime.ErrTimeout, timeout},
		{"fills", wat{memory: "256", run: `(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x1000000)) (br 0))`}, runtime.ErrTimeout, timeout},
		{"sleep", wat{run: `(call $sleep (i64.const -1))`}, runtime.ErrTimeout, timeout},
		{"prints", wat{run: `(loop (call $print (i32.const 2)) (br 0))`}, runtime.ErrTimeout, timeout},
		{"recursion", wat{run: `(drop (call $run (i32.const 1) (i32.const 0)))`}, runtime.ErrStack, "call stack overflowed"},
		{"memory then trap", wat{run: `(loop (br_if 0 (i32.ge_s (memory.grow (i32.const 7)) (i32.const 0)))) unreachable`}, runtime.ErrMemory, "limit of 16 MiB"},
		{"memory then exit", wat{run: `(drop (memory.grow (i32.const -1))) (call $exit (i32.const 2))`}, runtime.ErrMemory, "limit of 16 MiB"},
		{"own maximum", wat{memory: "1 2", run: `(drop (memory.grow (i32.const 2))) unreachable`}, runtime.ErrMemory, "128 KiB that its module declares"},
		{"unreachable", wat{run: `unreachable`}, runtime.ErrTrap, "unreachable instruction, in run"},
		{"address", wat{run: `(drop (i32.load (i32.const 65533)))`}, runtime.ErrTrap, "outside its memory, in run"},
		{"divide", wat{run: `(drop (i32.div_s (i32.const 1) (local.get $i)))`}, runtime.ErrTrap, "by zero"},
		{"overflow", wat{run: `(drop (i32.trunc_f32_s (f32.const 1e20)))`}, runtime.ErrTrap, "overflowed an integer"},
		{"NaN", wat{run: `(drop (i32.trunc_f32_s (f32.const nan)))`}, runtime.ErrTrap, "NaN"},
		{"wrong type", wat{extra: table, run: `(call_indirect (i32.const 0))`}, runtime.ErrTrap, "wrong type"},
		{"null entry", wat{extra: table, run: `(call_indirect (i32.const 1))`}, runtime.ErrTrap, "missing or null"},
		{"no entry", wat{extra: table, run: `(call_indirect (i32.const 2))`}, runtime.ErrTrap, "missing or null"},
		{"exit", wat{run: `(call $print (i32.const 2)) (call $exit (i32.const 3))`}, runtime.ErrPanic, `status 3, after it wrote "hello"`},
		{"status", wat{run: `(return (i32.const -4))`}, runtime.ErrContract, "wasmudf_run returned -4"},
		{"fail's kind", wat{run: `(call $fail (i32.const 3) (i64.const 0) (i32.const 0) (i32.const 0))`}, runtime.ErrContract, "unknown kind 3"},
		{"fail's text", wat{run: `(call $fail (i32.const 1) (i64.const 0) (i32.const -1) (i32.const 2))`}, runtime.ErrContract, "outside its memory"},
		{"log's text", wat{run: `(call $log (i32.const 0) (i32.const 1) (i32.const -1))`}, runtime.ErrContract, "gave log 4294967295 bytes"},
		{"stream", wat{run: `(drop (call $next (i32.const 6) (i64.const 0)))`}, runtime.ErrContract, "stream 6"},
		{"read without next", wat{run: `(call $read (i32.const 5) (i32.const 64))`}, runtime.ErrContract, "no block waiting"},
		{"state", wat{imports: `(import "wasmudf_v1" "timer_set" (func $set (param i64 i64)))`, run: `(call $set (i64.const 0) (i64.const 0))`},
			runtime.ErrContract, "timer_set outside a task of a stateful function"},
		{"host panic", wat{run: `(drop (call $emit (i32.const 0)))`}, runtime.ErrInternal, "while it answered emit"},
	}
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				limits := runtime.Limits{Memory: 16 << 20}
				if c.code == runtime.ErrTimeout {
					limits.Timeout = 100 * time.Millisecond
				}
				c.guest.run = `(if (local.get $arg) (then ` + c.guest.run + `))`
				mod := load(t, newTenant(t, config, limits), c.guest.bin(t))
				in := reserve(t, mod, guest.Reservation{})
				wantError(t, in.Run(t.Context(), &host{}, 1, 0), c.code, c.want)
				in.Release()
				in = reserve(t, mod, guest.Reservation{})
				defer in.Release()
				must(t, in.Run(t.Context(), &host{}, 0, 0))
			})
		}
	})
}

func TestFail(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for kind, code := range map[uint32]runtime.Code{wire.FailError: runtime.ErrFunction, wire.FailPanic: runtime.ErrPanic} {
			in := start(t, config, runtime.Limits{}, wat{run: `
				(memory.fill (i32.const 8192) (i32.const 120) (i32.const 9000)) (i32.store8 (i32.const 8193) (i32.const 255))
				(call $fail (local.get $arg) (i64.const 0x100000007) (i32.const 8192) (i32.const 9000))`})
			err := in.Run(t.Context(), nil, kind, 0)
			wantError(t, err, code, "x\uFFFDxx")
			if f, ok := err.(*guest.Failure); !ok || f.Place != 1<<32+7 || len(f.Error()) > 4200 {
				t.Errorf("got %T of %d bytes", err, len(err.Error()))
			}
		}
	})
}

func TestHostCalls(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		in := start(t, config, runtime.Limits{}, wat{
			bind: `(drop (memory.grow (i32.const 1)))`,
			run: `(drop (memory.grow (i32.const 1)))
				(call $read (i32.const 1) (call $next (i32.const 1) (i64.const -2)))
				(call $result (call $emit (i32.load (i32.const 0x20000))))`,
		})
		if reply, err := in.Bind(t.Context(), nil); reply != 64 || err != nil {
			t.Fatalf("bind gave %d, %v", reply, err)
		}
		h := &host{
			next: func(s wire.Stream, group uint64) (uint32, error) {
				if s != wire.StreamRight || group != math.MaxUint64-1 {
					t.Errorf("next got %d, %d", s, group)
				}
				return 0x20000, nil
			},
			read: func(_ wire.Stream, at uint32) error { in.Memory()[at] = 41; return nil },
			emit: func(at uint32) (uint32, error) { return at + 1, nil },
		}
		must(t, in.Run(t.Context(), h, 0, 0))
		must(t, in.Close(t.Context(), 0))
		if result(in) != 42 || in.Usage().PeakMemory != 3<<16 {
			t.Errorf("got %d with %+v", result(in), in.Usage())
		}
		if n := testing.AllocsPerRun(100, func() { must(t, in.Run(t.Context(), h, 0, 0)) }); n != 0 {
			t.Errorf("a call with three imports allocates %v times", n)
		}
		broken := errors.New("broken pipe")
		h.emit = func(uint32) (uint32, error) { return 0, broken }
		if err := in.Run(t.Context(), h, 0, 0); err != broken {
			t.Errorf("got %v, want the host's error", err)
		}
	})
}

// recorder is a guest.State that notes its calls.
type recorder []string

func (r *recorder) note(values ...any) error {
	*r = append(*r, strings.TrimSpace(fmt.Sprintln(values...)))
	return nil
}

func (r *recorder) Get(g uint64, v uint32, key, buf []byte) (int32, error) {
	return -1, r.note("get", g, v, string(key), len(buf))
}

func (r *recorder) Put(g uint64, v uint32, key, value []byte) error {
	return r.note("put", g, v, string(key), string(value))
}

func (r *recorder) Scan(g uint64, v uint32, after, buf []byte) (int32, error) {
	return 0, r.note("scan", g, v, string(after), len(buf))
}
func (r *recorder) Delete(g uint64, v uint32, key []byte) error {
	return r.note("delete", g, v, string(key))
}
func (r *recorder) SetTimer(g uint64, at int64) error    { return r.note("set", g, at) }
func (r *recorder) DeleteTimer(g uint64, at int64) error { return r.note("unset", g, at) }
func (r *recorder) ListTimers(g uint64, buf []byte) (int32, error) {
	return 0, r.note("list", g, len(buf))
}

func TestState(t *testing.T) {
	const key = `(i64.const 7) (i32.const 1) (i32.const 16) (i32.const 2)`
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		in := start(t, config, runtime.Limits{}, wat{
			imports: `(import "wasmudf_v1" "state_get" (func $get (param i64 i32 i32 i32 i32 i32) (result i32)))
				(import "wasmudf_v1" "state_put" (func $put (param i64 i32 i32 i32 i32 i32)))
				(import "wasmudf_v1" "state_delete" (func $delete (param i64 i32 i32 i32)))
				(import "wasmudf_v1" "state_scan" (func $scan (param i64 i32 i32 i32 i32 i32) (result i32)))
				(import "wasmudf_v1" "timer_set" (func $set (param i64 i64)))
				(import "wasmudf_v1" "timer_delete" (func $unset (param i64 i64)))
				(import "wasmudf_v1" "timer_list" (func $list (param i64 i32 i32) (result i32)))`,
			run: `(call $result (call $get ` + key + ` (i32.const 64) (i32.const 9)))
				(call $put ` + key + ` (i32.const 18) (i32.const 3))
				(call $delete ` + key + `)
				(drop (call $scan ` + key + ` (i32.const 64) (i32.const 5)))
				(call $set (i64.const 7) (i64.const -5)) (call $unset (i64.const 7) (i64.const -6))
				(drop (call $list (i64.const 7) (i32.const 64) (local.get $arg)))`,
		})
		var calls recorder
		must(t, in.Run(t.Context(), &host{state: &calls}, 3, 0))
		want := recorder{"get 7 1 he 9", "put 7 1 he llo", "delete 7 1 he", "scan 7 1 he 5", "set 7 -5", "unset 7 -6", "list 7 24"}
		if !slices.Equal(calls, want) || result(in) != -1 {
			t.Errorf("got %q and %d", calls, result(in))
		}
		// Eight times this count is 0 in 32 bits.
		wantError(t, in.Run(t.Context(), &host{state: &calls}, 1<<29, 0), runtime.ErrContract, "outside its memory")
	})
}

func TestConfigStream(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{})
		bin := wat{
			extra: `(func $get (param i32) (call $result (call $next (i32.const 5) (i64.const 0))) (call $read (i32.const 5) (local.get 0)))
				(func (export "_initialize") (call $get (i32.const 256)))`,
			run: `(call $get (local.get $arg))`,
		}.bin(t)
		mod := load(t, tenant, bin, runtime.WithConfig([]byte("key=value")))
		for at, want := range map[uint32]string{65536: "outside its memory", 257: "not a multiple of 64"} {
			in := reserve(t, mod, guest.Reservation{})
			if got := string(in.Memory()[256:][:result(in)]); got != "key=value" {
				t.Errorf("start-up read %q", got)
			}
			wantError(t, in.Run(t.Context(), nil, at, 0), runtime.ErrContract, want)
			in.Release()
		}
		_, err := tenant.Load(t.Context(), bin)
		wantError(t, err, runtime.ErrContract, "no block waiting")
	})
}

func TestCancel(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for _, wait := range []string{`(loop (br 0))`, `(call $sleep (i64.const -1))`} {
			in := start(t, config, runtime.Limits{Timeout: math.MaxInt64}, wat{run: wait})
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			if err := in.Run(ctx, nil, 0, 0); err != context.DeadlineExceeded {
				t.Errorf("%s: got %v", wait, err)
			}
			cancel()
		}
	})
}

func TestTimeRule(t *testing.T) {
	const timeout = 150 * time.Millisecond
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for name, c := range map[string]struct {
			act      func(in guest.Instance) error
			timesOut bool
		}{
			"charged": {func(in guest.Instance) error { work(in, timeout); return nil }, true},
			// To its thread, this is the same as a stopped process or a collector's pause.
			"kept from running": {func(guest.Instance) error { time.Sleep(timeout); return nil }, false},
			"lapsed": {func(in guest.Instance) error {
				in.Grant(1000, true)
				in.Grant(1, false)
				work(in, timeout)
				return nil
			}, true},
			"carried": {func(in guest.Instance) error {
				in.Grant(1000, true)
				in.Grant(1, true)
				work(in, timeout)
				return nil
			}, false},
			"endless": {func(in guest.Instance) error { in.Grant(math.MaxInt, true); in.Grant(1, true); return nil }, false},
			"paused":  {func(in guest.Instance) error { in.Pause(); time.Sleep(timeout); return in.Resume() }, false},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				in := start(t, config, runtime.Limits{Timeout: timeout}, wat{run: `(drop (call $emit (i32.const 0))) (call $print (i32.const 1))`})
				err := in.Run(t.Context(), &host{emit: func(uint32) (uint32, error) { return 0, c.act(in) }}, 0, 0)
				if c.timesOut {
					wantError(t, err, runtime.ErrTimeout, "150ms")
				} else {
					must(t, err)
				}
			})
		}
	})
}

func TestLogs(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		var logged bytes.Buffer
		config.Logger = slog.New(slog.NewTextHandler(&logged, nil))
		in := start(t, config, runtime.Limits{}, wat{run: `
			(call $log (i32.const 8) (i32.const 16) (i32.const 4)) (call $print (i32.const 2))
			(loop (call $print (i32.const 1)) (br_if 0 (local.tee $arg (i32.sub (local.get $arg) (i32.const 1)))))
			(drop (call $emit (i32.const 0)))`})
		h := &host{emit: func(uint32) (uint32, error) {
			if logged.Len() > 0 {
				t.Error("the logger ran during the call")
			}
			return 0, nil
		}}
		for range 2 {
			logged.Reset()
			must(t, in.Run(t.Context(), h, 5000, 0))
			for text, want := range map[string]int{
				"level=ERROR msg=hell tenant=acme source=log\n":    1,
				"level=WARN msg=hello tenant=acme source=stderr\n": 1,
				"level=INFO msg=hello tenant=acme source=stdout\n": 998,
				"dropped_lines=4002\n":                             1,
			} {
				if got := strings.Count(logged.String(), text); got != want {
					t.Errorf("%q was logged %d times, want %d", text, got, want)
				}
			}
		}
	})
}
