// Package distinct counts distinct values with a library's HyperLogLog. It is a module of its own,
// so wasmudf does not depend on that library.
//
//	wasmudf run examples/distinct clicks.parquet -f 'approx_distinct(user)' --group-by page
//	wasmudf run examples/distinct clicks.parquet -f 'approx_distinct(user)' --order-by day --range -7d:0
package distinct

import (
	"github.com/axiomhq/hyperloglog"

	// The build needs the SDK, and go mod tidy keeps only what is imported.
	_ "github.com/wasmudf/wasmudf/guests/go/udf"
)

// ApproxDistinct estimates how many different values there are, with a standard error of 0.8%.
//
//wasmudf:export
type ApproxDistinct struct {
	// Sketch is kept as the bytes of its MarshalBinary.
	Sketch hyperloglog.Sketch
}

func (d *ApproxDistinct) Add(value string) { d.Sketch.Insert([]byte(value)) }

func (d *ApproxDistinct) Merge(later *ApproxDistinct) error { return d.Sketch.Merge(&later.Sketch) }

func (d *ApproxDistinct) Result() int64 { return int64(d.Sketch.Estimate()) }
