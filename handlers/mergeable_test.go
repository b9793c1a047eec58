package handlers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// integers are int64 columns, by their names.
type integers map[string][]int64

func (in integers) batch() arrow.RecordBatch {
	var fields []arrow.Field
	var columns []arrow.Array
	for name, values := range in {
		fields = append(fields, arrow.Field{Name: name, Type: i64})
		columns = append(columns, array.MakeFromData(arrays.FromValues(i64, values)))
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

func (in integers) reader(batchRows int64) array.RecordReader {
	whole := in.batch()
	var batches []arrow.RecordBatch
	for from := int64(0); from < whole.NumRows(); from += batchRows {
		batches = append(batches, whole.NewSlice(from, min(from+batchRows, whole.NumRows())))
	}
	reader, _ := array.NewRecordReader(whole.Schema(), batches)
	return reader
}

func generate(n int, value func(i int) int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// oneEngine is for tests of the host that need many rows.
func oneEngine(t *testing.T, limits runtime.Limits) rig {
	return rig{t, testkit.Load(t, testkit.Engines()[0], testkit.Conformance, limits), testkit.DirtyAllocator(t)}
}

func (r rig) rows(calls string, plan handlers.Plan, input array.RecordReader) []string {
	r.Helper()
	rows, err := r.run(calls, plan, input)
	testkit.Must(r, err)
	return rows[1:]
}

// The sums pass 2^53, so they round, and their bits show the order in which the values were added.
func TestMergedFloatsHaveTheSameBitsInAnySetting(t *testing.T) {
	r, random := oneEngine(t, runtime.Limits{}), rand.New(rand.NewPCG(1, 2))
	const rows = 1<<20 + 70_000
	v := generate(rows, func(int) int64 { return random.Int64N(1 << 53) })
	k := generate(rows, func(i int) int64 { return random.Int64N(int64(3 + 4000*(i/200_000%2))) })
	for _, c := range []struct {
		calls string
		plan  handlers.Plan
		keys  []int64
	}{
		{"average(v); average(k) as key", by("k"), k},
		{"dot(v, 1); average(v)", by("k"), k},
		{"dot(v, 1); average(v)", handlers.Plan{GroupBy: []string{"k"}, KeyOrder: handlers.Sorted}, slices.Sorted(slices.Values(k))},
	} {
		sums, counts := make([]float64, 4003), make([]float64, 4003)
		for i, key := range c.keys {
			sums[key], counts[key] = sums[key]+float64(v[i]), counts[key]+1
		}
		in := integers{"k": c.keys, "v": v}
		want := r.rows(c.calls, c.plan, in.reader(rows))
		for key, row := range want {
			plain := sums[key]
			if strings.HasPrefix(c.calls, "average") {
				plain /= counts[key]
			}
			if got, _ := strconv.ParseFloat(strings.Split(row, ",")[1], 64); math.Abs(got/plain-1) > 1e-9 || len(want) != len(sums) {
				t.Fatalf("%s: row %d of %d is %s, want about %v", c.calls, key, len(want), row, plain)
			}
		}
		for _, other := range []handlers.Plan{{Workers: 1, BatchRows: 1000, GroupMemory: 2 << 20}, {Workers: 3, BatchRows: 30_001, GroupMemory: 300 << 10}} {
			other.GroupBy, other.KeyOrder = c.plan.GroupBy, c.plan.KeyOrder
			if got := r.rows(c.calls, other, in.reader(7001)); !slices.Equal(got, want) {
				t.Errorf("%s gives other bits with %+v", c.calls, other)
			}
		}
	}
}

func TestPartialsAreFoldedInPlaceOfSpilling(t *testing.T) {
	r := oneEngine(t, runtime.Limits{Spill: 1})
	const rows, keys = 1_500_000, 1000
	in := integers{"k": generate(rows, func(i int) int64 { return int64(i % keys) })}
	plan := handlers.Plan{GroupBy: []string{"k"}, GroupMemory: 600 << 10}
	for key, row := range r.rows("checked_sum(k)", plan, in.reader(8192)) {
		if want := fmt.Sprint(key, ",", key*rows/keys); row != want {
			t.Fatalf("got %s, want %s", row, want)
		}
	}
	if _, err := r.run("total(k)", plan, in.reader(8192)); err == nil {
		t.Error("the rows themselves fit the budget")
	}
}

func TestLargeRowsAndPartialsFitASmallHost(t *testing.T) {
	r := oneEngine(t, runtime.Limits{Spill: 1, HostMemory: 128 << 20})
	const rows, width = 1500, 100
	text := testkit.Array(t, r.mem, str, "["+strings.Repeat(`"`+strings.Repeat("x", width)+`",`, rows-1)+"null]")
	window := handlers.Plan{Frame: &handlers.Frame{From: handlers.UnboundedPreceding}, Keep: none}
	out, err := handlers.Run(t.Context(), r.plan("joined(text, '')", window), testkit.Slices(testkit.Batch(t, "text", text)))
	testkit.Must(t, err)
	longest := 0
	for out.Next() {
		texts := out.RecordBatch().Column(0).(*array.String)
		longest = texts.ValueLen(texts.Len() - 1)
	}
	if err := out.Close(); err != nil || longest != (rows-1)*width {
		t.Errorf("the last frame gave %d bytes and %v", longest, err)
	}

	// Up to 80 MiB of these 200 MB are in flight, and past half the limit anything may spill.
	r = oneEngine(t, runtime.Limits{Spill: 1, HostMemory: 256 << 20})
	wide := "most_common('" + strings.Repeat("x", 1000) + "')"
	in := integers{"k": generate(200_000, func(i int) int64 { return int64(i % 3) })}
	if got := r.rows(wide, handlers.Plan{GroupBy: []string{"k"}, GroupMemory: 1 << 20}, in.reader(8192)); len(got) != 3 {
		t.Errorf("got %d groups", len(got))
	}
}

func TestMergeGetsTheLaterRows(t *testing.T) {
	r := oneEngine(t, runtime.Limits{})
	const rows = 30_000
	in := integers{"k": generate(rows, func(i int) int64 { return int64(i % 2) }), "n": generate(rows, func(i int) int64 { return int64(i) })}
	var parts [2][]string
	for i := range rows {
		parts[i%2] = append(parts[i%2], strconv.Itoa(i))
	}
	for _, order := range [][]handlers.Order{nil, {{Column: "n", Descending: true}}} {
		want := []string{`0,"` + strings.Join(parts[0], " ") + `"`, `1,"` + strings.Join(parts[1], " ") + `"`}
		if got := r.rows("joined(n, ' ')", handlers.Plan{GroupBy: []string{"k"}, OrderBy: order, Workers: 3}, in.reader(999)); !slices.Equal(got, want) {
			t.Errorf("in the order %v, got %.100s", order, got)
		}
		slices.Reverse(parts[0])
		slices.Reverse(parts[1])
	}
}

func TestMergeableErrorsWaitForTheirGroup(t *testing.T) {
	// Key 2 overflows while its first rows are added, and key 1 only when its first and last partials are merged.
	const rows = 200_000
	in := integers{"k": generate(rows, func(i int) int64 { return int64(i % 4) }), "n": make([]int64, rows)}
	for _, row := range []int{1, 2, 6, rows - 3} {
		in["n"][row] = math.MaxInt64
	}
	eachEngine(t, func(r rig) {
		for _, order := range [][]handlers.Order{nil, {{Column: "k"}}} {
			plan := handlers.Plan{GroupBy: []string{"k"}, OrderBy: order}
			r.fails("checked_sum(n)", plan, in.reader(5000), runtime.ErrFunction, "...k=1...overflow")
			plan.NullOnError = true
			r.want("checked_sum(n) as s", plan, in.reader(5000), `k,s,s_error | 0,0,null | 1,null,"overflow" | 2,null,"overflow" | 3,0,null`)
		}
	})
}

func TestLongFramesOfAMergeableAggregate(t *testing.T) {
	r, random := oneEngine(t, runtime.Limits{}), rand.New(rand.NewPCG(3, 4))
	sizes := []int{9000, 3, 700, 40, 12_000}
	in := integers{}
	for key, size := range sizes {
		for range size {
			a, b := random.Int64N(int64(size)+1), random.Int64N(int64(size)+1)
			in["k"], in["n"] = append(in["k"], int64(key)), append(in["n"], random.Int64N(1<<40))
			in["begin"], in["end"] = append(in["begin"], min(a, b)), append(in["end"], max(a, b))
		}
	}
	before := []int64{0}
	for i, n := range in["n"] {
		before = append(before, before[i]+n)
	}
	const first, last = handlers.UnboundedPreceding, handlers.UnboundedFollowing
	for i, frame := range []handlers.Frame{
		{From: first}, {To: last}, {From: first, To: last}, {From: -5000, To: 17}, {From: 600, To: 1300}, {From: -33, To: -1}, {Begin: "begin", End: "end"},
	} {
		plan := handlers.Plan{GroupBy: []string{"k"}, Frame: &frame, Keep: none, GroupMemory: int64(i%2) * 100_000, BatchRows: i % 3 * 500}
		got, start := r.rows("checked_sum(n)", plan, in.reader(1000)), int64(0)
		for _, size := range sizes {
			within := func(row, offset int64) int64 { return min(max(row+min(max(offset, -1e9), 1e9), 0), int64(size)) }
			for row := range int64(size) {
				from, to := within(row, frame.From), within(row+1, frame.To)
				if frame.Begin != "" {
					from, to = in["begin"][start+row], in["end"][start+row]
				}
				if want := fmt.Sprint(before[start+to] - before[start+from]); got[start+row] != want {
					t.Fatalf("%+v: row %d is %s, want %s", frame, start+row, got[start+row], want)
				}
			}
			start += int64(size)
		}
	}
}

func TestARunningTotalGivesGuestsLinearWork(t *testing.T) {
	r := oneEngine(t, runtime.Limits{})
	const rows = 100_000
	plan := r.plan("checked_sum(n)", handlers.Plan{Frame: &handlers.Frame{From: handlers.UnboundedPreceding}})
	out, err := handlers.Run(t.Context(), plan, integers{"n": generate(rows, func(int) int64 { return 1 })}.reader(8192))
	testkit.Must(t, err)
	got, _ := testkit.Rows(out)
	testkit.Must(t, out.Close())
	// A batch has at most 8,192 rows, and the frames have 5 billion.
	if batches := out.Stats().Batches; got[rows-1] != "1,100000" || batches > 1000 {
		t.Errorf("got %s, in %d batches", got[rows-1], batches)
	}
}

func TestAggregatingInTwoSteps(t *testing.T) {
	in := integers{"k": {2, 1, 2, 1, 3, 3}, "site": {0, 0, 1, 1, 0, 0}, "n": {1, 2, 3, 4, math.MaxInt64, 1}}
	const calls = "checked_sum(n) as s; joined(site, '+') as j"
	eachEngine(t, func(r rig) {
		for _, order := range [][]handlers.Order{nil, {{Column: "site"}}} {
			partial := r.plan(calls, handlers.Plan{GroupBy: []string{"site", "k"}, Step: handlers.Partial, NullOnError: true})
			partials, err := handlers.Run(r.Context(), partial, in.reader(2))
			testkit.Must(r, err)
			r.want(calls, handlers.Plan{GroupBy: []string{"k"}, OrderBy: order, Step: handlers.Final, NullOnError: true}, partials,
				`k,s,s_error,j,j_error | 1,6,null,"0+1",null | 2,4,null,"0+1",null | 3,null,"overflow","0+0",null`)
			testkit.Must(r, partials.Close())
		}
		partials, err := handlers.Run(r.Context(), r.plan("average(k)", handlers.Plan{GroupBy: []string{"site"}, Step: handlers.Partial}), in.reader(2))
		testkit.Must(r, err)
		r.want("average(k)", handlers.Plan{Step: handlers.Final}, partials, "average | 2")
		testkit.Must(r, partials.Close())

		r.fails(calls, handlers.Plan{GroupBy: []string{"k"}, Step: handlers.Partial}, in.reader(2), runtime.ErrFunction, "...k=3...overflow")
		r.fails("total(n)", handlers.Plan{Step: handlers.Partial}, in.reader(2), runtime.ErrUsage, "...cannot be run with a partial or final step")
		r.fails("average(n)", handlers.Plan{Step: handlers.Final}, in.reader(2), runtime.ErrUsage, `...has no column "average"...`)
	})
}

func TestRangesThatDoNotSuitTheirColumn(t *testing.T) {
	r := oneEngine(t, runtime.Limits{})
	for want, bounds := range map[string]handlers.Range{
		"the range starts after its end":                            {From: 2, To: 1.5},
		`...column "n": it holds int64, so an offset is a plain...`: {From: -arrow.Second.Multiplier()},
		"...an offset must be nil, a finite number or a time...":    {To: math.Inf(1)},
	} {
		plan := handlers.Plan{OrderBy: []handlers.Order{{Column: "n"}}, Frame: &handlers.Frame{Range: &bounds}}
		r.fails("total(n)", plan, integers{"n": {1}}.reader(1), runtime.ErrUsage, want)
	}
	r.fails("total(n)", handlers.Plan{Frame: &handlers.Frame{Range: &handlers.Range{}}}, integers{"n": {1}}.reader(1),
		runtime.ErrUsage, "a range needs exactly one column to order by")
}
