package handlers_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/state"
	"github.com/wasmudf/wasmudf/runtime"
)

func ExampleRun() {
	mod, done := exampleModule()
	defer done()
	printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls:   []handlers.Call{{Func: orExit(mod.Func("mean")), Args: handlers.Columns("a"), As: "mean_a"}},
		GroupBy: []string{"user"},
	}, exampleRows())))
	// Output:
	// {"mean_a":21,"user":"ada"}
	// {"mean_a":7,"user":"bob"}
}

// This is gcd(gcd(a, b), b => 4).
func ExampleNested() {
	mod, done := exampleModule()
	defer done()
	gcd := orExit(mod.Func("gcd"))
	inner := handlers.Call{Func: gcd, Args: handlers.Columns("a", "b")}
	printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls: []handlers.Call{{Func: gcd, Args: []handlers.Arg{handlers.Nested(inner), handlers.Constant(4).For("b")}}},
		Keep:  []string{"user"},
	}, exampleRows())))
	// Output:
	// {"gcd":2,"user":"ada"}
	// {"gcd":1,"user":"bob"}
	// {"gcd":2,"user":"ada"}
}

func ExampleFrame() {
	mod, done := exampleModule()
	defer done()
	printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls:   []handlers.Call{{Func: orExit(mod.Func("total")), Args: handlers.Columns("a")}},
		GroupBy: []string{"user"},
		OrderBy: []handlers.Order{{Column: "a", Descending: true}},
		Frame:   &handlers.Frame{From: handlers.UnboundedPreceding, To: 0},
		Keep:    []string{"user", "a"},
	}, exampleRows())))
	// Output:
	// {"a":30,"total":30,"user":"ada"}
	// {"a":12,"total":42,"user":"ada"}
	// {"a":7,"total":7,"user":"bob"}
}

// Each row's window has the rows whose a is at most 5 less than its own.
func ExampleRange() {
	mod, done := exampleModule()
	defer done()
	printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls:   []handlers.Call{{Func: orExit(mod.Func("total")), Args: handlers.Columns("a")}},
		OrderBy: []handlers.Order{{Column: "a"}},
		Frame:   &handlers.Frame{Range: &handlers.Range{From: -5, To: 0}},
		Keep:    []string{"a"},
	}, exampleRows())))
	// Output:
	// {"a":7,"total":7}
	// {"a":12,"total":19}
	// {"a":30,"total":30}
}

// The guest's function read gives the text of a file, which it opens with os.ReadFile.
func ExampleRun_sideFiles() {
	tenant, wasm := exampleFileReader()
	defer func() { _ = tenant.Close() }()
	dir := orExit(os.MkdirTemp("", "notes"))
	defer func() { _ = os.RemoveAll(dir) }()
	orExit(0, os.WriteFile(filepath.Join(dir, "2024.txt"), []byte("closed on Mondays"), 0o600))

	ctx := context.Background()
	files := orExit(runtime.Mount(map[string]string{"note.txt": filepath.Join(dir, "2024.txt")})) // or any fs.FS
	mod := orExit(tenant.Load(ctx, wasm, runtime.WithFiles(files)))

	schema := arrow.NewSchema([]arrow.Field{{Name: "name", Type: arrow.BinaryTypes.String}}, nil)
	printRows(orExit(handlers.Run(ctx, handlers.Plan{
		Calls: []handlers.Call{{Func: orExit(mod.Func("read")), Args: handlers.Columns("name")}},
	}, array.NewJSONReader(strings.NewReader(`{"name": "note.txt"}`), schema))))
	// Output: {"name":"note.txt","read":"closed on Mondays"}
}

// A cogrouped map gets the rows of each key from two inputs.
func ExampleRun_cogroup() {
	mod, done := exampleModule()
	defer done()
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "v", Type: arrow.PrimitiveTypes.Float64}}, nil)
	booked := array.NewJSONReader(strings.NewReader(`{"id": 1, "v": 10} {"id": 2, "v": 5}`), schema)
	paid := array.NewJSONReader(strings.NewReader(`{"id": 1, "v": 4} {"id": 1, "v": 6}`), schema)
	printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls:   []handlers.Call{{Func: orExit(mod.Func("reconcile"))}},
		GroupBy: []string{"id"},
		Right:   paid,
	}, booked)))
	// Output:
	// {"diff":0,"id":1,"left_rows":1,"right_rows":2}
	// {"diff":5,"id":2,"left_rows":1,"right_rows":0}
}

// Two micro-batches share their state. For state that outlasts the process, use pebble.Open.
func ExampleResult_Commit() {
	mod, done := exampleModule()
	defer done()
	store := state.Memory()
	defer func() { _ = store.Close() }()

	for id := range int64(2) {
		printRows(orExit(handlers.Run(context.Background(), handlers.Plan{
			Calls:   []handlers.Call{{Func: orExit(mod.Func("running_count"))}},
			GroupBy: []string{"user"},
			State:   handlers.State{Store: store, BatchID: &id},
		}, exampleRows())))
	}
	// Output:
	// {"count":2,"user":"ada"}
	// {"count":1,"user":"bob"}
	// {"count":4,"user":"ada"}
	// {"count":2,"user":"bob"}
}

// A module that is replaced is retired, so that the runs in flight finish on it.
func ExampleRun_retiredModule() {
	old, done := exampleModule()
	defer done()
	plan := handlers.Plan{Calls: []handlers.Call{{Func: orExit(old.Func("total")), Args: handlers.Columns("a")}}}
	inFlight := orExit(handlers.Run(context.Background(), plan, exampleRows()))

	closed := old.Retire()
	_, err := handlers.Run(context.Background(), plan, exampleRows())
	fmt.Println(errors.Is(err, runtime.ErrUsage))
	printRows(inFlight)
	<-closed
	// Output:
	// true
	// {"total":49}
}

func ExampleResult_Err() {
	mod, done := exampleModule()
	defer done()
	out := orExit(handlers.Run(context.Background(), handlers.Plan{
		Calls: []handlers.Call{{Func: orExit(mod.Func("safe_div")), Args: handlers.Columns("a", "b")}},
	}, exampleRows()))
	defer out.Release()
	for out.Next() {
	}
	if failure, ok := errors.AsType[*runtime.Error](out.Err()); ok {
		fmt.Println(failure.Func, failure.Row, failure.Message)
	}
	// Output: safe_div 2 division by zero
}
