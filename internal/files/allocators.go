package files

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

const (
	// maxAllocation bounds a size that nothing but the input vouches for: what a buffer
	// decompresses to, or the length of a message on a pipe.
	maxAllocation = 4 << 30

	minRecycled      = 4 << 10
	maxRecycledBytes = 64 << 20
	maxRecycledCount = 64
)

// bounded is an allocator on Go's heap that panics on an absurd size. That can be recovered from,
// and running out of memory cannot.
type bounded struct {
	memory.GoAllocator
	limit int64
}

// newBounded makes an allocator for an input of that size, or 0 if the size is unknown.
func newBounded(inputSize int64) *bounded { return &bounded{limit: max(inputSize, maxAllocation)} }

func (a *bounded) check(size int) int {
	if size < 0 || int64(size) > a.limit {
		panic(fmt.Sprintf("it asks for a buffer of %d bytes", size))
	}
	return size
}

func (a *bounded) Allocate(size int) []byte { return a.GoAllocator.Allocate(a.check(size)) }

func (a *bounded) Reallocate(size int, b []byte) []byte {
	return a.GoAllocator.Reallocate(a.check(size), b)
}

// recycler is an allocator that uses released buffers again, so that streaming makes no garbage.
// Whoever keeps any part of a batch must retain it.
type recycler struct {
	heap *bounded

	mu    sync.Mutex
	free  [][]byte // oldest first
	bytes int
}

func newRecycler(inputSize int64) *recycler { return &recycler{heap: newBounded(inputSize)} }

func (r *recycler) Allocate(size int) []byte {
	if size < minRecycled || size > maxRecycledBytes/2 {
		return r.heap.Allocate(size)
	}
	if b := r.take(size); b != nil {
		clear(b)
		return b
	}
	// The slack lets the next batch be a little larger.
	return r.heap.Allocate(size + size/8)[:size]
}

func (r *recycler) take(size int) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, b := range slices.Backward(r.free) {
		if size <= cap(b) && cap(b) <= 2*size {
			r.free = slices.Delete(r.free, i, i+1)
			r.bytes -= cap(b)
			return b[:size]
		}
	}
	return nil
}

func (r *recycler) Reallocate(size int, b []byte) []byte {
	if 0 <= size && size <= len(b) {
		return b[:size]
	}
	grown := r.Allocate(size)
	copy(grown, b)
	r.Free(b)
	return grown
}

func (r *recycler) Free(b []byte) {
	if cap(b) < minRecycled || cap(b) > maxRecycledBytes {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free = append(r.free, b)
	r.bytes += cap(b)
	for r.bytes > maxRecycledBytes || len(r.free) > maxRecycledCount {
		r.bytes -= cap(r.free[0])
		r.free = slices.Delete(r.free, 0, 1)
	}
}
