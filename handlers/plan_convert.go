package handlers

import (
	"bytes"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/column/validate"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/runtime"
)

// Columns are converted before any regrouping, while a bad value's row number is still known.

// plain returns the field that a slot has once decoded.
func (f *flow) plain(c *call, slot int) (arrow.Field, error) {
	field, err := types.Plain(f.fields[slot])
	if err != nil {
		return field, f.blame(c, slot, usage("%v", err), 0)
	}
	return field, nil
}

// passable is plain for a function that takes the column in its own type.
func (f *flow) passable(c *call, slot int) (arrow.Field, error) {
	field, err := f.plain(c, slot)
	if err != nil {
		return field, err
	}
	if err := types.CheckPassable(field); err != nil {
		return field, f.blame(c, slot, fault.Errorf(fault.ErrInput, "%v", err), 0)
	}
	return field, nil
}

// convertDeclared gives a slot the type that the function declares for it.
func (f *flow) convertDeclared(c *call, slot int, declared abi.Field, passNulls bool) (int, arrow.Field, error) {
	var to arrow.Field
	err := f.planner.env.Context.Err()
	if err != nil {
		return 0, to, err
	}
	if declared.Format == abi.AnyFormat {
		to, err = f.passable(c, slot)
	} else {
		to, err = c.Declared(declared)
	}
	if err != nil {
		return 0, to, err
	}
	to.Nullable = to.Nullable || passNulls
	slot, err = f.convert(c, slot, to)
	return slot, to, err
}

// convert returns a slot that has another's values in a plain type. It refuses the values that to forbids,
// which would be held against a function that gave them back.
func (f *flow) convert(c *call, slot int, to arrow.Field) (int, error) {
	converted, err := f.castField(c, slot, to)
	if err != nil {
		return 0, err
	}
	if !to.Nullable || len(types.Children(to.Type)) > 0 {
		f.eachColumn(c, slot, func(rows *chunk.Chunk) error { return validate.Nulls(rows.Columns[converted], to) })
	}
	if types.Has(to, func(f arrow.Field) bool { return arrow.IsDecimal(f.Type.ID()) }) {
		f.eachColumn(c, slot, func(rows *chunk.Chunk) error { return validate.Precision(rows.Columns[converted]) })
	}
	return converted, nil
}

func (f *flow) cast(c *call, slot int, to arrow.DataType) (int, error) {
	return f.castField(c, slot, arrow.Field{Type: to})
}

func (f *flow) castField(c *call, slot int, to arrow.Field) (int, error) {
	from, err := f.plain(c, slot)
	if err != nil {
		return 0, err
	}
	// The slot keeps its extension for as long as it keeps its type.
	result := arrow.Field{Name: from.Name, Type: to.Type, Nullable: from.Nullable, Metadata: to.Metadata}
	if arrow.TypeEqual(from.Type, to.Type) {
		result.Metadata = from.Metadata
	}
	// A bool8 is copied, so that true is always 1.
	if arrow.TypeEqual(f.fields[slot].Type, to.Type) && !types.Has(from, func(f arrow.Field) bool { return types.MeaningOf(f) == types.Bool8 }) {
		return slot, nil
	}
	for _, have := range f.casts[slot] {
		if arrow.TypeEqual(f.fields[have].Type, to.Type, arrow.CheckMetadata()) && f.fields[have].Metadata.Equal(result.Metadata) {
			return have, nil
		}
	}
	if err := cast.CheckField(from, to); err != nil {
		return 0, f.blame(c, slot, err, 0)
	}
	mem, encoded := f.planner.Allocator, !arrow.TypeEqual(from.Type, f.fields[slot].Type)
	added := padding(from.Type, to.Type)
	f.added += added
	f.planner.padding += added
	f.eachColumn(c, slot, func(rows *chunk.Chunk) (err error) {
		data := rows.Columns[slot]
		if f.isCoded(slot, data) {
			rows.Columns = append(rows.Columns, arrays.Slice(data, 0, rows.Rows))
			return nil
		}
		if encoded {
			if data, err = arrays.Copy(mem, from.Type, data); err != nil {
				return err
			}
			defer data.Release()
		}
		if data, err = f.planner.castRows(data, from, to, added); err == nil {
			rows.Columns = append(rows.Columns, data)
		}
		return err
	})
	converted := f.add(result)
	f.casts[slot] = append(f.casts[slot], converted)
	return converted, nil
}

// joinZeros returns a slot that has 0.0 for each -0.0 of a plain one, as text would make two keys of them.
func (f *flow) joinZeros(c *call, slot int) int {
	field, mem := f.fields[slot], f.planner.Allocator
	if !arrow.IsFloating(field.Type.ID()) {
		return slot
	}
	negativeZero := append(make([]byte, types.Width(field.Type)-1), 0x80)
	f.eachColumn(c, slot, func(rows *chunk.Chunk) error {
		copied, err := arrays.Copy(mem, field.Type, rows.Columns[slot])
		if err != nil {
			return err
		}
		for value := range slices.Chunk(arrays.Buffer(copied, 1), len(negativeZero)) {
			if bytes.Equal(value, negativeZero) {
				clear(value)
			}
		}
		rows.Columns = append(rows.Columns, copied)
		return nil
	})
	return f.add(field)
}

// eachColumn adds a stage that edits each chunk on account of one slot. The rows before a bad one
// go on first, so that the error a run ends with does not depend on where batches are cut. A chunk that
// the edit would make too large is halved.
func (f *flow) eachColumn(c *call, slot int, edit func(*chunk.Chunk) error) {
	var step func(rows *chunk.Chunk, yield chunk.Yield) error
	step = func(rows *chunk.Chunk, yield chunk.Yield) error {
		out := rows.Slice(0, rows.Rows)
		err := edit(out)
		if err == nil {
			return yield(out)
		}
		out.Release()
		if half := rows.Rows / 2; half > 0 && (errors.Is(err, cast.ErrNoRoom) || errors.Is(err, arrays.ErrOverflow)) {
			first, second := rows.Slice(0, half), rows.Slice(half, rows.Rows)
			defer first.Release()
			defer second.Release()
			if err := step(first, yield); err != nil {
				return err
			}
			return step(second, yield)
		}
		if bad := (*runtime.Error)(nil); errors.As(err, &bad) && bad.Row > 1 {
			good := rows.Slice(0, int(bad.Row-1))
			defer good.Release()
			if err := step(good, yield); err != nil {
				return err
			}
		}
		return f.blame(c, slot, err, rows.FirstRow)
	}
	f.then(func(s chunk.Stream) chunk.Stream { return s.Each(step) })
}

// blame adds the function and the column to an error, and counts its row from the input's start.
func (f *flow) blame(c *call, slot int, err error, firstRow int64) error {
	return fault.Amend(err, func(e *runtime.Error) {
		e.Func, e.Column = c.Spec.Name, f.fields[slot].Name
		if e.Row > 0 {
			e.Row += firstRow
		}
		if f.name != mainInput {
			e.Message += " (in the " + f.name + ")"
		}
	})
}
