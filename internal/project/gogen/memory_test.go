package gogen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
)

// sequence has n rows in groups of one. v is negative in the first and the last.
func sequence(n int) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{field("k", arrow.PrimitiveTypes.Int64), field("v", arrow.PrimitiveTypes.Int64)}, nil)
	b := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for i := range n {
		b.Field(0).(*array.Int64Builder).Append(int64(i))
		b.Field(1).(*array.Int64Builder).Append(int64(min(i, n-1-i) - 1))
	}
	return b.NewRecordBatch()
}

func TestNoAllocationPerRowOrGroup(t *testing.T) {
	const rows = 8000 // one batch, and so one instance's counts
	in := sequence(rows)
	eachEngine(t, func(g guest) {
		// The output's buffer grows a few times.
		check := func(j job, most int64) {
			name := j.Calls[0].Func.Name()
			var counts []int64
			j.Workers = 1
			if err := g.each(j, repeat(in, 1), func(batch arrow.RecordBatch) bool {
				counts = append(counts, batch.Column(int(batch.NumCols())-1).(*array.Int64).Int64Values()...)
				return true
			}); err != nil || len(counts) != rows {
				g.Fatalf("%s gave %d rows and the error %v", name, len(counts), err)
			}
			if first, last := counts[0], counts[rows-1]; first <= 0 || last < first || last-first > most {
				g.Errorf("%s went from %d to %d allocations over %d rows", name, first, last, rows)
			}
		}
		for _, j := range []job{
			g.call("mallocs_row", "v"),
			g.call("mallocs_pointer", "v"),
			g.call("mallocs_group", "v").by("k"),
			g.call("mallocs_columns", "v").by("k"),
			g.call("mallocs_values", "v").by("k"),
			g.call("mallocs_state").by("k"),
			g.call("mallocs_map"),
			g.call("mallocs_grouped_map").by("k"),
			g.call("mallocs_cogroup").with(in).by("k"),
			g.call("mallocs_table", "v"),
			g.call("mallocs_batch").by("k"),
		} {
			check(j, 50)
		}
		for _, atResult := range []bool{false, true} {
			j := g.call("mallocs_merged", "v", handlers.Constant(atResult)).by("k")
			check(j, 50)
			j.KeyOrder = handlers.AnyOrder
			check(j, 50)
		}
		check(g.call("mallocs_whole").by("k"), rows/30) // small groups share an allocation
	})
}

func TestGroupLargerThanMemory(t *testing.T) {
	const rows, batches = 50_000, 1000
	eachEngine(t, func(g guest) {
		if got, want := g.run(g.call("count", "v"), repeat(sequence(rows), batches)), fmt.Sprint(rows*batches); got != want {
			g.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestShortStringDoesNotPinItsBatch(t *testing.T) {
	const batches = 2 * memoryLimit >> 20
	in := fromJSON(t, []string{`{"s":"ab"}`, fmt.Sprintf(`{"s":%q}`, strings.Repeat("x", 1<<20))}, field("s", arrow.BinaryTypes.String))
	eachEngine(t, func(g guest) {
		if got, want := g.run(g.call("keep_short", "s"), repeat(in, batches)), `"`+strings.Repeat("ab", batches)+`"`; got != want {
			g.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestOutputLargerThanMemory(t *testing.T) {
	const want = 2 * memoryLimit >> 16
	eachEngine(t, func(g guest) {
		var rows int64
		err := g.each(g.call("flood", handlers.Constant(want)).by("k"), repeat(sequence(1), 1), func(batch arrow.RecordBatch) bool {
			rows += batch.NumRows()
			return true
		})
		if err != nil || rows != want {
			g.Errorf("got %d rows and the error %v, want %d", rows, err, want)
		}
	})
}
