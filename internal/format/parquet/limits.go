package parquet

import "github.com/wasmudf/wasmudf/internal/format/guard"

// The limits that only Parquet has. docs/reference/limits.md states them.
const (
	maxFooter = 256 << 20
	// maxFooterList and maxFooterEntries bound one list of a Parquet footer, and all of them.
	maxFooterList, maxFooterEntries = 1 << 20, 1 << 24
	// maxNamesakes bounds Parquet columns of one name, which cost arrow-go quadratic time.
	maxNamesakes  = 1000
	maxGroupPages = 1 << 22
	maxPageHeader = 16 << 20
	maxDeltaBlock = 1 << 16
	// maxDecoded bounds what is allocated for one batch of a Parquet file.
	maxDecoded = 2 << 30
)

// The most bytes that one byte can stand for in each compression. A size past that is false.
const snappyRatio, gzipRatio, brotliRatio = 22, 1032, 4 << 20

var errDecoded = guard.Refuse("one batch takes more than %d MiB", maxDecoded>>20)

// budget allocates up to maxDecoded bytes since used was last reset, and then panics.
type budget struct {
	guard.Allocator
	used int64
}

func newBudget() budget { return budget{Allocator: guard.NewAllocator(0, true)} }

func (b *budget) take(size int64) {
	if size > maxDecoded-b.used {
		panic(errDecoded)
	}
	b.used += max(0, size)
}

func (b *budget) Allocate(size int) []byte {
	b.take(int64(size))
	return b.Allocator.Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	b.take(int64(size - len(old)))
	return b.Allocator.Reallocate(size, old)
}
