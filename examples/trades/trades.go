// Trades is an example guest: functions over a day of share trades.
package main

import (
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Fee is the broker's fee for a trade: 5 basis points of its value, and at least 1.
//
//wasmudf:export
func Fee(price float64, volume int64) (float64, error) {
	if volume <= 0 {
		return 0, fmt.Errorf("a volume of %d is no trade", volume)
	}
	return max(math.Round(price*float64(volume)*0.05)/100, 1), nil
}

// VWAP is the mean price, weighted by volume, to the nearest cent. It streams, so a symbol may
// have any number of trades.
//
//wasmudf:export args=price,volume
func VWAP(batches iter.Seq2[udf.Column[float64], udf.Column[int64]]) float64 {
	var value, shares float64
	for price, volume := range batches {
		for i := range price.Len() {
			if !price.IsNull(i) {
				value += price.Value(i) * float64(volume.Value(i))
				shares += float64(volume.Value(i))
			}
		}
	}
	return math.Round(value/shares*100) / 100
}

// Trade is one row of the input.
type Trade struct {
	Time  time.Time
	Price float64
}

// Jump is a price far from the one before it.
type Jump struct {
	Symbol   string
	Time     time.Time
	From, To float64
}

// Jumps finds the trades that move a symbol's price by more than 2%.
//
//wasmudf:export
type Jumps struct {
	Last udf.Value[float64]
}

// Rows is called once for each symbol.
func (j *Jumps) Rows(_ udf.Context, symbol string, trades iter.Seq[Trade]) iter.Seq[Jump] {
	return func(yield func(Jump) bool) {
		last, known := j.Last.Get()
		for t := range trades {
			if known && math.Abs(t.Price/last-1) > 0.02 && !yield(Jump{symbol, t.Time, last, t.Price}) {
				return
			}
			last, known = t.Price, true
		}
		j.Last.Set(last)
	}
}

// A guest may be any package. This one is main only so that other modules cannot import it.
func main() {}
