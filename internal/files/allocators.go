package files

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/arrays"
)

// The allocators here panic when asked for too much. That can be recovered from, and running out of memory cannot.

var errDecoded = refuse("one batch takes more than %d MiB", maxDecoded>>20)

// budget allocates on Go's heap, up to maxDecoded bytes since used was last reset.
type budget struct {
	memory.GoAllocator
	used int64
}

func (b *budget) take(size int64) {
	if size > maxDecoded-b.used {
		panic(errDecoded)
	}
	b.used += max(0, size)
}

func (b *budget) Allocate(size int) []byte {
	b.take(int64(size))
	return b.GoAllocator.Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	b.take(int64(size - cap(old)))
	return b.GoAllocator.Reallocate(size, old)
}

// recycler is an arrays.Recycler with a limit on each buffer.
type recycler struct {
	arrays.Recycler
	limit int64
	// zeroed is for arrow-go, which may count on it.
	zeroed bool
}

// newRecycler takes the input's size, or 0 if that is unknown.
func newRecycler(inputSize int64, zeroed bool) recycler {
	return recycler{limit: max(inputSize, maxAllocation), zeroed: zeroed}
}

func (r recycler) check(size int) int {
	if size < 0 || int64(size) > r.limit {
		panic(fmt.Sprintf("it asks for a buffer of %d bytes", size))
	}
	return size
}

func (r recycler) Allocate(size int) []byte {
	b := r.Recycler.Allocate(r.check(size))
	if r.zeroed {
		clear(b)
	}
	return b
}

func (r recycler) Reallocate(size int, b []byte) []byte {
	grown := r.Recycler.Reallocate(r.check(size), b)
	if r.zeroed && size > len(b) {
		clear(grown[len(b):])
	}
	return grown
}
