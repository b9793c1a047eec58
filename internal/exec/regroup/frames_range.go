package regroup

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// Range makes a frame of the rows whose values, in the column that orders them, lie near the row's own.
type Range struct {
	Slot       int
	descending bool
	// from and to are nil for no bound.
	from, to *point
	// narrow rounds sums to a float32.
	narrow bool
}

// point is a value on a line along which the rows ascend. Of the last three fields, a column uses one.
type point struct {
	// side is -1 or 1 for a null or a NaN, which lie beyond all numbers and are near only to their like.
	side  int
	whole decimal256.Num
	real  float64
	key   string
}

func (p *point) compare(q *point) int {
	switch {
	case p.side != q.side:
		return cmp.Compare(p.side, q.side)
	case p.whole.Less(q.whole):
		return -1
	case p.whole != q.whole:
		return 1
	case p.real != q.real:
		return cmp.Compare(p.real, q.real)
	}
	return cmp.Compare(p.key, q.key)
}

// NewRange takes offsets in the steps of a plain type's stored values, or nil for no bound. They must be 0
// unless the type is a number or a time.
func NewRange(slot int, t arrow.DataType, descending bool, from, to *big.Rat) (*Range, error) {
	r := &Range{Slot: slot, descending: descending, narrow: t.ID() == arrow.FLOAT32}
	offset := func(exact *big.Rat, up bool) (*point, error) {
		switch {
		case exact == nil:
			return nil, nil
		case !arrow.IsFloating(t.ID()):
			return &point{whole: roundOffset(exact, up)}, nil
		}
		near, _ := exact.Float64()
		if near = r.round(near); math.IsInf(near, 0) {
			return nil, fmt.Errorf("an offset is too large for %s", types.Name(t))
		}
		return &point{real: near}, nil
	}
	var fromErr, toErr error
	r.from, fromErr = offset(from, true)
	r.to, toErr = offset(to, false)
	return r, cmp.Or(fromErr, toErr)
}

// roundOffset rounds into the frame. It stops at a size that spans all decimals, and is safe to add to one.
func roundOffset(exact *big.Rat, up bool) decimal256.Num {
	n := new(big.Int).Div(exact.Num(), exact.Denom())
	if up && !exact.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	if most := new(big.Int).Lsh(big.NewInt(3), 252); n.CmpAbs(most) > 0 {
		n.Mul(most, big.NewInt(int64(n.Sign())))
	}
	return decimal256.FromBigInt(n)
}

func (r *Range) round(x float64) float64 {
	if r.narrow {
		return float64(float32(x))
	}
	return x
}

func (r *Range) moved(p point, offset *point) point {
	if p.side == 0 {
		p.whole, p.real = p.whole.Add(offset.whole), r.round(p.real+offset.real)
	}
	return p
}

// points reads a column's values.
func (r *Range) points(data arrow.ArrayData) func(row int) point {
	value := numbersOf(data)
	if value == nil {
		encode := keyorder.NewEncoder([]arrow.ArrayData{data}, []bool{r.descending})
		return func(row int) point { return point{key: string(encode(nil, row))} }
	}
	return func(row int) point {
		p := point{side: -1}
		if !arrays.IsNull(data, row) {
			p = value(row)
		}
		if math.IsNaN(p.real) {
			p = point{side: 1}
		}
		if r.descending {
			p.side, p.whole, p.real = -p.side, p.whole.Negate(), -p.real
		}
		return p
	}
}

// numbersOf reads a column of numbers or times. For any other it returns nil.
func numbersOf(data arrow.ArrayData) func(row int) point {
	switch t := data.DataType(); t.ID() {
	case arrow.FLOAT16:
		return reading(data, func(v uint16) point { return point{real: cast.FromHalf(v)} })
	case arrow.FLOAT32:
		return reading(data, func(v float32) point { return point{real: float64(v)} })
	case arrow.FLOAT64:
		return reading(data, func(v float64) point { return point{real: v} })
	case arrow.DECIMAL256:
		return reading(data, func(v decimal256.Num) point { return point{whole: v} })
	case arrow.DECIMAL128:
		return reading(data, func(v decimal128.Num) point { return point{whole: decimal256.FromDecimal128(v)} })
	case arrow.UINT64:
		return reading(data, func(v uint64) point { return point{whole: decimal256.FromU64(v)} })
	case arrow.INT64, arrow.DECIMAL64, arrow.DATE64, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION:
		return reading(data, whole[int64])
	case arrow.INT32, arrow.DECIMAL32, arrow.DATE32, arrow.TIME32:
		return reading(data, whole[int32])
	case arrow.INT8, arrow.INT16, arrow.UINT8, arrow.UINT16, arrow.UINT32:
		return func(row int) point { return whole(arrays.Integer(data, t, row)) }
	}
	return nil
}

func whole[T int32 | int64](v T) point { return point{whole: decimal256.FromI64(int64(v))} }

func reading[T any](data arrow.ArrayData, convert func(T) point) func(row int) point {
	all := arrays.Values[T](data)
	return func(row int) point { return convert(all[row]) }
}

// ranger finds the frames of a Range. Both of a frame's ends only move forwards.
type ranger struct {
	*Range
	buffer         *spill.Buffer
	own, low, high edge
}

// edge is a place in the ordering column.
type edge struct {
	place
	row   int64
	point func(row int) point
}

func (r *ranger) release() {
	if r != nil {
		r.own.rows.Release()
		r.low.rows.Release()
		r.high.rows.Release()
	}
}

// least is the first row whose value may still be read, when next is the first without a frame.
func (r *ranger) least(next int64) int64 {
	if r.from != nil {
		next = min(next, r.low.row)
	}
	if r.to != nil {
		next = min(next, r.high.row)
	}
	return next
}

func (r *ranger) read(e *edge) (point, error) {
	index, moved, err := e.seek(r.buffer, e.row)
	if err != nil {
		return point{}, err
	}
	if moved {
		e.point = r.points(e.rows.Columns[r.Slot])
	}
	return e.point(index), nil
}

// frame gives that of a row whose group is known from start up to end. It ends past that if later rows could belong to it.
func (r *ranger) frame(row, start, end int64) (from, to int64, err error) {
	r.own.row = row
	own, err := r.read(&r.own)
	from, to = start, far
	if err == nil && r.from != nil {
		from, err = r.advance(&r.low, r.moved(own, r.from), 0, start, end)
	}
	if err == nil && r.to != nil {
		if to, err = r.advance(&r.high, r.moved(own, r.to), 1, start, end); to == end {
			to++
		}
	}
	return from, to, err
}

// advance moves an edge to the first row that compares with target as stop or greater.
func (r *ranger) advance(e *edge, target point, stop int, start, end int64) (int64, error) {
	for e.row = max(e.row, start); e.row < end; e.row++ {
		if p, err := r.read(e); err != nil || p.compare(&target) >= stop {
			return e.row, err
		}
	}
	return end, nil
}
