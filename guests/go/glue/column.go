//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Column joins values with their nulls. It spreads the bitmap out to one byte a row, so that a
// slice of the column needs no bit offset.
func Column[T any](values []T, v *Validity) udf.Column[T] {
	if !v.HasNulls() {
		return udf.NewColumn(values, nil)
	}
	return udf.NewColumn(values, spreadNulls(v.valid, len(values)))
}

func spreadNulls(valid *byte, n int) []bool {
	const ones = 0x0101010101010101
	words := make([]uint64, (n+7)/8)
	for i, b := range unsafe.Slice(valid, len(words)) {
		// Byte k keeps bit k of the inverted bitmap, and the addition carries that to its top bit.
		words[i] = (uint64(^b)*ones&0x8040201008040201 + 0x7f*ones) >> 7 & ones
	}
	return unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(words))), n)
}
