package handlers

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// BoundTable is a call of a table function, bound once to be evaluated batch by batch. It is safe for concurrent
// use, and holds instances as a [Bound] does.
type BoundTable struct {
	binding
	call *call
	// parents is the slot of the rows' numbers, after which the results come.
	parents int
}

// BindTable is like [Bind], for one call of a table function. Its arguments may be nested scalar calls.
func BindTable(ctx context.Context, plan Plan, schema *arrow.Schema) (*BoundTable, error) {
	t := &BoundTable{}
	err := t.bind(ctx, "BindTable", abi.Table, plan, schema, func(c *call) (err error) {
		f := c.planner.input
		if _, err = f.arguments(c); err == nil {
			err = c.bind()
		}
		f.limit()
		f.then(func(s chunk.Stream) chunk.Stream {
			return c.Stage(s.Edit(func(rows *chunk.Chunk) error {
				rows.Columns = append(rows.Columns, arrays.FromValues(arrow.PrimitiveTypes.Uint32, series(uint32(rows.FirstRow), rows.Rows)))
				return nil
			}))
		})
		t.call, t.parents = c, f.add(arrow.Field{Type: arrow.PrimitiveTypes.Uint32})
		c.Kept = []int{t.parents}
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Field gives the name and type of the result: a list of the function's rows.
func (t *BoundTable) Field() arrow.Field { return t.call.listField() }

// Eval evaluates the call for each row of a batch, on the calling goroutine. The result has a list of structs for
// each row, which holds the rows that the function gave for it. The caller releases the result.
func (t *BoundTable) Eval(ctx context.Context, batch arrow.RecordBatch) (arrow.Array, error) {
	lists := newLists(t.call, int(batch.NumRows()))
	defer lists.release()
	err := t.whileOpen(func() error {
		rows, err := t.planner.input.wrap(batch, 0)
		if err != nil {
			return err
		}
		return t.planner.input.over(chunk.Of(rows))(ctx, func(out *chunk.Chunk) error {
			for _, parent := range arrays.Values[uint32](out.Columns[t.parents])[:out.Rows] {
				lists.counts[parent]++
			}
			lists.add(out, t.parents+1)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return lists.finish()
}

// Close waits for the evaluations under way, and gives the instances back.
func (t *BoundTable) Close() error { return t.close() }

func (c *call) listField() arrow.Field {
	return arrow.Field{Name: c.Result.Name, Type: arrow.ListOfNonNullable(c.Result.Type)}
}

// lists gathers the rows that a call emits into lists, which follow one another.
type lists struct {
	call   *call
	counts []int
	pieces []arrow.ArrayData
}

func newLists(c *call, count int) *lists { return &lists{call: c, counts: make([]int, count)} }

// add takes a chunk that has the call's fields from a slot on.
func (l *lists) add(rows *chunk.Chunk, first int) {
	defer rows.Release()
	l.pieces = append(l.pieces, array.NewData(l.call.Result.Type, rows.Rows, []*memory.Buffer{nil}, rows.Columns[first:], 0, 0))
}

func (l *lists) finish() (_ arrow.Array, err error) {
	defer arrays.Recover(&err)
	list := arrays.Parts{Mem: l.call.planner.Allocator}
	defer list.Release()
	list.Skip()
	offsets, end := arrays.As[int32](list.Add(4*(len(l.counts)+1))), 0
	offsets[0] = 0
	for i, count := range l.counts {
		if end += count; end > math.MaxInt32 {
			return nil, l.call.Named(arrays.ErrOverflow)
		}
		offsets[i+1] = int32(end)
	}
	rows, err := arrays.Concat(list.Mem, l.call.Result.Type, l.pieces)
	if err != nil {
		return nil, l.call.Named(err)
	}
	list.Children = append(list.Children, rows)
	data := list.Finish(l.call.listField().Type, len(l.counts))
	defer data.Release()
	return array.MakeFromData(data), nil
}

func (l *lists) release() { arrays.Release(l.pieces...) }
