package driver

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/validate"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// invalidInput returns the error of an invalid value in the batches that a failed guest got last, or nil.
// A caller's batches are trusted, so that a run that succeeds does not pay for this check.
func (t *task) invalidInput() error {
	c := t.call
	schemas := [dataStreams]*arrow.StructType{
		wire.StreamInput: c.Request.Input, wire.StreamRight: c.Request.Right, wire.StreamInitial: c.Request.Initial,
	}
	for stream, schema := range schemas {
		rows := t.cursors[stream].current
		if rows == nil || schema == nil {
			continue
		}
		for i, slot := range c.Slots[stream][:schema.NumFields()] { // numbers may follow
			// Validation may store a null count, and other stages share the column.
			own := arrays.Relabel(rows.Columns[slot], rows.Columns[slot].DataType())
			bad, _ := errors.AsType[*fault.Error](validate.Array(own))
			own.Release()
			if bad == nil || bad.Row == 0 {
				continue
			}
			bad.Func, bad.Column, bad.Row = c.Spec.Name, schema.Field(i).Name, bad.Row+rows.FirstRow
			if c.ArgumentNames != nil {
				bad.Column = c.ArgumentNames[i]
			}
			if c.Traits.Grouped {
				bad.Row = 0 // regrouped rows have lost their numbers
			}
			return bad
		}
	}
	return nil
}
