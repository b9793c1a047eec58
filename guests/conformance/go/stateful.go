package conformance

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// RunningCount counts each user's rows over all runs.
//
//wasmudf:export
type RunningCount struct {
	Count udf.Value[int64]
}

// UserCount is a number of rows that a user has had.
type UserCount struct {
	User  string
	Count int64
}

// InitialState adds a count from before the first run.
func (r *RunningCount) InitialState(_ udf.Context, _ string, row struct{ Count int64 }) {
	count, _ := r.Count.Get()
	r.Count.Set(count + row.Count)
}

// Rows adds the user's new rows, and gives the count so far.
func (r *RunningCount) Rows(_ udf.Context, user string, rows iter.Seq[struct{}]) iter.Seq[UserCount] {
	return func(yield func(UserCount) bool) {
		count, _ := r.Count.Get()
		for range rows {
			count++
		}
		r.Count.Set(count)
		yield(UserCount{User: user, Count: count})
	}
}
