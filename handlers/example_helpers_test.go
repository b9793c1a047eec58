package handlers_test

import (
	"log"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// inExample stands in for a test, so that the examples share the guests that the tests have compiled.
type inExample struct{ testing.TB }

func (inExample) Helper()           {}
func (inExample) Cleanup(func())    {}
func (inExample) Fatal(args ...any) { log.Fatal(args...) }

// exampleModule loads the Go conformance guest. Package runtime's example shows how a program loads one.
func exampleModule() (mod *runtime.Module, done func()) {
	mod = testkit.Load(inExample{}, "wazero", testkit.Conformance, runtime.Limits{}).Module
	return mod, func() { _ = mod.Close() }
}

// exampleFileReader gives a new tenant, and a guest that reads side files.
func exampleFileReader() (tenant *runtime.Tenant, wasm []byte) {
	return testkit.Tenant(inExample{}, "wazero", runtime.Limits{}), testkit.Wasm(inExample{}, edgeGuest)
}

func exampleBatch() arrow.RecordBatch {
	return batchOf(arrow.NewSchema([]arrow.Field{
		{Name: "user", Type: arrow.BinaryTypes.String},
		{Name: "a", Type: arrow.PrimitiveTypes.Int64},
		{Name: "b", Type: arrow.PrimitiveTypes.Int64},
	}, nil), `[
		{"user": "ada", "a": 12, "b": 18},
		{"user": "bob", "a": 7, "b": 0},
		{"user": "ada", "a": 30, "b": 20}]`)
}

func exampleRows() array.RecordReader {
	batch := exampleBatch()
	defer batch.Release()
	return orExit(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch}))
}

func batchOf(schema *arrow.Schema, rows string) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	return orExit(batch, err)
}

// printRows reads a result to its end, and then commits its state, if it has any.
func printRows(out *handlers.Result) {
	defer out.Release()
	for out.Next() {
		orExit(0, array.RecordToJSON(out.RecordBatch(), os.Stdout))
	}
	orExit(0, out.Err())
	orExit(0, out.Commit())
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
