package regroup

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/sandbox/hostmem"
)

// measure tells the bytes of some rows, quickly where all columns have a fixed width.
type measure struct {
	fixed    int
	variable []int // slots
}

// newMeasure is for the rows of the given chunks.
func newMeasure(sources ...*chunk.Chunk) (m measure) {
	for slot, column := range sources[0].Columns {
		if column == nil {
			continue
		}
		if width := evenWidth(column); width > 0 && !slices.ContainsFunc(sources[1:], func(c *chunk.Chunk) bool { return evenWidth(c.Columns[slot]) != width }) {
			m.fixed += width
		} else {
			m.variable = append(m.variable, slot)
		}
	}
	return m
}

// evenWidth is the size of each of a column's rows if that is plain to see, or else 0.
func evenWidth(column arrow.ArrayData) (width int) {
	switch column.DataType().ID() {
	case arrow.STRING: // as of partials without errors
		if arrays.Size(column, 0, column.Len(), 0) == 4*column.Len() {
			return 4
		}
	case arrow.STRUCT:
		for _, child := range column.Children() {
			own := evenWidth(child)
			if own == 0 {
				return 0
			}
			width += own
		}
		return width
	}
	return types.Width(column.DataType())
}

func (m measure) size(c *chunk.Chunk, start, n, limit int) int {
	size := n * m.fixed
	for _, slot := range m.variable {
		size += arrays.Size(c.Columns[slot], start, n, limit)
	}
	return size
}

// charge is the bytes that an account has been charged for tables, which no allocator sees. Their holder returns them.
type charge int

// raise brings the charge up to so many bytes, if it is less.
func (c *charge) raise(account *hostmem.Account, bytes int) error {
	if bytes <= int(*c) {
		return nil
	}
	err := account.Charge(bytes - int(*c))
	if err == nil {
		*c = charge(bytes)
	}
	return err
}
