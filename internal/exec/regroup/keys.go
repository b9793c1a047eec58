package regroup

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// keySet numbers keys, and holds each one once.
type keySet struct {
	numbering *numbering
	// keys has the first row of each number, in the key's slots. Those from small on have yet to be joined.
	keys               []*chunk.Chunk
	small, smallBytes  int
	distinct, keyBytes int
}

func (k *keySet) dropKeys() {
	if k.numbering != nil {
		k.numbering.release()
	}
	chunk.ReleaseAll(k.keys)
	*k = keySet{}
}

// tableBytes counts the sorting of the keys too, which takes as much again as they do, and an item for each.
func (k *keySet) tableBytes() int { return k.numbering.size() + k.keyBytes + 40*k.distinct }

// number fills numbers with those of c's rows, going by some slots. Of each new key it copies the others.
func (k *keySet) number(mem memory.Allocator, numbers []uint32, c *chunk.Chunk, by, slots []int) error {
	k.numbering.number(numbers, c.Pick(by))
	var fresh []arrays.Span
	for row, next := 0, uint32(k.distinct); next < k.numbering.count(); row++ {
		if numbers[row] == next {
			fresh, next = arrays.AppendSpan(fresh, 0, row, 1), next+1
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return k.keep(mem, c, slots, fresh)
}

func (k *keySet) keep(mem memory.Allocator, c *chunk.Chunk, slots []int, rows []arrays.Span) (err error) {
	keys := &chunk.Chunk{Columns: make([]arrow.ArrayData, len(c.Columns)), Rows: int(k.numbering.count()) - k.distinct}
	k.keys, k.distinct = append(k.keys, keys), k.distinct+keys.Rows
	for _, slot := range slots {
		if keys.Columns[slot], err = arrays.Gather(mem, plainType(c.Columns[slot]), c.Columns[slot:slot+1], rows); err != nil {
			return err
		}
	}
	size := keys.Size(types.Vast)
	k.keyBytes, k.smallBytes = k.keyBytes+size, k.smallBytes+size
	// Every gather from the keys takes time for each piece of them.
	switch pieces := k.keys[k.small:]; {
	case size >= packBytes:
	case len(pieces) < packChunks && k.smallBytes < packBytes:
		return nil
	default:
		joined, err := chunk.Concat(mem, pieces)
		if err != nil {
			return err
		}
		chunk.ReleaseAll(pieces)
		k.keys = append(k.keys[:k.small], joined)
	}
	k.small, k.smallBytes = len(k.keys), 0
	return nil
}
