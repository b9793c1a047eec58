// Package handlers evaluates sandboxed functions over Arrow data.
//
// A [Plan] names the calls, with functions that package runtime has loaded. [Run] evaluates any plan over
// a stream of record batches, and returns a stream. It finds the groups itself, and spills them if need be.
//
// A query engine that has its own operators binds one call, and evaluates it batch by batch:
//
//   - [Bind] is for a scalar function, and [BindTable] for a table function.
//   - [BindAggregate] is for a mergeable aggregate, if the engine keeps the partial results.
//   - [BindAccumulator] is for any aggregate or grouped map, if the engine keeps only a handle for each group.
//
// All of these trust their input to be valid Arrow data. Package handlers/untrusted checks data from outside.
// If a function fails on an invalid value, such as text that is not UTF-8, the error is a runtime.ErrInput.
package handlers

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// Run checks the plan against the input's schema and binds its functions. It reads no row until
// the result is read. The caller must close the result.
//
// Run retains the plan's readers, and reads them on goroutines of its own, a few batches ahead and never
// from inside a guest's call. It trusts their batches to be valid Arrow data, and retains them while they
// are in use. Errors are a *runtime.Error, a reader's own, or the context's.
//
// A result that is another run's input is best passed as it is, unwrapped: the two then wait for
// their instances together.
func Run(ctx context.Context, plan Plan, input array.RecordReader) (*Result, error) {
	if input == nil {
		return nil, usage("the plan has no input")
	}
	p, calls, err := newPlanner(ctx, plan, false)
	if err != nil {
		return nil, err
	}
	r := &Result{planner: p}
	r.references.Store(1)
	p.input = p.readFlow(mainInput, input)
	if r.output, err = known[p.evalType(calls[0])](p, calls); err != nil {
		_ = r.Close()
		return nil, err
	}
	r.schema = p.schema(r.output, calls[0])
	p.env.Offer()
	return r, nil
}

// Result is the output of a run. It is an array.RecordReader, for one goroutine at a time.
type Result struct {
	planner *planner
	output  output
	schema  *arrow.Schema

	references atomic.Int64
	closing    sync.Once
	pipe       *chunk.Pipe
	current    arrow.RecordBatch
	// ended is set once Next has returned false or the result is closed.
	ended bool
	err   error
}

var _ array.RecordReader = (*Result)(nil)

// Schema is that of every batch. It has the input's metadata, in which what pandas, Spark and GeoParquet
// say of the columns is rewritten for those that are carried.
func (r *Result) Schema() *arrow.Schema { return r.schema }

// InputColumns gives the indices of the input's columns that the run reads. An engine can leave the
// others out of the input for a later run of the same plan.
func (r *Result) InputColumns() []int { return r.planner.input.usedColumns() }

// RightColumns is like [Result.InputColumns], for Plan.Right.
func (r *Result) RightColumns() []int { return r.planner.right.usedColumns() }

// InitialStateColumns is like [Result.InputColumns], for Plan.InitialState.
func (r *Result) InitialStateColumns() []int { return r.planner.initial.usedColumns() }

// Next waits for the next batch, which is never empty. After false, check Err.
func (r *Result) Next() bool {
	r.dropCurrent()
	if r.ended {
		return false
	}
	p := r.planner
	if r.pipe == nil {
		if r.err = p.env.Start(p.feeders()); r.err != nil {
			r.stop()
			return false
		}
		pipe := r.output.stream.Start(p.env.Context)
		r.pipe = &pipe
	}
	for {
		c, err := r.pipe.Get(p.env.Context, nil)
		if c == nil {
			if r.err = err; p.right == nil && p.initial == nil { // or else the row may be another input's
				r.err = p.input.locate(err)
			}
			r.stop()
			return false
		}
		if c.Rows > 0 {
			r.current = record(r.schema, c, r.output.slots)
			p.rowsOut.Add(int64(c.Rows))
		}
		c.Release()
		if r.current != nil {
			return true
		}
	}
}

// record makes a batch that shares some of a chunk's columns.
func record(schema *arrow.Schema, c *chunk.Chunk, slots []int) arrow.RecordBatch {
	columns := make([]arrow.Array, len(slots))
	for i, slot := range slots {
		columns[i] = array.MakeFromData(c.Columns[slot])
		defer columns[i].Release()
	}
	return array.NewRecordBatch(schema, columns, int64(c.Rows))
}

// RecordBatch is the current batch. It is valid until the next call of Next or Close, unless retained.
func (r *Result) RecordBatch() arrow.RecordBatch { return r.current }

// Record is the same as RecordBatch.
//
// Deprecated: it is here only because array.RecordReader has it.
func (r *Result) Record() arrow.RecordBatch { return r.current }

// Err is the error that ended the run, if any.
func (r *Result) Err() error { return r.err }

// readGrace is how long Close waits for a reader once the run's context is done.
const readGrace = 20 * time.Millisecond

// Close stops the guests and waits for them, and drops state that is not committed. It also waits
// for a read of an input that is under way, but only briefly if the run's context is done: cancel
// that first if a reader may block. It returns Err.
func (r *Result) Close() error {
	r.closing.Do(func() {
		r.dropCurrent()
		r.stop()
		r.planner.batch.close()
		p, done := r.planner, make(chan struct{})
		go func() {
			p.reading.Wait()
			for _, reader := range p.readers {
				reader.Release()
			}
			close(done)
		}()
		select {
		case <-done:
		case <-p.env.Context.Done():
			select {
			case <-done:
			case <-time.After(readGrace):
			}
		}
	})
	return r.err
}

// Retain adds a reference.
func (r *Result) Retain() { r.references.Add(1) }

// Release drops a reference, and closes the result if that was the last.
func (r *Result) Release() {
	if r.references.Add(-1) == 0 {
		_ = r.Close()
	}
}

func (r *Result) stop() {
	r.ended = true
	if r.pipe != nil {
		r.pipe.Close()
	}
	r.planner.close()
}

func (r *Result) dropCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}
