package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/wasmudf/wasmudf/handlers"
)

// stateFlags are the flags of run that make it a micro-batch.
type stateFlags struct {
	dir            string
	batchID        int64
	processingTime string
	state          handlers.State
}

func (f *stateFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.dir, "state", "", "keep a stateful function's state in the folder `DIR`, from run to run")
	flags.StringVar(&f.state.Name, "state-name", "", "the `NAME` of the state within that folder (default: the function's)")
	flags.Int64Var(&f.batchID, "batch-id", 0, "the run's number `N`; repeating the last one that was committed changes nothing")
	flags.StringVar(&f.processingTime, "processing-time", "", "the `TIME` for timers and TTL: now, or like 2024-03-01T12:00:00Z")
	flags.StringVar(&f.state.EventTime, "event-time", "", "the `COLUMN` whose times drive the watermark and timers")
	flags.DurationVar(&f.state.WatermarkDelay, "watermark-delay", 0, "the `DURATION` by which the watermark trails the latest event time")
	flags.BoolVar(&f.state.Drain, "drain", false, "after the input, fire every timer that is set")
}

// settle checks the flags against each other, and fills in all of state but its store.
func (f *stateFlags) settle(cmd *cobra.Command) (err error) {
	given := cmd.Flags().Changed
	switch {
	case given("state") && f.dir == "":
		return usageError("--state needs a folder's name")
	case given("batch-id") && (f.dir == "" || f.batchID < 0):
		return usageError("--batch-id needs --state, and a number from 0")
	case given("event-time") != given("watermark-delay"):
		return usageError("--event-time and --watermark-delay go together")
	case given("batch-id"):
		f.state.BatchID = &f.batchID
	}
	if f.processingTime == "now" {
		f.state.ProcessingTime = time.Now()
	} else if given("processing-time") {
		if f.state.ProcessingTime, err = time.Parse(time.RFC3339, f.processingTime); err != nil {
			return usageError("--processing-time takes now, or a time like 2024-03-01T12:00:00Z, but got %q", f.processingTime)
		}
	}
	return nil
}
