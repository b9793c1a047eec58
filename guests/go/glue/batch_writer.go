//go:build wasip1

package glue

import (
	"errors"

	"github.com/wasmudf/wasmudf/guests/go/internal/arrays"
	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// fewRows is the size below which copying a batch costs less than an emit of its own.
const fewRows = 32

// BatchWriter writes a result that is a udf.Batch. It keeps nothing of a batch once Put has
// returned, so the function may reuse the slices that it made the batch from.
type BatchWriter struct {
	call    *Call
	schema  udf.Schema
	checked *repr.Table[udf.Field] // the last one that matched

	waiting *arrays.Data          // a struct of the rows that were copied
	direct  repr.Batch[udf.Field] // the rows to emit from where they are, if it has a table
	root    arrayNode
}

// Bind makes schema that of c's result.
func (w *BatchWriter) Bind(c *Call, schema udf.Schema) {
	rows := udf.Field{Format: "+s", Children: schema}
	w.call, w.schema, w.waiting = c, schema, emptyArray(rows)
	c.resultSchema = new(schemaNode)
	c.resultSchema.write(rows)
	c.SetResult(0, w.finish)
}

// Put adds a batch, and reports whether the host wants more. parent is the input row of a table
// function, and otherwise -1.
func (w *BatchWriter) Put(batch udf.Batch, parent int) bool {
	b, c := *insideBatch(&batch), w.call
	if b.Table != nil && b.Table != w.checked {
		if !sameFields(b.Table.Fields, w.schema, true) {
			c.Fail(errors.New("it gave a batch of " + batch.Schema().String() + ", but its result's schema is " + w.schema.String()))
			return false
		}
		w.checked = b.Table
	}
	n := batch.Len()
	if n == 0 {
		return !c.stopped
	}
	if n >= fewRows || b.Table.Delivered && n == b.Table.Len {
		c.Flush()
		w.direct = b
		w.count(n, parent)
		return c.Flush()
	}
	for i, part := range b.Table.Columns {
		w.waiting.Children[i].Append(part.Data, part.From+b.From, part.From+b.To)
	}
	w.waiting.Count(n)
	w.count(n, parent)
	if c.rows >= c.maxRows || w.waiting.Size() >= c.maxBytes {
		return c.Flush()
	}
	return !c.stopped
}

func (w *BatchWriter) count(n, parent int) {
	w.call.AddBatch(n)
	for i := 0; i < n && parent >= 0; i++ {
		w.call.AddParent(parent)
	}
}

// PutNull writes a null row, which the caller counts.
func (w *BatchWriter) PutNull() {
	w.waiting.AppendZero()
	w.waiting.SetNull(w.waiting.Len - 1)
}

// sameFields leaves nullability to the host, which judges the values. Only the names of a struct's
// fields matter, as those of list items and map entries differ from one producer to the next.
func sameFields(got, want []udf.Field, named bool) bool {
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		g, w := &got[i], &want[i]
		if g.Format != w.Format || named && g.Name != w.Name {
			return false
		}
		if g.Format == "+m" {
			g, w = &g.Children[0], &w.Children[0]
		}
		if len(g.Children)+len(w.Children) > 0 && !sameFields(g.Children, w.Children, got[i].Format == "+s") {
			return false
		}
	}
	return true
}

func (w *BatchWriter) finish() Array {
	w.root.describe(w.waiting)
	if b := w.direct; b.Table != nil {
		w.root.array.offset, w.root.array.length = int64(b.From), int64(b.To-b.From)
		for i, part := range b.Table.Columns {
			column := &w.root.children[i]
			column.describe(part.Data)
			column.array.offset, column.array.length = int64(part.From), int64(b.Table.Len)
		}
		w.direct.Table = nil // checked keeps it alive
	}
	w.waiting.Reset()
	return Array{&w.root.array}
}

// arrayNode is an ArrowArray that describes arrays of one type.
type arrayNode struct {
	array    cArray
	buffers  [3]Addr
	children []arrayNode
	links    []Addr
}

func (n *arrayNode) describe(d *arrays.Data) Addr {
	buffers := n.buffers[:0]
	a := &n.array
	a.offset, a.length, a.nullCount = 0, int64(d.Len), unknownCount
	if len(d.Valid) > 0 {
		buffers = append(buffers, addrOfSlice(d.Valid))
	} else if d.Kind != arrays.Null {
		buffers, a.nullCount = append(buffers, 0), 0
	}
	if d.Offsets != nil {
		buffers = append(buffers, addrOfSlice(d.Offsets))
	}
	if d.Kind == arrays.Bool || d.Kind == arrays.Fixed || d.Kind == arrays.Bytes {
		buffers = append(buffers, addrOfSlice(d.Values))
	}
	if n.children == nil {
		n.children, n.links = make([]arrayNode, len(d.Children)), make([]Addr, len(d.Children))
	}
	for i, child := range d.Children {
		n.links[i] = n.children[i].describe(child)
	}
	a.bufferCount, a.buffers = int64(len(buffers)), addrOf(&n.buffers)
	a.childCount, a.children = int64(len(n.links)), addrOfSlice(n.links)
	return addrOf(a)
}
