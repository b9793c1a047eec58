package handlers

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// evaluation is a flow's stages and a last one, joined once for any number of batches. One goroutine uses it
// at a time, and it holds no data between batches.
type evaluation struct {
	flow   *flow
	gives  arrow.DataType
	stream chunk.Stream
	// rows are what the stream's source yields, and take adds what comes out to pieces.
	rows   *chunk.Chunk
	take   chunk.Yield
	pieces []arrow.ArrayData
}

// newEvaluation returns one that gives the values in a slot of the last stage's chunks.
func newEvaluation(f *flow, gives arrow.DataType, slot int, last func(chunk.Stream) chunk.Stream) *evaluation {
	e := &evaluation{flow: f, gives: gives}
	e.stream = last(f.over(func(_ context.Context, yield chunk.Yield) error { return yield(e.rows) }))
	e.take = func(c *chunk.Chunk) error {
		e.pieces = append(e.pieces, arrays.Slice(c.Columns[slot], 0, c.Rows))
		c.Release()
		return nil
	}
	return e
}

// of borrows a batch, and returns an array for the caller to release.
func (e *evaluation) of(ctx context.Context, batch arrow.RecordBatch) (_ arrow.Array, err error) {
	if e.rows, err = e.flow.wrap(batch, 0); err != nil {
		return nil, err
	}
	defer e.forget()
	if err := e.stream(ctx, e.take); err != nil {
		return nil, err
	}
	if len(e.pieces) == 1 {
		return array.MakeFromData(e.pieces[0]), nil
	}
	joined, err := arrays.Concat(e.flow.planner.Allocator, e.gives, e.pieces)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return array.MakeFromData(joined), nil
}

func (e *evaluation) forget() {
	arrays.Release(e.pieces...)
	clear(e.pieces)
	e.rows, e.pieces = nil, e.pieces[:0]
}
