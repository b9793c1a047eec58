package handlers

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

// RecyclingAllocator returns a Plan.Allocator that uses released buffers again, so that results make no
// garbage. A slice or string from a result is then good only until the result is released. The collector
// frees a result that is never released. The memory is Go's, and is not zeroed.
func RecyclingAllocator() memory.Allocator { return arrays.Recycler{} }
