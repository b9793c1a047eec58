// This is the Go build of the functions that every SDK implements.
package main

import (
	"errors"
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// GCD is the greatest common divisor of a and b. It is 0 if both are.
//
//wasmudf:export
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	if a < 0 {
		return -a
	}
	return a
}

var errDivisionByZero = errors.New("division by zero")

// SafeDiv divides a by b, rounding towards zero.
//
//wasmudf:export
func SafeDiv(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivisionByZero
	}
	return a / b, nil
}

// Greet says hello, even to someone with no name.
//
//wasmudf:export
func Greet(name *string) string {
	if name == nil {
		return "hello, stranger"
	}
	return "hello, " + *name
}

// Add is the sum of a and b, or null if either is null.
//
//wasmudf:export
func Add(a, b udf.Column[float64]) udf.Column[float64] {
	sums := make([]float64, a.Len())
	for i := range sums {
		sums[i] = a.Value(i) + b.Value(i)
	}
	if a.NullCount() == 0 && b.NullCount() == 0 {
		return udf.NewColumn(sums, nil)
	}
	nulls := make([]bool, len(sums))
	for i := range nulls {
		nulls[i] = a.IsNull(i) || b.IsNull(i)
	}
	return udf.NewColumn(sums, nulls)
}

// RunningTotal is the sum of v so far, or null where v is null.
//
//wasmudf:export
func RunningTotal(v iter.Seq[udf.Column[int64]]) iter.Seq[udf.Column[int64]] {
	return func(yield func(udf.Column[int64]) bool) {
		var total int64
		for batch := range v {
			totals, nulls := make([]int64, batch.Len()), make([]bool, batch.Len())
			for i, x := range batch.Values() { // a null is 0 here
				total += x
				totals[i], nulls[i] = total, batch.IsNull(i)
			}
			if !yield(udf.NewColumn(totals, nulls)) {
				return
			}
		}
	}
}

// A guest may be any package. This one is main only so that other modules cannot import it.
func main() {}
