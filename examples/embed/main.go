// Command embed runs a module's vwap function over two trades: embed MODULE.wasm
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/runtime"
)

func main() {
	ctx := context.Background()
	rt := must(runtime.New(runtime.Config{}))
	defer func() { _ = rt.Close() }()
	acme := must(rt.Tenant("acme", runtime.Limits{Memory: 64 << 20}))
	mod := must(acme.Load(ctx, must(os.ReadFile(os.Args[1]))))

	trades := array.NewJSONReader(strings.NewReader(`{"symbol": "ACME", "price": 10, "volume": 300}
		{"symbol": "ACME", "price": 12, "volume": 100}`), arrow.NewSchema([]arrow.Field{
		{Name: "symbol", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: arrow.PrimitiveTypes.Float64},
		{Name: "volume", Type: arrow.PrimitiveTypes.Int64},
	}, nil))

	out := must(handlers.Run(ctx, handlers.Plan{
		Calls:   []handlers.Call{{Func: must(mod.Func("vwap")), Args: handlers.Columns("price", "volume")}},
		GroupBy: []string{"symbol"},
	}, trades))
	for out.Next() {
		fmt.Print(string(must(out.RecordBatch().MarshalJSON())))
	}
	must(0, out.Close())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
