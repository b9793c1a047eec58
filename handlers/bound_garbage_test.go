package handlers_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// vectorRows is what a vectorised engine passes at a time, and enough for buffers to be recycled.
const vectorRows = 2048

// gcdOfEquals binds gcd(a, b) with an allocator of its own. What it returns prepares calls of gcd(n, n).
func (r rig) gcdOfEquals(plan handlers.Plan) (prepare func(n int64) func() *array.Int64) {
	batch := func(n int64) arrow.RecordBatch {
		column := array.MakeFromData(arrays.FromValues(i64, slices.Repeat([]int64{n}, vectorRows)))
		return testkit.Batch(r, "a,b", column, column)
	}
	r.mem = plan.Allocator
	bound := r.bind("gcd(a, b)", plan, batch(0).Schema())
	return func(n int64) func() *array.Int64 {
		in := batch(n)
		return func() *array.Int64 {
			out, err := bound.Eval(r.Context(), in)
			testkit.Must(r.T, err)
			return out.(*array.Int64)
		}
	}
}

func TestBoundAllocations(t *testing.T) {
	eachEngine(t, func(r rig) {
		call := r.gcdOfEquals(handlers.Plan{Allocator: handlers.RecyclingAllocator()})(6)
		// It takes 13. The rest is for the race detector, under which a sync.Pool drops some of what it gets.
		if got := testing.AllocsPerRun(200, func() { call().Release() }); got > 16 {
			r.Errorf("a call makes %v allocations", got)
		}
	})
}

func TestBoundResultsOutliveLaterCalls(t *testing.T) {
	eachEngine(t, func(r rig) {
		want := func(what string, values []int64, n int64) {
			if len(values) == 0 || slices.ContainsFunc(values, func(v int64) bool { return v != n }) {
				r.Errorf("%s no longer holds only %d", what, n)
			}
		}
		recycling, plain := r.gcdOfEquals(handlers.Plan{Allocator: handlers.RecyclingAllocator()}), r.gcdOfEquals(handlers.Plan{})
		forgotten := recycling(1)().Values()
		whole := recycling(2)()
		part := array.NewSlice(whole, 1, vectorRows).(*array.Int64)
		defer part.Release()
		whole.Release()
		// Go's heap, which is the default, leaves even a released result's values alone.
		released := plain(3)()
		kept := released.Values()
		released.Release()
		for n := range int64(8) {
			recycling(10 + n)().Release()
			plain(10 + n)().Release()
		}
		want("a result that was never released", forgotten, 1)
		want("a slice of a released result", part.Values(), 2)
		want("a released result on the heap", kept, 3)
	})
}
