// Package transfer moves Arrow data across the guest boundary, in the layouts of docs/reference/abi.md.
package transfer

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Block is something that a guest reads with next and read.
type Block interface {
	// lay returns where the block ends. The writer is a copy, as a pointer would take it to the heap.
	lay(w writer) int
}

// Size is the bytes that a block takes.
func Size(b Block) int {
	w := writer{at: b.lay(writer{})}
	return w.align(wire.Alignment)
}

// Write lays a block out at an aligned address, where memory has Size(b) bytes for it.
func Write(b Block, memory []byte, at uint32) { b.lay(writer{memory: memory, at: int(at)}) }

// writer lays out a block. Without memory it only measures, so the two cannot disagree.
type writer struct {
	memory []byte
	at     int
}

func (w *writer) align(to int) int {
	w.at = (w.at + to - 1) &^ (to - 1)
	return w.at
}

// record reserves a zeroed struct.
func (w *writer) record(size int) int {
	at := w.align(8)
	w.at += size
	if w.memory != nil {
		clear(w.memory[at:w.at])
	}
	return at
}

// buffer reserves a padded buffer. The caller fills all of out, which is nil while measuring.
func (w *writer) buffer(size int) (at int, out []byte) {
	at = w.align(wire.Alignment)
	w.at += max(size, 1)
	w.align(wire.Alignment)
	if w.memory == nil {
		return at, nil
	}
	clear(w.memory[at+size : w.at])
	return at, w.memory[at : at+size]
}

// sized reserves one of our own structs, which start with their size.
func (w *writer) sized(size int) int {
	at := w.record(size)
	w.put32(at, size)
	return at
}

func (w *writer) put32(at, v int) {
	if w.memory != nil {
		binary.LittleEndian.PutUint32(w.memory[at:], uint32(v))
	}
}

func (w *writer) put64(at int, v int64) {
	if w.memory != nil {
		binary.LittleEndian.PutUint64(w.memory[at:], uint64(v))
	}
}

// text writes s and a zero byte.
func (w *writer) text(s string) int {
	at := w.record(len(s) + 1)
	if w.memory != nil {
		copy(w.memory[at:], s)
	}
	return at
}

// putBytes fills in a Bytes, which stays null if s is empty.
func (w *writer) putBytes(at int, s string) {
	if s != "" {
		w.put32(at, w.text(s))
		w.put32(at+4, len(s))
	}
}

// putSchema fills in a pointer to an ArrowSchema, which stays null if t is nil.
func (w *writer) putSchema(at int, t *arrow.StructType) {
	if t != nil {
		w.put32(at, w.schema(arrow.Field{Type: t}))
	}
}

func (w *writer) schema(f arrow.Field) int {
	at := w.record(wire.SchemaSize)
	w.put32(at+wire.SchemaFormat, w.text(types.Format(f.Type)))
	w.put32(at+wire.SchemaName, w.text(f.Name))
	if f.HasMetadata() {
		w.put32(at+wire.SchemaMetadata, w.text(packMetadata(f.Metadata)))
	}
	var flags int64
	if f.Nullable {
		flags |= wire.SchemaFlagNullable
	}
	if m, ok := f.Type.(*arrow.MapType); ok && m.KeysSorted {
		flags |= wire.SchemaFlagKeysSorted
	}
	w.put64(at+wire.SchemaFlags, flags)
	children := types.Children(f.Type)
	list := w.record(4 * len(children))
	w.put64(at+wire.SchemaChildCount, int64(len(children)))
	w.put32(at+wire.SchemaChildren, list)
	for i, child := range children {
		w.put32(list+4*i, w.schema(child))
	}
	return at
}

func packMetadata(md arrow.Metadata) string {
	out := binary.LittleEndian.AppendUint32(nil, uint32(md.Len()))
	for i, key := range md.Keys() {
		for _, text := range []string{key, md.Values()[i]} {
			out = append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
		}
	}
	return string(out)
}

// Request is a BindRequest.
type Request struct {
	Function              int
	FailFast              bool
	BatchRows, BatchBytes int
	MemoryLimit           int64
	// Input, Right, Initial and Key are nil where the function has none.
	Input, Right, Initial, Key *arrow.StructType
	// Constants have one row each, and have been through Scrub.
	Constants                 []arrow.ArrayData
	TimeMode                  wire.TimeMode
	ProcessingTime, Watermark int64
	// LocalZone is the content of a TZif file, and SessionZone a name. Either may be empty.
	LocalZone, SessionZone string
}

func (r *Request) lay(w writer) int {
	at := w.sized(wire.RequestSize)
	w.put32(at+wire.RequestFunction, r.Function)
	if r.FailFast {
		w.put32(at+wire.RequestFlags, wire.RequestFlagFailFast)
	}
	w.put32(at+wire.RequestBatchRows, r.BatchRows)
	w.put32(at+wire.RequestBatchBytes, r.BatchBytes)
	w.put32(at+wire.RequestTimeMode, int(r.TimeMode))
	w.put64(at+wire.RequestMemoryLimit, r.MemoryLimit)
	w.putSchema(at+wire.RequestInput, r.Input)
	w.putSchema(at+wire.RequestRight, r.Right)
	w.putSchema(at+wire.RequestInitial, r.Initial)
	w.putSchema(at+wire.RequestKey, r.Key)
	if len(r.Constants) > 0 {
		w.put32(at+wire.RequestConstants, w.columns(r.Constants, 1))
	}
	w.put64(at+wire.RequestProcessingTime, r.ProcessingTime)
	w.put64(at+wire.RequestWatermark, r.Watermark)
	w.putBytes(at+wire.RequestLocalZone, r.LocalZone)
	w.putBytes(at+wire.RequestSessionZone, r.SessionZone)
	return w.at
}

// Batch is a Batch of the ABI. Its arrays have been through Scrub.
type Batch struct {
	Columns      []arrow.ArrayData
	Rows         int
	FirstRow     int64
	FirstGroup   uint64
	Starts, Ends []uint32
	Open         bool
	Keys         []arrow.ArrayData
}

func (b *Batch) lay(w writer) int {
	at := w.sized(wire.BatchSize)
	w.put32(at+wire.BatchRows, w.columns(b.Columns, b.Rows))
	if len(b.Ends) == 0 {
		w.put64(at+wire.BatchFirstRow, b.FirstRow)
		return w.at
	}
	if b.Open {
		w.put32(at+wire.BatchFlags, wire.BatchFlagUnfinished)
	}
	w.put32(at+wire.BatchGroupCount, len(b.Ends))
	w.put64(at+wire.BatchFirstGroup, int64(b.FirstGroup))
	w.put32(at+wire.BatchGroupStarts, w.words(b.Starts))
	w.put32(at+wire.BatchGroupEnds, w.words(b.Ends))
	if len(b.Keys) > 0 {
		w.put32(at+wire.BatchKeys, w.columns(b.Keys, len(b.Ends)))
	}
	return w.at
}
