package udf_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func ExampleNewColumn() {
	c := udf.NewColumn([]float64{3, 0, 1}, []bool{false, true, false})
	fmt.Println(c.Len(), c.NullCount(), c.IsNull(1), c.Value(2))
	fmt.Println(slices.Sorted(c.NonNull()))
	// Output:
	// 3 1 true 1
	// [1 3]
}

func TestSlice(t *testing.T) {
	values, nulls := []int{0, 1, 2, 3, 4}, []bool{true, false, false, true, false}
	c := udf.NewColumn(values, nulls)
	for from := 0; from <= len(values); from++ {
		for to := from; to <= len(values); to++ {
			part := c.Slice(from, to)
			if !slices.Equal(part.Values(), values[from:to]) || cap(part.Values()) != to-from {
				t.Errorf("Slice(%d, %d) has values %v of capacity %d", from, to, part.Values(), cap(part.Values()))
			}
			for i := range part.Len() {
				if part.IsNull(i) != nulls[from+i] {
					t.Errorf("Slice(%d, %d).IsNull(%d) = %t", from, to, i, part.IsNull(i))
				}
			}
		}
	}
}

func TestMisusePanics(t *testing.T) {
	c := udf.NewColumn(make([]int, 2, 8), make([]bool, 2))
	for name, misuse := range map[string]func(){
		"too few nulls":           func() { udf.NewColumn([]int{1, 2}, []bool{true}) },
		"IsNull past the end":     func() { c.IsNull(2) },
		"a zero Context's timers": func() { udf.Context{}.Timers() },
		"Slice past the end":      func() { c.Slice(0, 3) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}
