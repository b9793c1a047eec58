package main

import (
	"iter"
	"slices"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Mean is the mean of the values that are not null, or null if there are none.
//
//wasmudf:export
func Mean(v udf.Column[float64]) *float64 {
	var sum, count float64
	for x := range v.NonNull() {
		sum += x
		count++
	}
	if count == 0 {
		return nil
	}
	return new(sum / count)
}

// Median is the middle of the values that are not null, or null if there are none.
//
//wasmudf:export
func Median(v udf.Column[float64]) *float64 {
	sorted := slices.Sorted(v.NonNull())
	n := len(sorted)
	switch {
	case n == 0:
		return nil
	case n%2 == 1:
		return &sorted[n/2]
	}
	return new((sorted[n/2-1] + sorted[n/2]) / 2)
}

// Total is the sum of the values that are not null.
//
//wasmudf:export
func Total(v iter.Seq[udf.Column[int64]]) int64 {
	var sum int64
	for batch := range v {
		for _, x := range batch.Values() { // a null is 0 here
			sum += x
		}
	}
	return sum
}

// First is the value of the first row.
//
//wasmudf:export
func First(v iter.Seq[*int64]) *int64 {
	for x := range v {
		return x
	}
	return nil
}

// WeightedMean is the mean of v, weighted by w, over the rows that have both. It is 0 unless the
// weights add up to more than 0.
//
//wasmudf:export args=v,w
func WeightedMean(batches iter.Seq2[udf.Column[float64], udf.Column[float64]]) float64 {
	var sum, weight float64
	for v, w := range batches {
		for i := range v.Len() {
			if !v.IsNull(i) && !w.IsNull(i) {
				sum += v.Value(i) * w.Value(i)
				weight += w.Value(i)
			}
		}
	}
	if weight > 0 {
		return sum / weight
	}
	return 0
}
