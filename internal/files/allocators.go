package files

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/arrays"
)

// maxAllocation bounds a size that nothing but the input vouches for: what a buffer decompresses to,
// or the length of a message on a pipe.
const maxAllocation = 4 << 30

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

// recycler is a bounded arrays.Recycler.
type recycler struct {
	arrays.Recycler
	bounds *bounded
	// zeroed is for arrow-go, which may count on it.
	zeroed bool
}

func newRecycler(inputSize int64, zeroed bool) recycler {
	return recycler{bounds: newBounded(inputSize), zeroed: zeroed}
}

func (r recycler) Allocate(size int) []byte {
	b := r.Recycler.Allocate(r.bounds.check(size))
	if r.zeroed {
		clear(b)
	}
	return b
}

func (r recycler) Reallocate(size int, b []byte) []byte {
	grown := r.Recycler.Reallocate(r.bounds.check(size), b)
	if r.zeroed && size > len(b) {
		clear(grown[len(b):])
	}
	return grown
}
