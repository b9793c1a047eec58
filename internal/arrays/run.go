package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// Run is a stretch of rows of one source array.
type Run struct {
	// Source is an index into the sources, or Null.
	Source int32
	Len    int32
	Start  int
}

const (
	// Null is the Source of a run of nulls.
	Null = -1
	// blank is the Source of a run of zero or empty values. They fill a non-nullable child of a null.
	blank = -2
)

// AppendRun adds n rows, and joins them to the last run where they continue it.
func AppendRun(runs []Run, source int32, start, n int) []Run {
	if last := len(runs) - 1; last >= 0 && runs[last].Source == source && int(runs[last].Len)+n <= math.MaxInt32 {
		if r := &runs[last]; source < 0 || r.Start+int(r.Len) == start {
			r.Len += int32(n)
			return runs
		}
	}
	for ; n > math.MaxInt32; start, n = start+math.MaxInt32, n-math.MaxInt32 {
		runs = append(runs, Run{source, math.MaxInt32, start})
	}
	if n == 0 {
		return runs
	}
	return append(runs, Run{source, int32(n), start})
}

func (r Run) end() int { return r.Start + int(r.Len) }

func total(runs []Run) int {
	n := 0
	for _, r := range runs {
		n += int(r.Len)
	}
	return n
}

// splitNulls turns the null rows of the sources into Null runs, so that what lies behind them is
// never copied. It returns runs itself if there is nothing to do.
func splitNulls(sources []arrow.ArrayData, runs []Run) []Run {
	var bitmaps [][]byte
	for i, source := range sources {
		if bitmap := Validity(source); bitmap != nil {
			if bitmaps == nil {
				bitmaps = make([][]byte, len(sources))
			}
			bitmaps[i] = bitmap
		}
	}
	if bitmaps == nil {
		return runs
	}
	split := make([]Run, 0, len(runs))
	for _, r := range runs {
		if r.Source < 0 || bitmaps[r.Source] == nil {
			split = append(split, r)
			continue
		}
		bitmap, offset := bitmaps[r.Source], sources[r.Source].Offset()
		for row := r.Start; row < r.end(); row++ {
			if bitutil.BitIsSet(bitmap, offset+row) {
				split = AppendRun(split, r.Source, row, 1)
			} else {
				split = AppendRun(split, Null, 0, 1)
			}
		}
	}
	return split
}

// addValidity adds the bitmap for runs whose nulls have been split off.
func (p *Parts) addValidity(runs []Run, rows int) {
	var bitmap []byte
	at := 0
	for _, r := range runs {
		if r.Source == Null {
			if bitmap == nil {
				bitmap = p.AddBitmap(rows)
				bitutil.SetBitsTo(bitmap, 0, int64(rows), true)
			}
			bitutil.SetBitsTo(bitmap, int64(at), int64(r.Len), false)
			p.Nulls += int(r.Len)
		}
		at += int(r.Len)
	}
	if bitmap == nil {
		p.Skip()
	}
}
