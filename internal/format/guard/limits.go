package guard

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/wasmudf/wasmudf/internal/column/types"
)

// The limits that Arrow and Parquet inputs share. docs/reference/limits.md states them.
const (
	// MaxColumns counts the fields that hold values, and maxFields also those that hold fields.
	MaxColumns  = 100_000
	maxFields   = 500_000
	MaxMapDepth = 12

	// MaxMetadata bounds an Arrow message's metadata, an Arrow file's footer, and the names in a Parquet schema.
	MaxMetadata = 64 << 20
	// MaxAllocation bounds memory that nothing but the input vouches for: an Arrow batch that is
	// compressed or on a pipe, a stream's dictionaries, or one page of each Parquet column.
	MaxAllocation = 4 << 30
	// MaxLength bounds the values of an Arrow array that has no bytes to show for them, as nulls have none.
	MaxLength = 1<<31 - 1
)

// The most bytes that one byte can stand for in each compression. A size past that is false.
const (
	LZ4Ratio  = 255
	ZstdRatio = 32 << 10
)

// FieldCount holds a schema to the limits while it is walked.
type FieldCount struct{ fields, columns int }

// Nesting is where a field lies: how deep, and within how many maps. It is zero for a top-level column.
type Nesting struct{ Depth, maps int }

// Inside is the place of the fields within this one.
func (n Nesting) Inside(isMap bool) Nesting {
	n.Depth++
	if isMap {
		n.maps++
	}
	return n
}

// Add counts a field of the named top-level column.
func (c *FieldCount) Add(column, name string, at Nesting, leaf bool) error {
	// arrow-go makes the arrays within a map twice, so each map doubles the cost.
	c.fields += 1 << at.maps
	if leaf {
		c.columns++
	}
	switch {
	case !utf8.ValidString(name):
		return Refuse("the name %.100q in the schema is not UTF-8", name)
	case at.Depth > types.MaxDepth:
		return Refuse("column %.100q nests more than %d deep", column, types.MaxDepth)
	case at.maps > MaxMapDepth:
		return Refuse("column %.100q nests maps more than %d deep", column, MaxMapDepth)
	case c.columns > MaxColumns:
		return Refuse("the schema has more than %d columns", MaxColumns)
	case c.fields > maxFields:
		return Refuse("the schema has more than %d fields at all depths", maxFields)
	}
	return nil
}

// CheckRatio refuses a size that so many stored bytes cannot decompress to.
func CheckRatio(stored, size, ratio int64) error {
	if size < 0 || size > stored*ratio {
		return fmt.Errorf("%d stored bytes cannot hold the %d that they claim", stored, size)
	}
	return nil
}

// ReadFooter returns the length bytes before end, and where they start.
func ReadFooter(file io.ReaderAt, end, length, limit int64) ([]byte, int64, error) {
	if length > end {
		return nil, 0, fmt.Errorf("the footer claims %d bytes, which is more than the file has", length)
	}
	if length > limit {
		return nil, 0, Refuse("the footer takes more than %d MiB", limit>>20)
	}
	footer := make([]byte, length)
	_, err := file.ReadAt(footer, end-length)
	return footer, end - length, err
}
