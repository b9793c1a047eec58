package udf

import (
	"time"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
)

// Context tells a stateful function about its micro-batch. The zero Context has no clocks.
type Context struct {
	r repr.Context
}

// ProcessingTime is the micro-batch's time, in UTC. It reports false if the run has no time mode.
func (c Context) ProcessingTime() (time.Time, bool) {
	if c.r.Clocks == nil {
		return time.Time{}, false
	}
	return clock(c.r.Clocks.ProcessingTime)
}

// Watermark is the event time, in UTC, that the input is taken to have reached. It reports false
// until there is one.
func (c Context) Watermark() (time.Time, bool) {
	if c.r.Clocks == nil {
		return time.Time{}, false
	}
	return clock(c.r.Clocks.Watermark)
}

func clock(millis int64) (time.Time, bool) {
	if millis == repr.NoClock {
		return time.Time{}, false
	}
	return time.UnixMilli(millis).UTC(), true
}
