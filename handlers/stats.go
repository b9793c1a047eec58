package handlers

import (
	"time"

	"github.com/wasmudf/wasmudf/internal/wire"
)

// Stats describe a run. The guests' figures are complete once it has ended.
type Stats struct {
	// RowsIn counts the rows read from all inputs, and RowsOut those handed to the caller.
	RowsIn, RowsOut int64
	// Batches counts those given to guests.
	Batches int64
	Groups  int64
	// LateRows counts those that the watermark dropped.
	LateRows int64
	// LateWatermark is the event time at or before which a row is late in this run. It is zero if no row can be late.
	LateWatermark time.Time
	// InitialStateIgnored says that there was initial state, but that this is not the first micro-batch.
	InitialStateIgnored bool
	// GuestTime is the time charged to all guests, and PeakMemory the largest memory of any one.
	GuestTime  time.Duration
	PeakMemory int64
}

// Stats describes the run so far.
func (r *Result) Stats() Stats {
	p := r.planner
	guests := &p.env.Counters
	var late time.Time
	if p.batch != nil && p.batch.LateWatermark != wire.NoClock {
		late = time.UnixMilli(p.batch.LateWatermark).UTC()
	}
	return Stats{
		RowsIn: p.rowsIn.Load(), RowsOut: p.rowsOut.Load(), LateRows: p.lateRows.Load(), LateWatermark: late,
		Batches: guests.Batches.Load(), Groups: guests.Groups.Load(),
		GuestTime: time.Duration(guests.GuestTime.Load()), PeakMemory: guests.PeakMemory.Load(),
		InitialStateIgnored: p.InitialState != nil && !p.batch.First,
	}
}
