package handlers_test

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

func (r rig) bindAggregate(call string, schema *arrow.Schema) *handlers.BoundAggregate {
	r.Helper()
	a, err := handlers.BindAggregate(r.Context(), r.plan(call, handlers.Plan{BatchRows: 3}), schema)
	testkit.Must(r, err)
	r.Cleanup(func() { testkit.Must(r, a.Close()) })
	return a
}

// owned releases an array when the test ends.
func (r rig) owned(out arrow.Array, err error) arrow.Array {
	r.Helper()
	testkit.Must(r, err)
	r.Cleanup(out.Release)
	return out
}

func (r rig) wantValues(got arrow.Array, want string) {
	r.Helper()
	values := make([]string, got.Len())
	for i := range values {
		values[i] = testkit.Value(got, i)
	}
	if got := strings.Join(values, " "); got != want {
		r.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEmbeddersOwnAggregation(t *testing.T) {
	batch := integers{"n": {1, -2, 3, 4, 5, 6, 7}}.batch()
	eachEngine(t, func(r rig) {
		for call, want := range map[string]string{
			"joined(gcd(n, 0), '')": `"" "13456271345627"`,
			"dot(n, 2)":             "0 96",
		} {
			a, ctx := r.bindAggregate(call, batch.Schema()), r.Context()
			partials := r.owned(a.Add(ctx, batch, []uint32{0, 3, 0, 0, 0, 0, 3}, 5))
			empty := r.owned(a.Add(ctx, batch.NewSlice(0, 0), nil, 1))
			null := r.array(a.PartialType(), "[null]")
			all := r.owned(array.Concatenate([]arrow.Array{null, partials, empty, partials}, r.mem))
			var callers sync.WaitGroup
			for range 3 {
				callers.Go(func() {
					merged := r.owned(a.Merge(ctx, all, []uint32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 2))
					r.wantValues(r.owned(a.Finish(ctx, merged)), want)
				})
			}
			callers.Wait()
			r.wantValues(r.owned(a.Finish(ctx, null)), strings.Fields(want)[0])
			r.wantValues(r.owned(a.Add(ctx, batch.NewSlice(0, 0), nil, 0)), "")
		}
	})
}

func TestAnAggregateOutlivesItsErrors(t *testing.T) {
	batch := integers{"n": {1, math.MaxInt64, 1}}.batch()
	eachEngine(t, func(r rig) {
		a, ctx := r.bindAggregate("checked_sum(n)", batch.Schema()), r.Context()
		_, err := a.Add(ctx, batch, []uint32{0, 4, 4}, 5)
		wantError(r, err, runtime.ErrFunction, "...group=4...overflow")
		_, err = a.Add(ctx, batch, []uint32{0, 1, 2}, 2)
		wantError(r, err, runtime.ErrUsage, "...row 3 has the group number 2, but there are 2 groups")
		_, err = a.Add(ctx, batch, []uint32{0}, 2)
		wantError(r, err, runtime.ErrUsage, "...3 rows came with 1 numbers for 2 groups")
		_, err = a.Finish(ctx, batch.Column(0))
		wantError(r, err, runtime.ErrUsage, "...its partials are struct..., not int64")
		partials := r.owned(a.Add(ctx, batch, []uint32{0, 1, 0}, 2))
		_, err = a.Merge(ctx, partials, []uint32{0, 0}, 1)
		wantError(r, err, runtime.ErrFunction, "...group=0...overflow")
		r.wantValues(r.owned(a.Finish(ctx, partials)), "2 9223372036854775807")

		_, err = handlers.BindAggregate(ctx, r.plan("total(n)", handlers.Plan{}), batch.Schema())
		wantError(r, err, runtime.ErrUsage, "...BindAggregate takes mergeable_agg functions, but this is a grouped_agg_iter function; use Run")
	})
}
