package handlers

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/runtime"
)

// readFlow retains the reader until the run has ended.
func (p *planner) readFlow(name string, reader array.RecordReader) *flow {
	reader.Retain()
	p.readers = append(p.readers, reader)
	f := p.newFlow(name, reader.Schema())
	f.reader = reader
	return f
}

// stream applies the stages to the reader, which runs on a goroutine of its own: never inside a
// guest's host call, and never holding up results that are ready.
func (f *flow) stream() chunk.Stream {
	stream := f.over(func(ctx context.Context, yield chunk.Yield) error {
		pipe := chunk.Stream(f.read).Start(ctx)
		// The reader may be blocked, so only Result.Close waits for it.
		defer f.planner.reading.Go(pipe.Close)
		return pipe.Forward(ctx, yield)
	})
	return func(ctx context.Context, yield chunk.Yield) error { return f.locate(stream(ctx, yield)) }
}

// locate counts an error's row within its file, if the reader joins several.
func (f *flow) locate(err error) error {
	files, ok := f.reader.(interface {
		Locate(row int64) (string, int64)
	})
	if bad, _ := errors.AsType[*runtime.Error](err); !ok || bad == nil || bad.Row == 0 || bad.File != "" {
		return err
	}
	return fault.Amend(err, func(e *runtime.Error) { e.File, e.Row = files.Locate(e.Row) })
}

func (f *flow) read(ctx context.Context, yield chunk.Yield) error {
	f.askForDictionaries()
	for row := int64(0); ctx.Err() == nil && f.reader.Next(); {
		c, err := f.wrap(f.reader.RecordBatch(), row)
		if err != nil {
			return err
		}
		row += int64(c.Rows)
		f.planner.rowsIn.Add(int64(c.Rows))
		if err := yield(c); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f.reader.Err()
}

// wrap makes a chunk of the used columns of a batch.
func (f *flow) wrap(batch arrow.RecordBatch, firstRow int64) (*chunk.Chunk, error) {
	if int(batch.NumCols()) != len(f.used) {
		return nil, &runtime.Error{Code: runtime.ErrInput, Row: firstRow + 1,
			Message: fmt.Sprintf("a batch of the %s has %d columns, but its schema has %d", f.name, batch.NumCols(), len(f.used))}
	}
	c := &chunk.Chunk{Columns: make([]arrow.ArrayData, len(f.used)), Rows: int(batch.NumRows()), FirstRow: firstRow}
	for i, used := range f.used {
		if !used {
			continue
		}
		data, want := batch.Column(i).Data(), f.fields[i]
		if data.Len() < c.Rows || !sameType(data.DataType(), want.Type) && !f.isCoded(i, data) {
			c.Release()
			return nil, &runtime.Error{Code: runtime.ErrInput, Column: want.Name, Row: firstRow + 1,
				Message: fmt.Sprintf("a batch of the %s has %d values of %s, where its schema needs %d of %s",
					f.name, data.Len(), data.DataType(), c.Rows, want.Type)}
		}
		// Columns are taken by position, whatever their names, but one that has moved would give a wrong result.
		if name := batch.ColumnName(i); name != want.Name && batch.Schema().HasField(want.Name) {
			c.Release()
			return nil, &runtime.Error{Code: runtime.ErrInput, Column: want.Name, Row: firstRow + 1,
				Message: fmt.Sprintf("a batch of the %s has its columns in another order than its schema, with %q in this place", f.name, name)}
		}
		data.Retain()
		c.Columns[i] = data
	}
	return c, nil
}

// sameType also compares fingerprints, because for a dictionary of timestamps arrow.TypeEqual looks
// at a cache of their zone.
func sameType(a, b arrow.DataType) bool {
	return a == b || arrow.TypeEqual(a, b) || a.Fingerprint() != "" && a.Fingerprint() == b.Fingerprint()
}
