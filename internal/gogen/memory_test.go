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
	for _, plan := range []handlers.Plan{
		planOf(t, "mallocs_row", "v"),
		planOf(t, "mallocs_pointer", "v"),
		by(planOf(t, "mallocs_group", "v"), "k"),
		by(planOf(t, "mallocs_columns", "v"), "k"),
		by(planOf(t, "mallocs_values", "v"), "k"),
		by(planOf(t, "mallocs_state"), "k"),
	} {
		name := plan.Calls[0].Func.Name()
		var counts []int64
		if err := each(t, plan, repeat(t, sequence(rows), 1), func(batch arrow.RecordBatch) bool {
			counts = append(counts, batch.Column(int(batch.NumCols())-1).(*array.Int64).Int64Values()...)
			return true
		}); err != nil || len(counts) != rows {
			t.Fatalf("%s gave %d rows and the error %v", name, len(counts), err)
		}
		// The output's buffer grows a few times.
		if first, last := counts[0], counts[rows-1]; first <= 0 || last < first || last-first > 50 {
			t.Errorf("%s went from %d to %d allocations over %d rows", name, first, last, rows)
		}
	}
}

func TestGroupLargerThanMemory(t *testing.T) {
	const rows, batches = 50_000, 1000
	plan := planOf(t, "count", "v")
	plan.Keep = nil
	if got, want := run(t, plan, repeat(t, sequence(rows), batches)), fmt.Sprint(rows*batches); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShortStringDoesNotPinItsBatch(t *testing.T) {
	const batches = 2 * memoryLimit >> 20
	in := fromJSON(t, fmt.Sprintf(`[{"s":"ab"},{"s":%q}]`, strings.Repeat("x", 1<<20)), field("s", arrow.BinaryTypes.String))
	plan := planOf(t, "keep_short", "s")
	plan.Keep = nil
	if got, want := run(t, plan, repeat(t, in, batches)), `"`+strings.Repeat("ab", batches)+`"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOutputLargerThanMemory(t *testing.T) {
	const want = 2 * memoryLimit >> 16
	var rows int64
	err := each(t, by(planOf(t, "flood", handlers.Constant(want)), "k"), repeat(t, sequence(1), 1), func(batch arrow.RecordBatch) bool {
		rows += batch.NumRows()
		return true
	})
	if err != nil || rows != want {
		t.Errorf("got %d rows and the error %v, want %d", rows, err, want)
	}
}
