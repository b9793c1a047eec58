// Package stateguest does to its state what its input says, and reports what it sees.
package stateguest

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Op is one thing to do.
type Op struct {
	Op string
	N  int64
	F  float64
}

// Report is a key's state at some point.
type Report struct{ Text string }

type variables struct {
	v *udf.Value[int64]
	l *udf.List[int64]
	m *udf.Map[float64, int64]
}

func (s variables) apply(ctx udf.Context, op Op) {
	switch op.Op {
	case "add":
		v, _ := s.v.Get()
		s.v.Set(v + op.N)
	case "unset":
		s.v.Clear()
	case "append":
		s.l.Append(op.N, op.N+1)
	case "empty":
		s.l.Clear()
	case "put":
		v, _ := s.m.Get(op.F)
		s.m.Set(op.F, v+op.N)
	case "remove":
		s.m.Delete(op.F)
	case "clear":
		s.m.Clear()
	case "timer":
		ctx.SetTimer(time.UnixMilli(op.N))
	case "cancel":
		ctx.DeleteTimer(time.UnixMilli(op.N))
	case "panic":
		panic("told to")
	case "spin":
		for n := 1; n > 0; n = n%9 + 1 {
		}
	}
}

func (s variables) report(ctx udf.Context, key *float64, when string) iter.Seq[Report] {
	name, value := "null", "none"
	if key != nil {
		name = fmt.Sprint(*key)
		if *key == 0 {
			name = "0"
		}
	}
	if v, ok := s.v.Get(); ok {
		value = fmt.Sprint(v)
	}
	var entries []string
	for k, v := range s.m.All() {
		entries = append(entries, fmt.Sprint(k, "=", v))
	}
	slices.Sort(entries)
	var timers []int64
	if _, timed := ctx.ProcessingTime(); timed {
		for _, at := range ctx.Timers() {
			timers = append(timers, at.UnixMilli())
		}
	}
	return slices.Values([]Report{{fmt.Sprint(name, " ", when, " ", value, " ", slices.Collect(s.l.All()), entries, timers)}})
}

func (s variables) rows(ctx udf.Context, key *float64, ops iter.Seq[Op]) iter.Seq[Report] {
	for op := range ops {
		s.apply(ctx, op)
	}
	return s.report(ctx, key, "rows")
}

// timer changes timers as the last digit of its time says.
func (s variables) timer(ctx udf.Context, key *float64, at time.Time) iter.Seq[Report] {
	switch millis := at.UnixMilli(); (millis%10 + 10) % 10 {
	case 1:
		ctx.DeleteTimer(time.UnixMilli(millis + 1))
	case 3:
		ctx.SetTimer(at)
	case 4:
		ctx.SetTimer(time.UnixMilli(millis - 4))
		ctx.SetTimer(time.UnixMilli(millis + 1))
	case 6:
		ctx.DeleteTimer(time.UnixMilli(millis + 1))
		ctx.SetTimer(time.UnixMilli(millis + 1))
	case 8:
		ctx.SetTimer(at)
		ctx.DeleteTimer(at)
	}
	s.l.Append(at.UnixMilli())
	return s.report(ctx, key, fmt.Sprint("timer ", at.UnixMilli()))
}

// Lasting has no TTL.
//
//wasmudf:export
type Lasting struct {
	V udf.Value[int64]
	L udf.List[int64]
	M udf.Map[float64, int64]
}

func (s *Lasting) all() variables { return variables{&s.V, &s.L, &s.M} }

func (s *Lasting) InitialState(ctx udf.Context, _ *float64, op Op) { s.all().apply(ctx, op) }

func (s *Lasting) Rows(ctx udf.Context, key *float64, ops iter.Seq[Op]) iter.Seq[Report] {
	return s.all().rows(ctx, key, ops)
}

func (s *Lasting) Timer(ctx udf.Context, key *float64, at time.Time) iter.Seq[Report] {
	return s.all().timer(ctx, key, at)
}

// Expiring has a TTL on each variable.
//
//wasmudf:export
type Expiring struct {
	V udf.Value[int64]        `udf:",ttl=10ms"`
	L udf.List[int64]         `udf:",ttl=10ms"`
	M udf.Map[float64, int64] `udf:",ttl=10ms"`
}

func (s *Expiring) all() variables { return variables{&s.V, &s.L, &s.M} }

func (s *Expiring) InitialState(ctx udf.Context, _ *float64, op Op) { s.all().apply(ctx, op) }

func (s *Expiring) Rows(ctx udf.Context, key *float64, ops iter.Seq[Op]) iter.Seq[Report] {
	return s.all().rows(ctx, key, ops)
}

func (s *Expiring) Timer(ctx udf.Context, key *float64, at time.Time) iter.Seq[Report] {
	return s.all().timer(ctx, key, at)
}
