package handlers

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

// RecyclingAllocator returns a Plan.Allocator that reuses the buffers of released results, which spares the garbage
// collector. A slice or string taken from a result must then not be used after the result is released.
//
// The memory is on Go's heap, so a result that is never released is still collected. Buffers are not zeroed.
func RecyclingAllocator() memory.Allocator { return arrays.Recycler{} }
