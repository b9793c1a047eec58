// Package guest has the functions that the Python tests need beyond the conformance guest's.
package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

var hoard [][]byte

// Misbehave gives n unless it is asked to fail in some way.
//
//wasmudf:export
func Misbehave(how string, n int64) int64 {
	for how == "spin" {
		n++
	}
	for how == "grow" {
		hoard = append(hoard, make([]byte, 8<<20))
	}
	if how == "panic" {
		panic("as asked")
	}
	return n
}

// Read gives a side file's text.
//
//wasmudf:export
func Read(name string) (string, error) {
	text, err := os.ReadFile(name)
	return string(text), err
}

// Text is that of a side file.
type Text struct{ Text string }

// ReadGroup reads the side file that its key names.
//
//wasmudf:export
func ReadGroup(name string, _ udf.Rows[struct{}]) ([]Text, error) {
	text, err := Read(name)
	return []Text{{text}}, err
}

// ReadStream is ReadGroup as a stateful function.
//
//wasmudf:export
type ReadStream struct{}

// Rows gives the file's text once for each micro-batch.
func (*ReadStream) Rows(_ udf.Context, name string, _ iter.Seq[struct{}]) ([]Text, error) {
	return ReadGroup(name, nil)
}

var instance = rand.Int64()

// Instance differs from instance to instance.
//
//wasmudf:export
func Instance() int64 { return instance }

// Label puts a constant before each number.
//
//wasmudf:export
func Label(n udf.Column[int64], prefix string) udf.Column[string] {
	labels := make([]string, n.Len())
	for i := range labels {
		labels[i] = prefix + strconv.FormatInt(n.Value(i), 10)
	}
	return udf.NewColumn(labels, nil)
}

// Sale has the types that Python could change on the way.
type Sale struct {
	K     float64
	At    time.Time
	Day   udf.Date
	Price udf.Decimal `udf:",scale=2,precision=9"`
	Tags  []string
}

// NumberedSale is a Sale and its place among its key's.
type NumberedSale struct {
	K      float64
	At     time.Time
	Day    udf.Date
	Price  udf.Decimal `udf:",scale=2,precision=9"`
	Tags   []string
	Number int64
}

// Numbered counts each key's sales.
//
//wasmudf:export
type Numbered struct{ Count udf.Value[int64] }

// Rows numbers the new ones.
func (n *Numbered) Rows(_ udf.Context, _ float64, sales iter.Seq[Sale]) (out []NumberedSale) {
	count, _ := n.Count.Get()
	for s := range sales {
		count++
		out = append(out, NumberedSale{s.K, s.At, s.Day, s.Price, s.Tags, count})
	}
	n.Count.Set(count)
	return out
}

// Item is a struct to nest.
type Item struct {
	Name *string
	At   *time.Time
}

// Order has the nested types, and a name that Python's Row cannot take as a keyword.
type Order struct {
	At     time.Time
	Counts map[string]int64
	Items  []*Item
	Cls    []byte
}

// Unpack gives its arguments as one row.
//
//wasmudf:export
func Unpack(at time.Time, counts map[string]int64, items []*Item, cls []byte) iter.Seq[Order] {
	return func(yield func(Order) bool) { yield(Order{at, counts, items, cls}) }
}

// Same gives its argument.
//
//wasmudf:export
func Same(order *Order) *Order { return order }

// Relay gives its rows.
//
//wasmudf:export
type Relay struct{ Seen udf.Value[bool] }

// Rows passes them on.
func (*Relay) Rows(_ udf.Context, _ int64, orders iter.Seq[Order]) iter.Seq[Order] { return orders }

// Group is a key and its number of rows.
type Group struct {
	K    bool
	Rows int64
}

// Size counts the rows of a key that many numbers cast to.
//
//wasmudf:export
func Size(key bool, rows udf.Rows[struct{}]) []Group { return []Group{{key, int64(len(rows))}} }

// Noise draws from 0 to 1.
//
//wasmudf:export
func Noise(int64) float64 { return rand.Float64() }

// Micros gives an instant as a number.
//
//wasmudf:export
func Micros(at time.Time) int64 { return at.UnixMicro() }

// Instant gives a number as an instant.
//
//wasmudf:export
func Instant(micros int64) time.Time { return time.UnixMicro(micros) }

// Day gives its date.
//
//wasmudf:export
func Day(day udf.Date) udf.Date { return day }

// Since gives the seconds from a constant to each instant.
//
//wasmudf:export
func Since(at udf.Column[time.Time], start time.Time) udf.Column[int64] {
	seconds := make([]int64, at.Len())
	for i := range seconds {
		seconds[i] = at.Value(i).Unix() - start.Unix()
	}
	return udf.NewColumn(seconds, nil)
}

// Check has a parameter with the name of an option, and fails unless that is true.
//
//wasmudf:export
func Check(onError bool) (bool, error) {
	if !onError {
		return false, errors.New("as asked")
	}
	return true, nil
}

// Moment is an instant and its number of rows.
type Moment struct {
	At   time.Time
	Rows int64
}

// Tally counts the rows of each instant.
//
//wasmudf:export
type Tally struct{ Count udf.Value[int64] }

// Rows adds the new ones.
func (t *Tally) Rows(_ udf.Context, at time.Time, rows iter.Seq[struct{}]) []Moment {
	count, _ := t.Count.Get()
	for range rows {
		count++
	}
	t.Count.Set(count)
	return []Moment{{at, count}}
}

// Spell counts the rows of a key that is a length of time.
//
//wasmudf:export
func Spell(_ time.Duration, rows udf.Rows[struct{}]) []Group {
	return []Group{{true, int64(len(rows))}}
}

// Half counts the rows of a key that Spark has no type for.
//
//wasmudf:export key:bits=16
func Half(key float32, rows udf.Rows[struct{}]) []Group { return []Group{{key != 0, int64(len(rows))}} }

// Clock gives its time, which has no zone.
//
//wasmudf:export at:zoneless return:zoneless
func Clock(at time.Time) time.Time { return at }

// Repeat gives each number several times, and fails for one below zero.
//
//wasmudf:export
func Repeat(n, times int64) iter.Seq2[Number, error] {
	return func(yield func(Number, error) bool) {
		if n < 0 {
			yield(Number{}, errors.New("below zero"))
			return
		}
		for range times {
			if !yield(Number{n}, nil) {
				return
			}
		}
	}
}

// Number is a row.
type Number struct{ N int64 }

// Span is the times of a group's first and last rows.
type Span struct {
	K           float64
	First, Last time.Time
}

// Ends needs its rows in order.
//
//wasmudf:export
func Ends(k float64, rows udf.Rows[struct{ At time.Time }]) []Span {
	return []Span{{k, rows[0].At, rows[len(rows)-1].At}}
}

// Count has no key, and reads no column.
//
//wasmudf:export
func Count(_ struct{}, rows udf.Rows[struct{}]) []Number { return []Number{{int64(len(rows))}} }

// Exotic has the types that Spark lacks or would change.
type Exotic struct {
	Big    uint64
	Half   float32 `udf:",bits=16"`
	Bits   float64
	Nanos  time.Time    `udf:",unit=ns,zone=Europe/Oslo"`
	Wide   udf.Decimal  `udf:",scale=2,bits=256,precision=50"`
	Months udf.Interval `udf:",unit=month"`
	Span   udf.Interval
	Pairs  []*[2]uint16
	Zeros  [2]int8
	Code   *[3]byte
	ByKey  map[uint8]*Item
	None   udf.Null
	Empty  struct{}
	Set    bool
}

func exotic(n int64) Exotic {
	e := Exotic{
		Big: math.MaxUint64 - uint64(n), Half: -0.5, Bits: math.Float64frombits(0xfff8_0000_0000_0100 + uint64(n)),
		Nanos: time.Unix(0, n), Wide: udf.NewDecimal(n, 2), Months: udf.Interval{Months: 1}, Span: udf.Interval{Days: 2},
		Pairs: []*[2]uint16{nil, {math.MaxUint16, uint16(n)}}, ByKey: map[uint8]*Item{200: nil, 3: {}}, Set: true,
	}
	if n%2 == 0 {
		e.Code = &[3]byte{0xff, 0, byte(n)}
	}
	return e
}

func (e Exotic) text() string {
	bits := math.Float64bits(e.Bits)
	e.Bits, e.Nanos = 0, e.Nanos.UTC()
	text, _ := json.Marshal(e)
	return fmt.Sprint(string(text), bits, e.Wide)
}

// Intact counts the numbers whose partial results came through as they were made.
//
//wasmudf:export
type Intact struct {
	Numbers []int64
	Made    []Exotic
	Absent  *Exotic
}

// Add takes a number.
func (s *Intact) Add(n int64) { s.Merge(Intact{Numbers: []int64{n}, Made: []Exotic{exotic(n)}}) }

// Merge appends.
func (s *Intact) Merge(later Intact) {
	s.Numbers, s.Made = append(s.Numbers, later.Numbers...), append(s.Made, later.Made...)
}

// Result counts.
func (s *Intact) Result() (count int64) {
	for i, n := range s.Numbers {
		if s.Made[i].text() == exotic(n).text() {
			count++
		}
	}
	return count
}
