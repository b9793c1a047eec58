package gogen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// checkMergeable groups by k in both ways, so that rows are added by group and by number.
func (g guest) checkMergeable(j job, in arrow.RecordBatch, want string) {
	g.Helper()
	j = j.by("k")
	g.check(j, in, want)
	j.KeyOrder = handlers.AnyOrder
	g.check(j, in, want)
}

// checkMerges makes a partial of each row, and merges those by k. Whole groups this small need no merge.
func (g guest) checkMerges(j job, in arrow.RecordBatch, want string) {
	g.Helper()
	j.GroupBy, j.Step = []string{"k"}, handlers.Partial
	var partials []arrow.RecordBatch
	for i := range in.NumRows() {
		testkit.Must(g, g.each(j, testkit.Slices(in.NewSlice(i, i+1)), func(batch arrow.RecordBatch) bool {
			batch.Retain()
			partials = append(partials, batch)
			return true
		}))
	}
	j.Step = handlers.Final
	for _, j.BatchRows = range batchSizes {
		merged, err := array.NewRecordReader(partials[0].Schema(), partials)
		testkit.Must(g, err)
		if got := g.run(j, merged); got != want {
			g.Errorf("merged in batches of %d:\n got %s\nwant %s", j.BatchRows, got, want)
		}
	}
}

func TestMergeableAggregates(t *testing.T) {
	in := keyed(t, sample)
	eachEngine(t, func(g guest) {
		sum := g.call("strict_sum", "v", handlers.Constant(-1))
		g.checkMergeable(sum, in, "1,6 2,0 3,8")
		g.checkMergeable(g.call("row_count"), in, "1,4 2,1 3,2")
		g.checkMergeable(g.call("null_count", "v"), in, "1,1 2,1 3,0")
		g.checkMerges(sum, in, "1,6 2,0 3,8")
		g.checkMerges(g.call("null_count", "v"), in, "1,1 2,1 3,0")
		g.check(sum.by("k").over(-2, -1), in, "0 1 1 2 0 0 4")

		sum.GroupBy = []string{"k"}
		g.check(sum, keyed(g, "3,null 1,1 2,5 1,2 4,null 3,4 2,null 1,3"), "1,6 2,5 3,4 4,0")
	})
}

func TestMergeableErrorsBelongToTheirGroup(t *testing.T) {
	eachEngine(t, func(g guest) {
		sum := g.call("strict_sum", "v", handlers.Constant(5))
		// Nothing is added after an error, or the 13 would panic.
		g.checkMergeable(sum.lenient(), keyed(g, "1,1 2,1 2,-1 2,-2 2,13 3,2 3,3 4,4"), `1,1,null 2,null,"add-1" 3,null,"result" 4,4,null`)
		g.checkMergeable(g.call("null_count", "v").lenient(), keyed(g, "1,-1 2,null"), `1,null,"negative" 2,1,null`)
		g.checkMerges(sum.lenient(), keyed(g, "1,60 1,60 1,-1 2,1 2,-1 2,-2 2,1 3,101 4,2 4,3"), `1,null,"merge" 2,null,"add-1" 3,101,null 4,null,"result"`)
		g.checkMergeable(sum, keyed(g, "1,1 2,-1 3,1"), "strict_sum: key k=2: add-1")
	})
}

func TestPartialsKeepEveryKindOfField(t *testing.T) {
	in := fromJSON(t, []string{
		`{"k":1,"s":"a","v":1}`, `{"k":1,"s":null,"v":2}`, `{"k":1,"s":"b","v":3}`, `{"k":1,"s":"a","v":4}`, `{"k":2,"s":"c","v":null}`,
	}, field("k", arrow.PrimitiveTypes.Int64), field("s", arrow.BinaryTypes.String), field("v", arrow.PrimitiveTypes.Int64))
	eachEngine(t, func(g guest) {
		collect := g.call("collect", "s", "v")
		g.checkMergeable(collect, in, `1,"aba/a-ba/map[a:2 b:1]/4ns" 2,"zero"`)
		g.checkMerges(collect, in, `1,"aba/a-ba/map[a:2 b:1]/4ns" 2,"zero"`)

		// Wide frames share partials, which Merge writes over.
		var want []string
		for i := range 100 {
			n := min(i+1, 70)
			want = append(want, fmt.Sprintf(`"%s/%[1]s/map[a:%d]/1ns"`, strings.Repeat("a", n), n))
		}
		g.check(collect.over(-69, 0), fromJSON(g, slices.Repeat([]string{`{"s":"a","v":1}`}, 100), in.Schema().Fields()...), want...)
	})
}

func TestSketchesGoAsTheirOwnBytes(t *testing.T) {
	eachEngine(t, func(g guest) {
		sketches := g.call("sketches", "v")
		g.checkMergeable(sketches, keyed(g, sample), `1,"123/2/13/0.0.0.1" 2,"///\u003cnil\u003e" 3,"44/44//0.0.0.4"`)
		g.checkMerges(sketches, keyed(g, "1,null 1,1 1,2 1,null 1,3"), `1,"123/2/13/0.0.0.1"`)
		g.checkMergeable(sketches.lenient(), keyed(g, "1,7 2,2"), `1,null,"can't marshal guest.digits: seven" 2,"2/2//0.0.0.2",null`)
	})
}

func TestMergeableFaultsEndTheRun(t *testing.T) {
	eachEngine(t, func(g guest) {
		for _, c := range []struct {
			job        job
			rows, want string
		}{
			{g.call("strict_sum", "v", handlers.Constant(-1)), "1,1 2,13", "panic: unlucky (at mergeable.go:22)"},
			{g.call("sketches", "v"), "1,1 2,8", "panic: eight (at mergeable.go:"},
			{g.call("sketches", "v"), "1,1 2,9", "can't unmarshal guest.digits: nine"},
		} {
			j := c.job.by("k").lenient()
			for _, j.KeyOrder = range []handlers.KeyOrder{handlers.Contiguous, handlers.AnyOrder} {
				if got := g.run(j, testkit.Slices(keyed(g, c.rows))); !strings.Contains(got, c.want) {
					g.Errorf("got %s, want %s", got, c.want)
				}
			}
		}
	})
}
