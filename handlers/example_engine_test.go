package handlers_test

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
)

func ExampleBind() {
	mod, done := exampleModule()
	defer done()
	ctx, rows := context.Background(), exampleRows()
	defer rows.Release()
	call := handlers.Call{Func: orExit(mod.Func("gcd")), Args: handlers.Columns("a", "b")}
	gcd := orExit(handlers.Bind(ctx, handlers.Plan{Calls: []handlers.Call{call}}, rows.Schema()))
	defer func() { _ = gcd.Close() }()

	for rows.Next() {
		result := orExit(gcd.Eval(ctx, rows.RecordBatch()))
		fmt.Println(gcd.Field().Name, result)
		result.Release()
	}
	// Output: gcd [6 7 10]
}

func ExampleRecyclingAllocator() {
	mod, done := exampleModule()
	defer done()
	ctx, batch := context.Background(), exampleBatch()
	defer batch.Release()
	gcd := orExit(handlers.Bind(ctx, handlers.Plan{
		Calls:     []handlers.Call{{Func: orExit(mod.Func("gcd")), Args: handlers.Columns("a", "b")}},
		Allocator: handlers.RecyclingAllocator(),
	}, batch.Schema()))
	defer func() { _ = gcd.Close() }()

	var kept []int64
	for range 2 {
		result := orExit(gcd.Eval(ctx, batch))
		kept = append(kept, result.(*array.Int64).Int64Values()...) // a copy, as the next call may reuse the buffer
		result.Release()
	}
	fmt.Println(kept)
	// Output: [6 7 10 6 7 10]
}

func ExampleBindTable() {
	mod, done := exampleModule()
	defer done()
	ctx := context.Background()
	schema := arrow.NewSchema([]arrow.Field{{Name: "line", Type: arrow.BinaryTypes.String}}, nil)
	call := handlers.Call{Func: orExit(mod.Func("split_words")), Args: handlers.Columns("line")}
	split := orExit(handlers.BindTable(ctx, handlers.Plan{Calls: []handlers.Call{call}}, schema))
	defer func() { _ = split.Close() }()

	lines := batchOf(schema, `[{"line": "to be"}, {"line": ""}]`)
	defer lines.Release()
	lists := orExit(split.Eval(ctx, lines))
	defer lists.Release()
	for row := range lists.Len() {
		fmt.Println(lists.ValueStr(row))
	}
	// Output:
	// [{"pos":0,"word":"to"},{"pos":1,"word":"be"}]
	// []
}

// The query engine numbers the groups, and keeps their partial results.
func ExampleBindAggregate() {
	mod, done := exampleModule()
	defer done()
	ctx, batch := context.Background(), exampleBatch() // a is 12, 7 and 30
	defer batch.Release()
	call := handlers.Call{Func: orExit(mod.Func("average")), Args: handlers.Columns("a")}
	average := orExit(handlers.BindAggregate(ctx, handlers.Plan{Calls: []handlers.Call{call}}, batch.Schema()))
	defer func() { _ = average.Close() }()

	first := orExit(average.Add(ctx, batch, []uint32{0, 1, 0}, 2))
	defer first.Release()
	second := orExit(average.Add(ctx, batch, []uint32{0, 1, 1}, 2))
	defer second.Release()
	fmt.Println(first.ValueStr(0), second.ValueStr(0))

	both := orExit(array.Concatenate([]arrow.Array{first, second}, memory.DefaultAllocator))
	defer both.Release()
	merged := orExit(average.Merge(ctx, both, []uint32{0, 1, 0, 1}, 2))
	defer merged.Release()
	results := orExit(average.Finish(ctx, merged))
	defer results.Release()
	fmt.Println(results.ValueStr(0))
	// Output:
	// {"n":2,"sum":42} {"n":1,"sum":12}
	// 18
}

// The query engine keeps only a handle for each group, so the aggregate need not be mergeable.
func ExampleBindAccumulator() {
	mod, done := exampleModule()
	defer done()
	ctx, batch := context.Background(), exampleBatch() // a is 12, 7 and 30
	defer batch.Release()
	call := handlers.Call{Func: orExit(mod.Func("median")), Args: handlers.Columns("a")}
	median := orExit(handlers.BindAccumulator(ctx, handlers.Plan{Calls: []handlers.Call{call}}, batch.Schema()))
	defer func() { _ = median.Close() }()

	var ada, bob, everyone handlers.Group
	orExit(0, median.Add(ctx, batch, []*handlers.Group{&ada, &bob, &ada}))
	orExit(0, median.Combine(ctx, []*handlers.Group{&ada, &bob}, []*handlers.Group{&everyone, &everyone}))

	groups := []*handlers.Group{&ada, &bob, &everyone}
	results := orExit(median.Finish(ctx, groups))
	defer results.Release()
	median.Drop(groups)
	fmt.Println(results, median.HasGroups())
	// Output: [21 7 12] false
}

// A callback that gets only groups finds the accumulator that can finish them.
func ExampleByAccumulator() {
	mod, done := exampleModule()
	defer done()
	ctx, batch := context.Background(), exampleBatch() // a is 12, 7 and 30
	defer batch.Release()
	var groups []*handlers.Group
	for _, name := range []string{"total", "median"} {
		call := handlers.Call{Func: orExit(mod.Func(name)), Args: handlers.Columns("a")}
		accumulator := orExit(handlers.BindAccumulator(ctx, handlers.Plan{Calls: []handlers.Call{call}}, batch.Schema()))
		defer func() { _ = accumulator.Close() }()
		group := new(handlers.Group)
		orExit(0, accumulator.Add(ctx, batch, []*handlers.Group{group, group, group}))
		groups = append(groups, group)
	}

	for accumulator, own := range handlers.ByAccumulator(groups) {
		results := orExit(accumulator.Finish(ctx, own))
		fmt.Println(accumulator.Field().Name, results)
		results.Release()
	}
	// Output:
	// total [49]
	// median [12]
}

// The first run gives a partial result for each user. A query engine would shuffle those rows to the second run,
// which here merges all users into one group.
func ExampleStep() {
	mod, done := exampleModule()
	defer done()
	ctx := context.Background()
	average := []handlers.Call{{Func: orExit(mod.Func("average")), Args: handlers.Columns("a")}}
	partial := handlers.Plan{Calls: average, GroupBy: []string{"user"}, Step: handlers.Partial}
	printRows(orExit(handlers.Run(ctx, partial, exampleRows())))

	partials := orExit(handlers.Run(ctx, partial, exampleRows()))
	defer partials.Release()
	printRows(orExit(handlers.Run(ctx, handlers.Plan{Calls: average, Step: handlers.Final}, partials)))
	// Output:
	// {"average":{"n":2,"sum":42},"user":"ada"}
	// {"average":{"n":1,"sum":7},"user":"bob"}
	// {"average":16.333333333333332}
}
