package transfer

import (
	"bytes"
	"slices"
	"testing"

	"github.com/wasmudf/wasmudf/internal/arrays"
	"github.com/wasmudf/wasmudf/internal/testkit"
)

func TestSlicesSurviveARoundTrip(t *testing.T) {
	mem := testkit.Allocator(t)
	for seed := range uint64(500) {
		whole := plainArray(t, seed)
		from, to := whole.Len()/3, whole.Len()-whole.Len()/4
		if got, want := roundTrip(t, mem, arrays.Slice(whole, from, to)), values(whole)[from:to]; !slices.Equal(got, want) {
			t.Errorf("seed %d, %v: got %v, want %v", seed, whole.DataType(), got, want)
		}
	}
}

// A guest's allocator hands out dirty memory, which must not change what the guest reads.
func TestWriteStaysInItsBlock(t *testing.T) {
	for seed := range uint64(200) {
		rows := plainArray(t, seed)
		block := emit{rows: rows}
		guest := bytes.Repeat([]byte{0xAA}, base+Size(block)+base)
		Write(block, guest, base)
		if untouched := bytes.Repeat([]byte{0xAA}, base); !bytes.HasPrefix(guest, untouched) || !bytes.HasSuffix(guest, untouched) {
			t.Errorf("seed %d: it wrote outside the block", seed)
		}
		e, err := ReadEmit(testkit.Allocator(t), guest, base, rows.DataType(), 1<<30)
		testkit.Must(t, err)
		if got, want := values(e.Rows), values(rows); !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		e.Rows.Release()
	}
}
