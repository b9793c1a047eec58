package runtime_test

import (
	"fmt"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"testing"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

// processMemory is in MiB. Go's own statistics omit guests' memory.
func processMemory(t *testing.T) (virtual, resident int) {
	data, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	_, err = fmt.Sscan(string(data), &virtual, &resident)
	must(t, err)
	return virtual * os.Getpagesize() >> 20, resident * os.Getpagesize() >> 20
}

func TestCloseNeedsNoCollector(t *testing.T) {
	const touch = `(memory.fill (i32.const 65536) (i32.const 1) (i32.const 0x1000000))`
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt := newRuntime(t, config)
		good := wat{memory: "257", run: touch + `(if (local.get $arg) (then unreachable))`}.bin(t)
		bad := wat{memory: "257", extra: `(func (export "_initialize") ` + touch + ` unreachable)`}.bin(t)
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		virtual, resident := processMemory(t)
		goroutines := goruntime.NumGoroutine()
		for i := range uint32(40) {
			tenant := addTenant(t, rt, "acme", runtime.Limits{})
			_, err := tenant.Load(t.Context(), bad)
			wantError(t, err, runtime.ErrTrap, "during start-up")
			in := reserve(t, load(t, tenant, good), guest.Reservation{})
			if err := in.Run(t.Context(), nil, i%2, 0); (err != nil) != (i%2 == 1) {
				t.Fatalf("cycle %d: got %v", i, err)
			}
			in.Release()
			must(t, tenant.Close())
		}
		// A leak of one instance in four would take 320 MiB, and over 5 GiB of addresses.
		if v, r := processMemory(t); v-virtual > 3<<10 || r-resident > 256 {
			t.Errorf("the process grew by %d MiB, and %d MiB of addresses", r-resident, v-virtual)
		}
		runtime.Eventually(t, "the goroutines of closed tenants to end", func() bool { return goruntime.NumGoroutine() <= goroutines })
	})
}
