package handlers_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

func (r rig) bind(text string, plan handlers.Plan, schema *arrow.Schema) *handlers.Bound {
	r.Helper()
	bound, err := handlers.Bind(r.Context(), r.plan(text, plan), schema)
	testkit.Must(r, err)
	r.Cleanup(func() { testkit.Must(r, bound.Close()) })
	return bound
}

// eval spells the result, or the error.
func eval(ctx context.Context, bound *handlers.Bound, batch arrow.RecordBatch) string {
	out, err := bound.Eval(ctx, batch)
	if err != nil {
		return err.Error()
	}
	defer out.Release()
	return out.String()
}

func TestBoundFromManyGoroutines(t *testing.T) {
	eachEngine(t, func(r rig) {
		batch := func(values string) arrow.RecordBatch {
			return testkit.Batch(r, "a", r.array(arrow.PrimitiveTypes.Int32, values))
		}
		bound := r.bind("gcd(safe_div(100, a), 30) as g", handlers.Plan{BatchRows: 2, Workers: 3}, batch(`[]`).Schema())
		if got := bound.Field(); got.Name != "g" || got.Type != i64 {
			r.Errorf("the field is %v", got)
		}
		cases := map[string]arrow.RecordBatch{
			"[10 (null) 5 1 30]": batch(`[5, null, 4, 100, 101]`), "[]": batch(`[]`), "[10]": batch(`[2]`),
			"safe_div: row 4: division by zero": batch(`[1, 1, 1, 0]`),
		}
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				for range 5 {
					for want, in := range cases {
						if got := eval(r.Context(), bound, in); got != want {
							r.Errorf("got %s, want %s", got, want)
						}
					}
				}
			})
		}
		all.Wait()
	})
}

func TestBoundRefusesSwappedColumns(t *testing.T) {
	r := oneEngine(t, runtime.Limits{})
	six, two := r.array(i64, `[6]`), r.array(i64, `[2]`)
	bound := r.bind("safe_div(a, b)", handlers.Plan{}, testkit.Batch(r, "a,b", six, two).Schema())
	if got := eval(r.Context(), bound, testkit.Batch(r, "x,y", six, two)); got != "[3]" {
		t.Errorf("under other names: %s", got)
	}
	if got := eval(r.Context(), bound, testkit.Batch(r, "b,a", two, six)); !strings.Contains(got, "in another order") {
		t.Errorf("swapped: %s", got)
	}
}

func TestBoundAfterFaults(t *testing.T) {
	eachEdge(t, func(r rig) {
		batch := func(n int) arrow.RecordBatch { return testkit.Batch(r, "n", r.array(i64, fmt.Sprint([]int{n}))) }
		bound := r.bind("double(n)", handlers.Plan{Workers: 1}, batch(0).Schema())
		for range 2 {
			_, err := bound.Eval(r.Context(), batch(13))
			wantError(r, err, runtime.ErrPanic, "double: row 1: panic: unlucky (at ...guest.go:...), in Double")
		}
		cancelled, cancel := context.WithCancel(r.Context())
		cancel()
		if _, err := bound.Eval(cancelled, batch(2)); !errors.Is(err, context.Canceled) {
			r.Errorf("with a cancelled context, got %v", err)
		}
		if got := eval(r.Context(), bound, batch(2)); got != "[4]" {
			r.Errorf("got %s", got)
		}
		_, err := bound.Eval(r.Context(), testkit.Batch(r, "n", r.array(f64, `[1]`)))
		wantError(r, err, runtime.ErrInput, `column "n", row 1: a batch of the input has ...`)
		testkit.Must(r, bound.Close())
		_, err = bound.Eval(r.Context(), batch(2))
		wantError(r, err, runtime.ErrUsage, "the bound call is closed")

		_, err = handlers.Bind(r.Context(), r.plan("positive(n)", handlers.Plan{}), batch(0).Schema())
		wantError(r, err, runtime.ErrUsage, "positive: Bind takes scalar functions, ...")
	})
}
