package main

import (
	"iter"
	"time"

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

// DistinctPages counts each user's visits to each page.
//
//wasmudf:export
type DistinctPages struct {
	Visits udf.Map[string, int64]
}

// PageCount is how many pages a user has seen, and the most visits to any one.
type PageCount struct {
	User      string
	Pages     int64
	TopVisits int64
}

// Rows counts the user's new visits, and sums up all of them.
func (d *DistinctPages) Rows(_ udf.Context, user string, rows iter.Seq[struct{ Page string }]) []PageCount {
	for row := range rows {
		visits, _ := d.Visits.Get(row.Page)
		d.Visits.Set(row.Page, visits+1)
	}
	count := PageCount{User: user}
	for _, visits := range d.Visits.All() {
		count.Pages++
		count.TopVisits = max(count.TopVisits, visits)
	}
	return []PageCount{count}
}

// Sessionize gathers a user's events until 30 seconds pass without one.
//
//wasmudf:export
type Sessionize struct {
	Times udf.List[time.Time]
}

// Session is a stretch of a user's events.
type Session struct {
	User       string
	Start, End time.Time
	Events     int64
}

// Rows adds events to the user's session, and puts off its end.
func (s *Sessionize) Rows(ctx udf.Context, user string, rows iter.Seq[struct{ TS time.Time }]) iter.Seq[Session] {
	for row := range rows {
		s.Times.Append(row.TS)
	}
	for _, at := range ctx.Timers() {
		ctx.DeleteTimer(at)
	}
	ctx.SetTimer(s.session(user).End.Add(30 * time.Second))
	return nil
}

// Timer ends the user's session.
func (s *Sessionize) Timer(_ udf.Context, user string, _ time.Time) iter.Seq[Session] {
	return func(yield func(Session) bool) {
		session := s.session(user)
		s.Times.Clear()
		yield(session)
	}
}

func (s *Sessionize) session(user string) Session {
	session := Session{User: user}
	for at := range s.Times.All() {
		if session.Events == 0 || at.Before(session.Start) {
			session.Start = at
		}
		if session.Events == 0 || at.After(session.End) {
			session.End = at
		}
		session.Events++
	}
	return session
}

// RecentCount counts each user's rows of the last minute.
//
//wasmudf:export
type RecentCount struct {
	Recent udf.List[struct{}] `udf:",ttl=60s"`
}

// Rows adds the user's new rows, and counts those that have not expired.
func (r *RecentCount) Rows(_ udf.Context, user string, rows iter.Seq[struct{}]) []UserCount {
	for row := range rows {
		r.Recent.Append(row)
	}
	count := UserCount{User: user}
	for range r.Recent.All() {
		count.Count++
	}
	return []UserCount{count}
}
