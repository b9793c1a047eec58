//go:build wasip1

package glue

import "unsafe"

// blocks reads a stream's blocks.
type blocks struct {
	// reuse lets each block overwrite the one before. It is set if no user code can point into them.
	reuse  bool
	buffer []byte
}

// next returns the stream's next block, or nil at the end.
func (b *blocks) next(stream Stream, group int64) unsafe.Pointer {
	size := int(hostNext(stream, group))
	if size == 0 {
		return nil
	}
	// After aligning, a byte is left over: an empty buffer at the block's end still points inside.
	size += alignment
	if !b.reuse {
		b.buffer = make([]byte, size)
	} else if len(b.buffer) < size {
		b.buffer = make([]byte, size+size/8)
	}
	block := &b.buffer[-addrOf(&b.buffer[0])%alignment]
	hostRead(stream, addrOf(block))
	return unsafe.Pointer(block)
}

// Batches is a cursor over ungrouped input.
type Batches struct {
	// Rows is the current batch, and First the number of its first row.
	Rows  Array
	First int64

	source blocks
}

// Next moves to the next batch. With reuse, that overwrites the current one.
func (b *Batches) Next(reuse bool) bool {
	b.source.reuse = reuse
	batch := (*cBatch)(b.source.next(Input, 0))
	if batch == nil {
		return false
	}
	b.Rows, b.First = Array{follow[cArray](batch, batch.rows)}, batch.firstRow
	return true
}
