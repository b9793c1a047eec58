package handlers

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/regroup"
)

// valueRange plans the column that a range goes by.
func (f *flow) valueRange(c *call, given Range) (*regroup.Range, error) {
	if len(f.planner.OrderBy) != 1 {
		return nil, usage("a range needs exactly one column to order by")
	}
	by := f.planner.OrderBy[0]
	slot, err := f.comparableColumn(c, by.Column, "", false)
	if err != nil {
		return nil, err
	}
	unfit := func(err error) error { return usage("the range does not suit the column %q: %v", by.Column, err) }
	t := f.fields[slot].Type
	var offsets [2]*big.Rat
	for i, offset := range []any{given.From, given.To} {
		if offsets[i], err = storedSteps(offset, t); err != nil {
			return nil, unfit(err)
		}
	}
	if offsets[0] != nil && offsets[1] != nil && offsets[0].Cmp(offsets[1]) > 0 {
		return nil, usage("the range starts after its end")
	}
	r, err := regroup.NewRange(slot, t, by.Descending, offsets[0], offsets[1])
	if err != nil {
		return nil, unfit(err)
	}
	return r, nil
}

const day = 24 * time.Hour

// storedSteps gives an offset in the steps of a type's stored values, or nil for no bound.
func storedSteps(offset any, t arrow.DataType) (*big.Rat, error) {
	if offset == nil {
		return nil, nil
	}
	steps, err := exactly(offset)
	if err != nil || steps.Sign() == 0 {
		return steps, err
	}
	_, isTime := offset.(time.Duration)
	var tick time.Duration
	switch t := t.(type) {
	case *arrow.Date32Type:
		tick = day
	case *arrow.Date64Type:
		tick = time.Millisecond
	case arrow.TemporalWithUnit:
		tick = t.TimeUnit().Multiplier()
	}
	switch id := t.ID(); {
	case isTime && tick != 0:
		return steps.Quo(steps, big.NewRat(int64(tick), 1)), nil
	case id == arrow.DATE32 || id == arrow.DATE64:
		return steps.Mul(steps, big.NewRat(int64(day), int64(tick))), nil
	case tick != 0:
		return nil, fmt.Errorf("it holds %s, so an offset needs a unit, as in -30s or -7d", types.Name(t))
	case !arrow.IsInteger(id) && !arrow.IsFloating(id) && !arrow.IsDecimal(id):
		return nil, fmt.Errorf("it holds %s, which is no number or time, so an offset must be 0 or unbounded", types.Name(t))
	case isTime:
		return nil, fmt.Errorf("it holds %s, so an offset is a plain number", types.Name(t))
	case arrow.IsDecimal(id):
		scale, err := exactly(fmt.Sprintf("1e%d", t.(arrow.DecimalType).GetScale()))
		if err != nil {
			return nil, err
		}
		return steps.Mul(steps, scale), nil
	}
	return steps, nil
}

// exactly returns a new number. A float counts as it is written, so that 0.1 is a tenth to a decimal.
func exactly(offset any) (*big.Rat, error) {
	switch v := offset.(type) {
	case time.Duration:
		return big.NewRat(int64(v), 1), nil
	case int, int64, float64, string:
		if number, ok := new(big.Rat).SetString(fmt.Sprint(v)); ok {
			return number, nil
		}
	case *big.Rat:
		if v != nil {
			return new(big.Rat).Set(v), nil
		}
	}
	return nil, errors.New("an offset must be nil, a finite number or a time.Duration")
}
