package calls_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/calls"
	"github.com/wasmudf/wasmudf/runtime"
)

func ExampleParse() {
	ctx := context.Background()
	rt := orExit(runtime.New(runtime.Config{}))
	defer func() { _ = rt.Close() }()
	mod := orExit(orExit(rt.Tenant("acme", runtime.Limits{})).Load(ctx, orExit(os.ReadFile("../../api/abi1.wasm"))))

	call := orExit(calls.Parse("gcd(n, b => 4) as g", mod.Func))

	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	rows := array.NewJSONReader(strings.NewReader(`{"n": 6} {"n": 12}`), schema, array.WithChunk(100))
	out := orExit(handlers.Run(ctx, handlers.Plan{Calls: []handlers.Call{call}}, rows))
	defer func() { _ = out.Close() }()
	for out.Next() {
		fmt.Println(out.Schema().Field(1).Name, out.RecordBatch().Column(1)) // after the input's column
	}
	// Output: g [2 4]
}

func ExampleParseOrder() {
	for _, text := range []string{"time", "time:asc", "time:desc"} {
		order := calls.ParseOrder(text)
		fmt.Println(order.Column, order.Descending)
	}
	// Output:
	// time false
	// time false
	// time true
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
