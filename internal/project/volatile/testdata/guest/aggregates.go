package guest

import (
	"math/rand"
	"time"
)

type PureSum struct{ Sum float64 }

func (s *PureSum) Add(v float64)       { s.Sum += v }
func (s *PureSum) Merge(later PureSum) { s.Sum += later.Sum }
func (s *PureSum) Result() float64     { return s.Sum }
func (s *PureSum) Age() time.Duration  { return time.Since(time.Unix(int64(s.Sum), 0)) }

type VolatileAdd struct{ PureSum }

func (s *VolatileAdd) Add(v float64) { s.Sum += v * rand.Float64() }

type VolatileMerge struct{ PureSum }

func (s *VolatileMerge) Merge(later VolatileMerge) { s.Sum += later.Sum * rand.Float64() }

type VolatileResult struct{ PureSum }

func (s *VolatileResult) Result() time.Duration { return s.Age() }

type VolatilePromoted struct{ VolatileAdd }

type PureOverridden struct{ VolatileAdd }

func (s *PureOverridden) Add(v float64) { s.Sum += v }

type VolatileSketch struct{ Sample sample }

type sample struct{ items []byte }

func (s *sample) MarshalBinary() ([]byte, error) { return s.items[:rand.Intn(len(s.items))], nil }
