// Package guest has functions that put the host's edges to the test.
package guest

import (
	"errors"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Sized gives as many values as its first argument says, whatever the number of rows.
//
//wasmudf:export
func Sized(n udf.Column[int64]) udf.Column[int64] {
	return udf.NewColumn(make([]int64, n.Value(0)), nil)
}

// Double panics on 13.
//
//wasmudf:export
func Double(n int64) int64 {
	if n == 13 {
		panic("unlucky")
	}
	return 2 * n
}

// Repeat makes a long string from a short one.
//
//wasmudf:export
func Repeat(s string, n int64) string { return strings.Repeat(s, int(n)) }

// Length is a string's length.
//
//wasmudf:export
func Length(s string) int64 { return int64(len(s)) }

// TotalLength sums the lengths of strings.
//
//wasmudf:export
func TotalLength(batches iter.Seq[udf.Column[string]]) (sum int64) {
	for batch := range batches {
		for s := range batch.NonNull() {
			sum += int64(len(s))
		}
	}
	return sum
}

// Rows counts a whole group's strings.
//
//wasmudf:export
func Rows(s udf.Column[string]) int64 { return int64(s.Len()) }

// Positive sums values, and fails on a negative one.
//
//wasmudf:export
func Positive(values iter.Seq[int64]) (sum int64, err error) {
	for v := range values {
		if v < 0 {
			return 0, errors.New("negative")
		}
		sum += v
	}
	return sum, nil
}

// Slow takes a while over each batch.
//
//wasmudf:export
func Slow(batches iter.Seq[udf.Column[int64]], millis int64) (n int64) {
	for range batches {
		time.Sleep(time.Duration(millis) * time.Millisecond)
		n++
	}
	return n
}

// RowCount reads the whole stream, and then gives each row the number of rows, plus extra.
//
//wasmudf:export
func RowCount(batches iter.Seq[udf.Column[int64]], extra int64) iter.Seq[udf.Column[int64]] {
	return func(yield func(udf.Column[int64]) bool) {
		var n int64
		for batch := range batches {
			n += int64(batch.Len())
		}
		out := make([]int64, n+extra)
		for i := range out {
			out[i] = n
		}
		yield(udf.NewColumn(out, nil))
	}
}

// FirstBatch gives values for its first batch alone.
//
//wasmudf:export
func FirstBatch(batches iter.Seq[udf.Column[int64]]) iter.Seq[udf.Column[int64]] {
	return func(yield func(udf.Column[int64]) bool) {
		for batch := range batches {
			yield(batch)
			return
		}
	}
}

// V is a row of one value.
type V struct{ V int64 }

// Limit gives the first n rows, and reads no more.
//
//wasmudf:export
func Limit(rows iter.Seq[V], n int64) iter.Seq[V] {
	return func(yield func(V) bool) {
		for row := range rows {
			if n--; n < 0 || !yield(row) {
				return
			}
		}
	}
}

// Count counts up to n, for ever if n is negative. It fails at 100.
//
//wasmudf:export
func Count(n int64) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		if n == 100 {
			yield(V{}, errors.New("too many"))
			return
		}
		for i := int64(0); i != n && yield(V{i}, nil); i++ {
		}
	}
}

// Sums is the sum of each side of a key.
type Sums struct{ K, Left, Right int64 }

// Sides reads the sides that its constant names, in that order.
//
//wasmudf:export
func Sides(key int64, left, right iter.Seq[V], which string) iter.Seq[Sums] {
	return func(yield func(Sums) bool) {
		sums := Sums{K: key}
		for _, side := range which {
			rows, sum := left, &sums.Left
			if side == 'r' {
				rows, sum = right, &sums.Right
			}
			for row := range rows {
				*sum += row.V
			}
		}
		yield(sums)
	}
}

// Filler gives a string as long as the group's first value.
//
//wasmudf:export
func Filler(n iter.Seq[int64]) string {
	for size := range n {
		return strings.Repeat("x", int(size))
	}
	return ""
}

// Initial is a string's first byte, which need not be a whole character.
//
//wasmudf:export
func Initial(s string) string { return s[:1] }

// Read gives the text of a side file.
//
//wasmudf:export
func Read(name string) (string, error) {
	text, err := os.ReadFile(name)
	return string(text), err
}
