package main

// pendingSteps lists the conformance steps, counted from 1, that need a function or a flag that
// does not exist yet. Every other step must pass.
var pendingSteps = map[string][]int{
	"state_distinct_pages":         {1, 2, 3},             // distinct_pages, --state
	"state_failed_run":             {1, 2, 3},             // --state
	"state_initial":                {1, 2, 3},             // --state
	"state_late_rows":              {1, 2, 3, 4, 5},       // sessionize, --event-time, --watermark-delay, --state
	"state_null_field":             {1, 2, 3},             // distinct_pages
	"state_processing_time_timers": {1, 2, 3, 4, 5},       // sessionize, --state, --processing-time
	"state_running_count":          {1, 2, 3, 4},          // --state
	"state_sessionize":             {1, 2, 3, 4, 5, 6, 7}, // sessionize, --event-time, --watermark-delay, --state
	"state_ttl":                    {1, 2, 3, 4, 5, 6},    // recent_count, --state, --processing-time
}
