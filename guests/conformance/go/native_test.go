package main

import (
	"slices"
	"testing"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// The cases run these functions in WebAssembly. These tests show that they also run without it.

func TestMedian(t *testing.T) {
	v := udf.NewColumn([]float64{9, 100, 1}, []bool{false, true, false})
	if got := Median(v); got == nil || *got != 5 {
		t.Errorf("got %v, want a pointer to 5", got)
	}
}

func TestRunningCount(t *testing.T) {
	var ann RunningCount
	for _, count := range []int64{2, 4} {
		got := slices.Collect(ann.Rows(udf.Context{}, "ann", slices.Values(make([]struct{}, 2))))
		if want := []UserCount{{"ann", count}}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
