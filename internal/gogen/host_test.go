package gogen_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/build"
	"github.com/wasmudf/wasmudf/runtime"
)

// memoryLimit is less than what the memory tests send through the guest.
const memoryLimit = 64 << 20

var loadGuest = sync.OnceValues(func() (*runtime.Module, error) {
	ctx := context.Background()
	wasm, err := build.Guest(ctx, "testdata/guest")
	if err != nil {
		return nil, err
	}
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		return nil, err
	}
	tenant, err := rt.Tenant("test", runtime.Limits{Memory: memoryLimit})
	if err != nil {
		return nil, err
	}
	return tenant.Load(ctx, wasm)
})

// planOf calls a function of the test guest. An argument is a handlers.Arg, or a column's name.
func planOf(t *testing.T, name string, args ...any) handlers.Plan {
	t.Helper()
	module, err := loadGuest()
	if err != nil {
		t.Fatal(err)
	}
	call := handlers.Call{}
	if call.Func, err = module.Func(name); err != nil {
		t.Fatal(err)
	}
	for _, arg := range args {
		if column, ok := arg.(string); ok {
			arg = handlers.Column(column)
		}
		call.Args = append(call.Args, arg.(handlers.Arg))
	}
	return handlers.Plan{Calls: []handlers.Call{call}, Keep: []string{}}
}

// by groups a plan's input, in which each key's rows are together.
func by(plan handlers.Plan, keys ...string) handlers.Plan {
	plan.GroupBy, plan.KeyOrder, plan.Keep = keys, handlers.Contiguous, nil
	return plan
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func fromJSON(t *testing.T, rows string, fields ...arrow.Field) arrow.RecordBatch {
	t.Helper()
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

// keyed makes int64 columns k and v from pairs such as "1:10 1:null".
func keyed(t *testing.T, pairs string) arrow.RecordBatch {
	t.Helper()
	var rows []string
	for pair := range strings.FieldsSeq(pairs) {
		k, v, _ := strings.Cut(pair, ":")
		rows = append(rows, fmt.Sprintf(`{"k":%s,"v":%s}`, k, v))
	}
	return fromJSON(t, "["+strings.Join(rows, ",")+"]", field("k", arrow.PrimitiveTypes.Int64), field("v", arrow.PrimitiveTypes.Int64))
}

func repeat(t *testing.T, batch arrow.RecordBatch, times int) array.RecordReader {
	t.Helper()
	reader, err := array.NewRecordReader(batch.Schema(), slices.Repeat([]arrow.RecordBatch{batch}, times))
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

// each runs a plan, and calls visit with each batch of its output until that returns false.
func each(t *testing.T, plan handlers.Plan, in array.RecordReader, visit func(arrow.RecordBatch) bool) error {
	t.Helper()
	out, err := handlers.Run(t.Context(), plan, in)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = out.Close() }()
	for out.Next() && visit(out.RecordBatch()) {
	}
	return out.Err()
}

// run gives a plan's output in the form of text, or else its error's text.
func run(t *testing.T, plan handlers.Plan, in array.RecordReader) string {
	t.Helper()
	var rows []string
	if err := each(t, plan, in, func(batch arrow.RecordBatch) bool {
		rows = append(rows, text(t, batch.Columns()...))
		return true
	}); err != nil {
		return err.Error()
	}
	return strings.Join(rows, " ")
}

// text writes values as JSON, with colons between columns and spaces between rows.
func text(t *testing.T, columns ...arrow.Array) string {
	t.Helper()
	rows := make([]string, columns[0].Len())
	for i := range rows {
		var values []string
		for _, column := range columns {
			value, err := json.Marshal(column.GetOneForMarshal(i))
			if err != nil {
				t.Fatal(err)
			}
			// In an array with no bytes at all, arrow-go prints an empty binary as null. A true null
			// in this non-nullable field would fail the run.
			values = append(values, strings.ReplaceAll(string(value), `"data":null`, `"data":""`))
		}
		rows[i] = strings.Join(values, ":")
	}
	return strings.Join(rows, " ")
}

// check runs a plan at several batch sizes.
func check(t *testing.T, plan handlers.Plan, in arrow.RecordBatch, want string) {
	t.Helper()
	for _, plan.BatchRows = range []int{1, 3, 0} {
		if got := run(t, plan, repeat(t, in, 1)); got != want {
			t.Errorf("%s in batches of %d:\n got %s\nwant %s", plan.Calls[0].Func.Name(), plan.BatchRows, got, want)
		}
	}
}
