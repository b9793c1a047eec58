package convert

import (
	"math"
	"testing"
	"time"
)

func TestEveryFloat16(t *testing.T) {
	for half, want := range map[uint16]float32{0x0001: 0x1p-24, 0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504} {
		if got := FromFloat16(half); got != want {
			t.Errorf("%#x is %v, want %v", half, got, want)
		}
	}
	for half := range uint16(halfInfinity - 1) {
		low, high := FromFloat16(half), FromFloat16(half+1)
		middle := (low + high) / 2
		for f, want := range map[float32]uint16{
			low: half, middle: half + half&1, math.Nextafter32(middle, low): half, math.Nextafter32(middle, high): half + 1, -high: (half + 1) | halfSign,
		} {
			if got, ok := ToFloat16(f); got != want || !ok {
				t.Fatalf("%v is %#x, %t, want %#x", f, got, ok, want)
			}
		}
	}
	if _, ok := ToFloat16(65520); ok {
		t.Error("65520 fits")
	}
	for _, half := range []uint16{halfInfinity, halfInfinity | halfSign, halfNaN} {
		if got, ok := ToFloat16(FromFloat16(half)); got != half || !ok {
			t.Errorf("%#x came back as %#x, %t", half, got, ok)
		}
	}
}

func TestTheEndsOfATimestamp(t *testing.T) {
	for _, unit := range []time.Duration{time.Millisecond, time.Microsecond, time.Nanosecond} {
		for end, step := range map[int64]time.Duration{math.MinInt64: -unit, math.MaxInt64: unit} {
			at := FromTimestamp(end, unit)
			if got, ok := ToTimestamp(at.Unix(), at.Nanosecond(), unit); got != end || !ok {
				t.Errorf("%d of %v came back as %d, %t", end, unit, got, ok)
			}
			for _, beyond := range []time.Time{at.Add(step), at.Add(step * 2e9)} {
				if got, ok := ToTimestamp(beyond.Unix(), beyond.Nanosecond(), unit); ok {
					t.Errorf("%v fits %v as %d", beyond, unit, got)
				}
			}
		}
	}
}
