package main

// pendingSteps lists the conformance steps, counted from 1, that need a function or a flag that
// does not exist yet. Every other step must pass.
var pendingSteps = map[string][]int{
	"agg_first_in_order":           {2, 3, 4},                   // --group-memory, --order-by
	"agg_float_keys":               {2},                         // --frame
	"agg_sorted":                   {3},                         // --order-by
	"cogroup_reconcile":            {1, 2, 3},                   // reconcile, --right
	"empty_input":                  {2, 6, 7, 8, 9, 10, 11, 12}, // running_total, --frame, identity, keep_positive, center, head, reconcile, --right, split_words
	"encoded_columns":              {3},                         // identity
	"grouped_center":               {1},                         // center
	"grouped_head":                 {1, 2, 3, 4},                // head, --order-by
	"map_identity":                 {1},                         // identity
	"map_keep_positive":            {1},                         // keep_positive
	"nested_calls":                 {3, 5},                      // running_total, split_words
	"scalar_iter_running_total":    {1, 2},                      // running_total, --workers
	"scalar_several_calls":         {2},                         // running_total
	"state_distinct_pages":         {1, 2, 3},                   // distinct_pages, --state
	"state_failed_run":             {1, 2, 3},                   // --state
	"state_initial":                {1, 2, 3},                   // --state
	"state_late_rows":              {1, 2, 3, 4, 5},             // sessionize, --event-time, --watermark-delay, --state
	"state_null_field":             {1, 2, 3},                   // distinct_pages
	"state_processing_time_timers": {1, 2, 3, 4, 5},             // sessionize, --state, --processing-time
	"state_running_count":          {1, 2, 3, 4},                // --state
	"state_sessionize":             {1, 2, 3, 4, 5, 6, 7},       // sessionize, --event-time, --watermark-delay, --state
	"state_ttl":                    {1, 2, 3, 4, 5, 6},          // recent_count, --state, --processing-time
	"table_split_words":            {1, 2},                      // split_words
	"window_empty_frames":          {1, 2, 3, 4},                // --order-by, --frame
	"window_growing_and_unbounded": {1, 2, 3},                   // --order-by, --frame
	"window_sliding":               {1, 2, 3},                   // --order-by, --frame
}
