package stateguest

import (
	"fmt"
	"iter"
	"slices"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// The functions here are builds of one function over time. Each adds 1 to a count.

type none struct{}

func report(parts ...any) iter.Seq[Report] { return slices.Values([]Report{{fmt.Sprint(parts...)}}) }

type noted struct {
	Count int16
	Note  *string
}

//wasmudf:export
type Original struct {
	Tally udf.Value[noted]
	Seen  udf.List[int8]
}

func (s *Original) Rows(_ udf.Context, _ string, _ iter.Seq[none]) iter.Seq[Report] {
	tally, _ := s.Tally.Get()
	s.Tally.Set(noted{tally.Count + 1, new("old")})
	s.Seen.Append(-1)
	return report(tally.Count + 1)
}

type widened struct{ Count int32 }

//wasmudf:export
type Widened struct {
	Added udf.Map[string, bool]
	Tally udf.Value[widened]
}

func (s *Widened) Rows(_ udf.Context, _ string, _ iter.Seq[none]) iter.Seq[Report] {
	tally, _ := s.Tally.Get()
	s.Tally.Set(widened{tally.Count + 1})
	return report(tally.Count + 1)
}

type restored struct {
	Note  *string
	Count int64
}

//wasmudf:export
type Restored struct {
	Seen  udf.List[int64]
	Tally udf.Value[restored]
}

func (s *Restored) Rows(_ udf.Context, _ string, _ iter.Seq[none]) iter.Seq[Report] {
	tally, _ := s.Tally.Get()
	return report(tally.Count+1, tally.Note == nil, slices.Collect(s.Seen.All()))
}

//wasmudf:export
type OtherKind struct{ Seen udf.Value[int64] }

func (s *OtherKind) Rows(udf.Context, string, iter.Seq[none]) iter.Seq[Report] { return report() }

//wasmudf:export
type OtherKey struct{}

func (s *OtherKey) Rows(udf.Context, []byte, iter.Seq[none]) iter.Seq[Report] { return report() }

//wasmudf:export
type Route struct{}

func (s *Route) Rows(udf.Context, struct{ From, To string }, iter.Seq[none]) iter.Seq[Report] {
	return report("route")
}

//wasmudf:export
type Reversed struct{}

func (s *Reversed) Rows(udf.Context, struct{ To, From string }, iter.Seq[none]) iter.Seq[Report] {
	return report()
}
