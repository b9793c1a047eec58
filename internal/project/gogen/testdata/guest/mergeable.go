package guest

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// strictSum has a partial of fixed width. Add fails on a negative value and panics on 13, Merge
// fails beyond 100, and Result fails on its constant.
//
//wasmudf:export
type strictSum struct{ Sum int64 }

func (s *strictSum) Add(v int64) error {
	if v == 13 {
		panic("unlucky")
	}
	if v < 0 {
		return fmt.Errorf("add%d", v)
	}
	s.Sum += v
	return nil
}

func (s *strictSum) Merge(later *strictSum) error {
	if s.Sum += later.Sum; s.Sum > 100 {
		return errors.New("merge")
	}
	return nil
}

func (s strictSum) Result(refused int64) (int64, error) {
	if s.Sum == refused {
		return 0, errors.New("result")
	}
	return s.Sum, nil
}

//wasmudf:export
type rowCount struct{ N int }

func (c *rowCount) Add()                 { c.N++ }
func (c *rowCount) Merge(later rowCount) { c.N += later.N }
func (c *rowCount) Result() int          { return c.N }

//wasmudf:export
type nullCount struct{ N int }

func (c *nullCount) Add(v udf.Column[int64]) error {
	if v.Value(0) < 0 {
		return errors.New("negative")
	}
	c.N += v.NullCount()
	return nil
}

func (c *nullCount) Merge(later nullCount) { c.N += later.N }
func (c *nullCount) Result() int           { return c.N }

// collect keeps its input in every kind of field, and writes over the later partial when it is done.
//
//wasmudf:export
type collect struct {
	Bytes  []byte
	Inner  struct{ Texts []*string }
	Counts map[string]int
	Last   *time.Duration
}

func (c *collect) Add(text *string, n int64) {
	later := collect{Last: new(time.Duration(n))}
	if later.Inner.Texts = []*string{text}; text != nil {
		later.Bytes, later.Counts = []byte(*text), map[string]int{*text: 1}
	}
	c.Merge(later)
}

func (c *collect) Merge(later collect) {
	c.Bytes = append(c.Bytes, later.Bytes...)
	c.Inner.Texts = append(c.Inner.Texts, later.Inner.Texts...)
	for text, n := range later.Counts {
		if c.Counts == nil {
			c.Counts = map[string]int{}
		}
		c.Counts[text] += n
	}
	if later.Last != nil {
		c.Last = later.Last
	}
	clear(later.Bytes)
	clear(later.Inner.Texts)
}

func (c *collect) Result() string {
	if c.Bytes == nil && c.Inner.Texts == nil && c.Counts == nil && c.Last == nil {
		return "zero"
	}
	texts := ""
	for _, text := range c.Inner.Texts {
		if text == nil {
			text = new("-")
		}
		texts += *text
	}
	return fmt.Sprintf("%s/%s/%v/%v", c.Bytes, texts, c.Counts, c.Last)
}

// digits is a sketch. It cannot marshal its zero value or a 7, panics on an 8 and cannot read a 9.
type digits struct{ text string }

func (d *digits) MarshalBinary() ([]byte, error) {
	if strings.Contains(d.text, "8") {
		panic("eight")
	}
	if d.text == "" || strings.Contains(d.text, "7") {
		return nil, errors.New("seven")
	}
	return []byte(d.text), nil
}

func (d *digits) UnmarshalBinary(data []byte) error {
	if d.text += string(data); strings.Contains(d.text, "9") {
		return errors.New("nine")
	}
	return nil
}

//wasmudf:export
type sketches struct {
	ByParity map[int64]digits
	All      digits
	First    *netip.Addr
}

func (s *sketches) Add(v int64) {
	d := digits{strconv.FormatInt(v, 10)}
	s.Merge(sketches{map[int64]digits{v % 2: d}, d, new(netip.AddrFrom4([4]byte{3: byte(v)}))})
}

func (s *sketches) Merge(later sketches) {
	if s.First == nil {
		*s = later
		return
	}
	s.All.text += later.All.text
	for parity, d := range later.ByParity {
		s.ByParity[parity] = digits{s.ByParity[parity].text + d.text}
	}
}

func (s *sketches) Result() string {
	return fmt.Sprintf("%s/%s/%s/%v", s.All.text, s.ByParity[0].text, s.ByParity[1].text, s.First)
}

// mallocsMerged gives the count at its Result, or else that at its Add.
//
//wasmudf:export
type mallocsMerged struct{ V, Mallocs int64 }

func (m *mallocsMerged) Add(v int64)               { m.V, m.Mallocs = v, mallocsAt(v) }
func (m *mallocsMerged) Merge(later mallocsMerged) { *m = later }

func (m *mallocsMerged) Result(now bool) int64 {
	if now {
		return mallocsAt(m.V)
	}
	return m.Mallocs
}
