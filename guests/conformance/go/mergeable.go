package main

import (
	"errors"
	"math/bits"
	"strings"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Average is the mean of the values that are not null, or null if there are none.
//
//wasmudf:export
type Average struct {
	Sum float64
	N   int64
}

func (a *Average) Add(v float64) {
	a.Sum += v
	a.N++
}

func (a *Average) Merge(later Average) {
	a.Sum += later.Sum
	a.N += later.N
}

func (a *Average) Result() *float64 {
	if a.N == 0 {
		return nil
	}
	return new(a.Sum / float64(a.N))
}

// CheckedSum is the sum of the values that are not null. It fails where that leaves an int64.
//
//wasmudf:export
type CheckedSum struct{ Sum int64 }

var errOverflow = errors.New("overflow")

func (c *CheckedSum) Add(v int64) error {
	sum := c.Sum + v
	if (sum < c.Sum) != (v < 0) {
		return errOverflow
	}
	c.Sum = sum
	return nil
}

func (c *CheckedSum) Merge(later CheckedSum) error { return c.Add(later.Sum) }

func (c *CheckedSum) Result() int64 { return c.Sum }

// Dot is the sum of a times b over the rows that have both.
//
//wasmudf:export
type Dot struct{ Sum float64 }

func (d *Dot) Add(a, b udf.Column[float64]) {
	var sum float64
	for i := range a.Len() {
		if !a.IsNull(i) && !b.IsNull(i) {
			sum += a.Value(i) * b.Value(i)
		}
	}
	d.Sum += sum
}

func (d *Dot) Merge(later Dot) { d.Sum += later.Sum }

func (d *Dot) Result() float64 { return d.Sum }

// Joined is the texts that are not null, in order, with a separator between them.
//
//wasmudf:export
type Joined struct{ Parts []string }

func (j *Joined) Add(text string) { j.Parts = append(j.Parts, text) }

func (j *Joined) Merge(later Joined) { j.Parts = append(j.Parts, later.Parts...) }

func (j *Joined) Result(separator string) string { return strings.Join(j.Parts, separator) }

// MostCommon is the most frequent text, and of those the least. It is null if there are none.
//
//wasmudf:export
type MostCommon struct{ Counts map[string]int64 }

func (m *MostCommon) Add(text string) { m.count(text, 1) }

func (m *MostCommon) Merge(later MostCommon) {
	for text, n := range later.Counts {
		m.count(text, n)
	}
}

func (m *MostCommon) count(text string, n int64) {
	if m.Counts == nil {
		m.Counts = map[string]int64{}
	}
	m.Counts[text] += n
}

func (m *MostCommon) Result() *string {
	if len(m.Counts) == 0 {
		return nil
	}
	best, most := "", int64(0)
	for text, n := range m.Counts {
		if n > most || n == most && text < best {
			best, most = text, n
		}
	}
	return &best
}

// Residues is how many different low bytes the values have.
//
//wasmudf:export
type Residues struct{ Bits []byte }

func (r *Residues) Add(v int64) { r.set(int(byte(v)/8), 1<<(byte(v)%8)) }

func (r *Residues) Merge(later Residues) {
	for i, b := range later.Bits {
		r.set(i, b)
	}
}

func (r *Residues) set(i int, mask byte) {
	if r.Bits == nil {
		r.Bits = make([]byte, 256/8)
	}
	r.Bits[i] |= mask
}

func (r *Residues) Result() int64 {
	n := 0
	for _, b := range r.Bits {
		n += bits.OnesCount8(b)
	}
	return int64(n)
}
