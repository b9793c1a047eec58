// Package guest has the benchmarks' functions that the conformance guest lacks.
package guest

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Row is one amount.
type Row struct{ V int64 }

// Sum is a key's amounts so far.
type Sum struct{ K, Sum int64 }

// RunningSum keeps each key's sum.
//
//wasmudf:export
type RunningSum struct{ Sum udf.Value[int64] }

// Rows adds a key's new amounts.
func (s *RunningSum) Rows(_ udf.Context, key int64, rows iter.Seq[Row]) iter.Seq[Sum] {
	return func(yield func(Sum) bool) {
		sum, _ := s.Sum.Get()
		for row := range rows {
			sum += row.V
		}
		s.Sum.Set(sum)
		yield(Sum{key, sum})
	}
}

// Spin never returns.
//
//wasmudf:export
func Spin(n int64) int64 {
	for n >= 0 {
		n = n%1000 + 1
	}
	return n
}

var hoard [8][]byte

// Churn never returns, and keeps allocating blocks of a size.
//
//wasmudf:export
func Churn(size int64) int64 {
	for i := 0; size > 0; i++ {
		hoard[i%len(hoard)] = make([]byte, size)
	}
	return 0
}

// Double is twice n.
//
//wasmudf:export
func Double(n int64) int64 { return 2 * n }
