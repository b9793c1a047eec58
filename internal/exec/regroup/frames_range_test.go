package regroup

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

func TestRangesReadSubnormalFloat16s(t *testing.T) {
	read := numbersOf(arrays.FromValues(arrow.FixedWidthTypes.Float16, []uint16{0x0001, 0x03ff, 0x8200, 0x0400}))
	for row, want := range []float64{0x1p-24, 1023 * 0x1p-24, -0x1p-15, 0x1p-14} {
		if got := read(row).real; got != want {
			t.Errorf("row %d is %g, want %g", row, got, want)
		}
	}
}
