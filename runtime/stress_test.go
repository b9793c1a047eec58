package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

// Loads, calls, growth, eviction, cancellation and Close all meet here, and must leave nothing behind.
func TestCloseAmidEverything(t *testing.T) {
	bin := wat{run: `(drop (memory.grow (i32.const 8))) (call $sleep (i64.const 1000)) (if (local.get $arg) (then unreachable))`}.bin(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.IdleTimeout, config.Concurrency = 200*time.Microsecond, 2
		rt := newRuntime(t, config)
		for round := range 30 {
			tenant := addTenant(t, rt, fmt.Sprint(round), runtime.Limits{Instances: 3, TotalMemory: 14 << 20})
			m := inside(t, load(t, tenant, bin))
			use := func(ctx context.Context) error {
				if rand.IntN(4) == 0 {
					mod, err := tenant.Load(ctx, bin)
					if err != nil {
						return err
					}
					return mod.Close()
				}
				instances, err := m.Tenant().Reserve(ctx, []guest.Module{m, m}[rand.IntN(2):], guest.Reservation{Fresh: rand.IntN(4) == 0})
				for _, in := range instances {
					err = errors.Join(err, in.Run(ctx, nil, rand.Uint32N(4)/3, 0))
					in.Release()
				}
				return err
			}
			var all sync.WaitGroup
			for worker := range 6 {
				all.Go(func() {
					for i := range 20 {
						if worker == 0 && i == round%20 {
							_ = tenant.Close()
						}
						ctx, cancel := context.WithTimeout(t.Context(), rand.N(2*time.Millisecond))
						if err := use(ctx); errors.Is(err, runtime.ErrInternal) {
							t.Error(err)
						}
						cancel()
					}
				})
			}
			all.Wait()
			if u := tenant.Usage(); u.Instances != 0 || u.Memory != 0 || u.PeakMemory > 14<<20 || runtime.Requests(tenant) != 0 {
				t.Fatalf("round %d left %+v", round, u)
			}
		}
		runtime.Eventually(t, "all compiled code to be freed", func() bool { return runtime.Programs(rt) == 0 })
	})
}
