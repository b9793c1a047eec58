package hostile

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// An accumulator with this many rows and groups has a further instance keep the partials.
func TestBadKeepingOfPartials(t *testing.T) {
	const rows, rounds = 1 << 13, 8
	batch := testkit.Batch(t, "v", testkit.Array(t, memory.DefaultAllocator, i64, "["+strings.Repeat("1,", rows-1)+"1]"))
	for want, run := range map[string]string{
		"must keep its partials":     `(call $take) (call $give (global.get $rows))`,
		"before the end of its rows": `(call $take)`,
		"returned 7":                 `(call $drain) (return (i32.const 7))`,
		"returned with some missing": `(call $drain)`,
	} {
		t.Run(want, func(t *testing.T) {
			tenant := testkit.Tenant(t, "wazero", runtime.Limits{})
			mod := load(t, tenant, guest{declares: mergeable, pages: "4", run: run}.assemble(t))
			plan := calling(handlers.Plan{Allocator: testkit.DirtyAllocator(t)}, funcOf(t, mod, "f"), "v")
			a, err := handlers.BindAccumulator(t.Context(), plan, batch.Schema())
			testkit.Must(t, err)
			defer func() { testkit.Must(t, a.Close()) }()
			before, groups := tenant.Usage(), make([]*handlers.Group, rows)
			for i := range groups {
				groups[i] = new(handlers.Group)
			}
			for round := 0; round < rounds && err == nil; round++ {
				err = a.Add(t.Context(), batch, groups)
			}
			_, err = a.Finish(t.Context(), groups)
			wantError(t, err, runtime.ErrContract, want)
			if now := tenant.Usage(); now.Instances != before.Instances || now.HostMemory != before.HostMemory {
				t.Errorf("the tenant's usage went from %+v to %+v", before, now)
			}
			wantEcho(t, mod)
		})
	}
}
