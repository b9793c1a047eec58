// Visits is an example guest: it cuts a click log into visits, over several runs.
package main

import (
	"iter"
	"slices"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// silence is how long a user may go without a click before the visit is over.
const silence = 30 * time.Minute

// Click is one row of the log.
type Click struct {
	At   time.Time
	Page string
}

// Visit is a user's clicks with less than 30 minutes from each to the next.
type Visit struct {
	User        string
	Start, End  time.Time
	Clicks      int
	Entry, Exit string
}

// Visits gives each visit once the watermark shows that it is over.
//
//wasmudf:export
type Visits struct {
	// Open holds the clicks of the visits that may yet go on, in the order of their arrival.
	Open udf.List[Click]
}

// Rows keeps the clicks. It ends no visit, as a click that is still on its way may bridge a gap.
func (v *Visits) Rows(ctx udf.Context, user string, clicks iter.Seq[Click]) []Visit {
	for click := range clicks {
		v.Open.Append(click)
	}
	for _, at := range ctx.Timers() {
		ctx.DeleteTimer(at)
	}
	for _, visit := range v.cut() {
		ctx.SetTimer(visit[len(visit)-1].At.Add(silence))
	}
	return nil
}

// Timer ends the earliest open visit: each has one timer, and they fire in order.
func (v *Visits) Timer(_ udf.Context, user string, _ time.Time) []Visit {
	open := v.cut()
	v.Open.Clear()
	v.Open.Append(slices.Concat(open[1:]...)...)

	clicks := open[0]
	first, last := clicks[0], clicks[len(clicks)-1]
	return []Visit{{User: user, Start: first.At, End: last.At, Clicks: len(clicks), Entry: first.Page, Exit: last.Page}}
}

// cut sorts the open clicks by time, and parts them at each silence.
func (v *Visits) cut() (visits [][]Click) {
	clicks := slices.SortedStableFunc(v.Open.All(), func(a, b Click) int { return a.At.Compare(b.At) })
	start := 0
	for i, click := range clicks {
		if i+1 == len(clicks) || clicks[i+1].At.Sub(click.At) >= silence {
			visits, start = append(visits, clicks[start:i+1]), i+1
		}
	}
	return visits
}

// A guest may be any package. This one is main only so that other modules cannot import it.
func main() {}
