package python_test

import (
	"cmp"
	"encoding/json"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job/calls"
	"github.com/wasmudf/wasmudf/runtime"
)

var (
	int64s = arrow.PrimitiveTypes.Int64
	text   = arrow.BinaryTypes.String
)

type guest struct {
	testkit.Module
	t *testing.T
}

// load gives the guest in testdata/edges. It runs on one engine, as each takes seconds to compile the interpreter.
func load(t *testing.T, limits runtime.Limits) guest {
	t.Helper()
	testkit.Need(t, "python")
	return guest{testkit.Load(t, "wazero", "guests/python/testdata/edges", limits), t}
}

func (e guest) start(call string, plan handlers.Plan, input arrow.RecordBatch) (*handlers.Result, error) {
	e.t.Helper()
	parsed, err := calls.Parse(call, e.Func)
	testkit.Must(e.t, err)
	plan.Calls, plan.Workers = []handlers.Call{parsed}, 1
	return handlers.Run(e.t.Context(), plan, testkit.Slices(input))
}

func (e guest) run(call string, plan handlers.Plan, input arrow.RecordBatch) ([]string, error) {
	e.t.Helper()
	out, err := e.start(call, plan, input)
	if err != nil {
		return nil, err
	}
	rows, err := testkit.Rows(out)
	return rows, cmp.Or(err, out.Close())
}

// answers gives each row's last result: a text as it is, any other value as JSON, or else the row's error.
func (e guest) answers(call string, plan handlers.Plan, input arrow.RecordBatch) (answers []string) {
	e.t.Helper()
	out, err := e.start(call, plan, input)
	testkit.Must(e.t, err)
	defer out.Release()
	for out.Next() {
		batch := out.RecordBatch()
		for row := range int(batch.NumRows()) {
			column := batch.Column(int(batch.NumCols()) - 1)
			if plan.NullOnError && column.IsNull(row) {
				column = batch.Column(int(batch.NumCols()) - 2)
			}
			if column.DataType().ID() == arrow.STRING {
				answers = append(answers, column.ValueStr(row))
			} else {
				answers = append(answers, testkit.Value(column, row))
			}
		}
	}
	testkit.Must(e.t, out.Err())
	return answers
}

func column(t *testing.T, dt arrow.DataType, values string) arrow.Array {
	t.Helper()
	return testkit.Array(t, memory.DefaultAllocator, dt, values)
}

func texts(t *testing.T, values ...string) arrow.Array {
	t.Helper()
	encoded, err := json.Marshal(values)
	testkit.Must(t, err)
	return column(t, text, string(encoded))
}

func wantRows(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
		return
	}
	for i := range got {
		if got[i] != want[i] {
			t.Errorf("%s, row %d:\n got %s\nwant %s", what, i+1, got[i], want[i])
		}
	}
}

// unzip parts a list of inputs, each followed by its answer.
func unzip(pairs []string) (inputs, answers []string) {
	for i := 0; i < len(pairs); i += 2 {
		inputs, answers = append(inputs, pairs[i]), append(answers, pairs[i+1])
	}
	return inputs, answers
}
