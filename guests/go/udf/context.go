package udf

import (
	"slices"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
)

// Context has a stateful function's clocks, and the timers of the key that is being evaluated.
// The zero Context has neither; a unit test gets them from [Context.WithClocks].
type Context struct {
	r repr.Context
}

// WithClocks is for unit tests. It returns a Context with these clocks, where the zero Time is no
// clock. That shares c's timers, or keeps new ones in memory if c is the zero Context. Nothing
// fires them: the test calls the function's Timer method itself.
func (c Context) WithClocks(processingTime, watermark time.Time) Context {
	t := &repr.Time{ProcessingTime: clockMillis(processingTime), Watermark: clockMillis(watermark), Timers: new(localTimers)}
	if c.r.Time != nil {
		t.Timers = c.r.Time.Timers
	}
	return Context{repr.Context{Time: t}}
}

// ProcessingTime is the micro-batch's time, in UTC. It reports false if the run has no time mode.
func (c Context) ProcessingTime() (time.Time, bool) {
	if c.r.Time == nil {
		return time.Time{}, false
	}
	return clock(c.r.Time.ProcessingTime)
}

// Watermark is the event time, in UTC, that the input is taken to have reached. It reports false
// until there is one.
func (c Context) Watermark() (time.Time, bool) {
	if c.r.Time == nil {
		return time.Time{}, false
	}
	return clock(c.r.Time.Watermark)
}

func clock(millis int64) (time.Time, bool) {
	if millis == repr.NoClock {
		return time.Time{}, false
	}
	return time.UnixMilli(millis).UTC(), true
}

func clockMillis(t time.Time) int64 {
	if t.IsZero() {
		return repr.NoClock
	}
	return t.UnixMilli()
}

// SetTimer asks for a call of the function's Timer method for this key, once the run's clock has
// reached at. The time is cut to the earlier millisecond, and setting it twice is once.
//
// Timers need that method, and a run with processing time or event time.
func (c Context) SetTimer(at time.Time) { c.timers().Set(at.UnixMilli()) }

// DeleteTimer deletes the key's timer for that millisecond, if it has one.
func (c Context) DeleteTimer(at time.Time) { c.timers().Delete(at.UnixMilli()) }

// Timers returns a new slice of the key's timers, ascending and in UTC.
func (c Context) Timers() []time.Time {
	list := c.timers().List()
	times := make([]time.Time, len(list))
	for i, millis := range list {
		times[i] = time.UnixMilli(millis).UTC()
	}
	return times
}

func (c Context) timers() repr.TimerStore {
	if c.r.Time == nil {
		panic("the zero udf.Context has no timers: use its WithClocks")
	}
	if c.r.Time.Timers == nil {
		panic("a function that uses timers needs a method Timer")
	}
	return c.r.Time.Timers
}

// localTimers are a unit test's timers, ascending.
type localTimers []int64

func (t *localTimers) Set(millis int64) {
	if i, found := slices.BinarySearch(*t, millis); !found {
		*t = slices.Insert(*t, i, millis)
	}
}

func (t *localTimers) Delete(millis int64) {
	if i, found := slices.BinarySearch(*t, millis); found {
		*t = slices.Delete(*t, i, i+1)
	}
}

func (t *localTimers) List() []int64 { return *t }
