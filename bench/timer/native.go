//go:build unix && cgo

package main

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	udfs "github.com/wasmudf/wasmudf/bench/internal/guests/go"
)

// native times a plain loop over the input's first batch, into a slice that it has already.
func (j job) native() (sample, error) {
	batch, err := readBatch(j.Input)
	if err != nil {
		return sample{}, err
	}
	var loop func() error
	var result arrow.Array
	switch name, _, _ := strings.Cut(j.Call, "("); name {
	case "gcd32":
		a, b := batch.Column(0).(*array.Int32).Values(), batch.Column(1).(*array.Int32).Values()
		out := make([]int32, len(a))
		result, loop = view(out), func() error {
			for i := range out {
				out[i] = udfs.GCD32(a[i], b[i])
			}
			return nil
		}
	case "gcd64":
		a, b := batch.Column(0).(*array.Int64).Values(), batch.Column(1).(*array.Int64).Values()
		out := make([]int64, len(a))
		result, loop = view(out), func() error {
			for i := range out {
				out[i] = udfs.GCD64(a[i], b[i])
			}
			return nil
		}
	case "hash":
		texts := batch.Column(0).(*array.String)
		out := make([]uint64, texts.Len())
		result, loop = view(out), func() error {
			for i := range out {
				out[i] = udfs.Hash(texts.Value(i))
			}
			return nil
		}
	default:
		return sample{}, fmt.Errorf("there is no native loop for %s", j.Call)
	}
	s, err := bestCall(j.Calls, loop)
	if err != nil {
		return s, err
	}
	return s, writeColumn(j.Output, result)
}

// view is an array that shares the slice's memory.
func view[T int32 | int64 | uint64](values []T) arrow.Array {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.MakeFromData(array.NewData(arrow.GetDataType[T](), len(values), buffers, nil, 0, 0))
}
