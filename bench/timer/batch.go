//go:build unix && cgo

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wasmudf/wasmudf/handlers"
)

// eval times one call of the embedding API on the input's first batch.
func (j job) eval(ctx context.Context, plan handlers.Plan) (sample, error) {
	batch, err := readBatch(j.Input)
	if err != nil {
		return sample{}, err
	}
	plan.Allocator = handlers.RecyclingAllocator()
	bound, err := handlers.Bind(ctx, plan, batch.Schema())
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = bound.Close() }()
	var result arrow.Array
	s, err := bestCall(j.Calls, func() (err error) {
		if result != nil {
			result.Release()
		}
		result, err = bound.Eval(ctx, batch)
		return err
	})
	if err != nil {
		return s, err
	}
	defer result.Release()
	return s, writeColumn(j.Output, result)
}

func readBatch(path string) (arrow.RecordBatch, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := ipc.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	batch, err := r.Read()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return batch, nil
}

func writeColumn(path string, column arrow.Array) error {
	schema := arrow.NewSchema([]arrow.Field{{Name: "result", Type: column.DataType(), Nullable: true}}, nil)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	if err := w.Write(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o600)
}
