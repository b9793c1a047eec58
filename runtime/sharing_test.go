package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

func addTenant(t testing.TB, rt *runtime.Runtime, name any, limits runtime.Limits) *runtime.Tenant {
	t.Helper()
	tenant, err := rt.Tenant(fmt.Sprint(name), limits)
	must(t, err)
	return tenant
}

// reserveLater sends the outcome of reserving n instances, and then releases them.
func reserveLater(ctx context.Context, m guest.Module, n int) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		instances, err := m.Tenant().Reserve(ctx, slices.Repeat([]guest.Module{m}, n), guest.Reservation{})
		outcome <- err
		for _, in := range instances {
			in.Release()
		}
	}()
	return outcome
}

func TestReserve(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{Instances: 2})
		mod := load(t, tenant, wat{}.bin(t))
		m := inside(t, mod)
		oneWaits := func() {
			t.Helper()
			runtime.Eventually(t, "one request to be in the queue", func() bool { return runtime.Requests(tenant) == 1 })
		}
		wantError(t, <-reserveLater(t.Context(), m, 3), runtime.ErrInstances, "Limits.Instances")

		a, b := reserve(t, mod, guest.Reservation{}), reserve(t, mod, guest.Reservation{})
		if spare, err := m.Tenant().Reserve(t.Context(), []guest.Module{m}, guest.Reservation{Optional: true}); spare != nil || err != nil {
			t.Errorf("an optional request got %v, %v", spare, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancelled := reserveLater(ctx, m, 1)
		oneWaits()
		cancel()
		if err := <-cancelled; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if tenant.Usage().WaitTime <= 0 {
			t.Error("the wait was not counted")
		}

		// The pair takes nothing while it waits, and does not block a later request for good.
		pair := reserveLater(t.Context(), m, 2)
		oneWaits()
		a.Release()
		if spare, _ := m.Tenant().Reserve(t.Context(), []guest.Module{m}, guest.Reservation{Optional: true}); spare != nil {
			t.Error("an optional request went ahead of one that waits")
		}
		must(t, <-reserveLater(t.Context(), m, 1))
		b.Release()
		must(t, <-pair)

		// Another module's instances take the place of the idle ones.
		other := load(t, tenant, wat{run: "nop"}.bin(t))
		a, b = reserve(t, other, guest.Reservation{}), reserve(t, other, guest.Reservation{})
		closed := reserveLater(t.Context(), m, 1)
		oneWaits()
		must(t, mod.Close())
		wantError(t, <-closed, runtime.ErrUsage, "closed")
		a.Release()
		b.Release()
		if n := tenant.Usage().Instances; n != 2 {
			t.Errorf("%d instances live", n)
		}
	})
}

func TestIdleEviction(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.IdleTimeout = time.Millisecond
		tenant := newTenant(t, config, runtime.Limits{})
		mod := load(t, tenant, wat{}.bin(t))
		for range 2 {
			runtime.Eventually(t, "the idle instance to be freed", func() bool { return tenant.Usage().Memory == 0 })
			in := reserve(t, mod, guest.Reservation{})
			must(t, in.Run(t.Context(), nil, 0, 0))
			in.Release()
		}
	})
}

func TestCloseFreesReservedInstances(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		tenant := newTenant(t, config, runtime.Limits{})
		mod := load(t, tenant, wat{}.bin(t))
		parked, viewed := reserve(t, mod, guest.Reservation{}), reserve(t, mod, guest.Reservation{})
		must(t, parked.Run(t.Context(), nil, 0, 0))
		memory := viewed.Memory()
		must(t, tenant.Close())
		if n := tenant.Usage().Instances; n != 1 || string(memory[16:21]) != "hello" || parked.Memory() != nil {
			t.Errorf("%d instances live", n)
		}
		viewed.Park()
		wantError(t, parked.Run(t.Context(), nil, 0, 0), runtime.ErrUsage, "closed")
		parked.Release()
		if u := tenant.Usage(); u.Instances != 0 || u.Memory != 0 {
			t.Errorf("got %+v", u)
		}
		viewed.Release()
	})
}

func TestLongCallsShareOneTurn(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.Concurrency = 1
		rt := newRuntime(t, config)
		for i, endless := range []string{`(loop (br 0))`, `(call $sleep (i64.const -1))`, `(loop (call $print (i32.const 1)) (br 0))`} {
			bin := wat{run: `(if (local.get $arg) (then ` + endless + `))`}.bin(t)
			noisy, quiet := addTenant(t, rt, i, runtime.Limits{}), addTenant(t, rt, -1-i, runtime.Limits{})
			mod := load(t, noisy, bin)
			var calls sync.WaitGroup
			ctx, cancel := context.WithCancel(t.Context())
			for range 3 {
				in := reserve(t, mod, guest.Reservation{})
				calls.Go(func() {
					defer in.Release()
					if err := in.Run(ctx, nil, 1, 0); !errors.Is(err, context.Canceled) {
						t.Errorf("%s: got %v", endless, err)
					}
				})
			}
			// Usage must move while they run.
			runtime.Eventually(t, "usage to show 20 ms of guest time", func() bool { return noisy.Usage().GuestTime > 20*time.Millisecond })
			for _, tenant := range []*runtime.Tenant{noisy, quiet} {
				in := reserve(t, load(t, tenant, bin), guest.Reservation{})
				must(t, in.Run(t.Context(), nil, 0, 0))
				in.Release()
			}
			cancel()
			calls.Wait()
			if faults := noisy.Usage().Faults; len(faults) > 0 {
				t.Errorf("cancelling counted %v", faults)
			}
		}
	})
}

func TestPauseGivesUpTheTurn(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		mod := load(t, newTenant(t, config, runtime.Limits{Concurrency: 1}), wat{run: emit + emit}.bin(t))
		var running atomic.Int32
		var calls, paused sync.WaitGroup
		paused.Add(8)
		for range 8 {
			in, arrive := reserve(t, mod, guest.Reservation{}), sync.OnceFunc(paused.Done)
			calls.Go(func() {
				defer in.Release()
				h := onEmit(func() error {
					if running.Add(1) > 1 {
						t.Error("two calls ran at once")
					}
					time.Sleep(time.Millisecond)
					running.Add(-1)
					in.Pause()
					arrive()
					paused.Wait()
					return in.Resume()
				})
				if err := in.Run(t.Context(), h, 0, 0); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		in := reserve(t, mod, guest.Reservation{})
		defer in.Release()
		h := onEmit(func() error { in.Pause(); return in.Resume() })
		if n := testing.AllocsPerRun(100, func() { must(t, in.Run(t.Context(), h, 0, 0)) }); n != 0 {
			t.Errorf("a call that pauses allocates %v times", n)
		}
	})
}

func TestOpenCallsAreBounded(t *testing.T) {
	mod := load(t, newTenant(t, runtime.Config{}, runtime.Limits{}), wat{}.bin(t))
	in := reserve(t, mod, guest.Reservation{})
	defer in.Release()
	runtime.OpenCalls.Add(4095)
	defer runtime.OpenCalls.Add(-4096)
	must(t, in.Run(t.Context(), nil, 0, 0))
	runtime.OpenCalls.Add(1)
	wantError(t, in.Run(t.Context(), nil, 0, 0), runtime.ErrInstances, "too many calls in progress")
}

func TestThousandTenants(t *testing.T) {
	const tenants = 1000
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt, bin := newRuntime(t, config), wat{run: emit + `(call $result (local.get $arg))`}.bin(t)
		var calls, paused sync.WaitGroup
		paused.Add(tenants)
		for i := range tenants {
			in := reserve(t, load(t, addTenant(t, rt, i, runtime.Limits{}), bin), guest.Reservation{})
			calls.Go(func() {
				defer in.Release()
				err := in.Run(t.Context(), onEmit(func() error { in.Pause(); paused.Done(); paused.Wait(); return in.Resume() }), uint32(i), 0)
				if err != nil || result(in) != int32(i) {
					t.Errorf("tenant %d got %d, %v", i, result(in), err)
				}
			})
		}
		calls.Wait()
	})
}
