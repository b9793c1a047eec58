package handlers

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// arguments plans a call's column arguments as its input stream. It returns the error columns of
// the calls nested in them.
func (f *flow) arguments(c *call) (errorSlots []int, err error) {
	fields := make([]arrow.Field, len(c.columnParams()))
	for i, param := range c.columnParams() {
		var slot int
		switch c.args[i].kind {
		case columnArg:
			slot, err = f.column(c.args[i].column)
		case constantArg:
			slot, err = f.broadcast(c, i)
		case nestedArg:
			inner := c.nested[i]
			// Only a scalar's output has a row to hold the inner call's error.
			inner.NullOnError = c.NullOnError && c.Traits.IsScalar()
			var r result
			if r, err = f.scalar(inner); err == nil {
				slot, errorSlots = r.slots[0], append(errorSlots, r.slots[1:]...)
			}
		}
		if err == nil {
			slot, fields[i], err = f.convertDeclared(c, slot, param, true)
		}
		if err != nil {
			return nil, c.Named(err)
		}
		if mayBeAbsent(param) {
			fields[i].Name = param.Name // which tells the guest what was passed
		}
		c.ArgumentNames = append(c.ArgumentNames, f.fields[slot].Name)
		c.Slots[wire.StreamInput] = append(c.Slots[wire.StreamInput], slot)
	}
	c.Request.Input = arrow.StructOf(fields...)
	return errorSlots, nil
}

// broadcast adds a column that repeats a constant argument.
func (f *flow) broadcast(c *call, arg int) (int, error) {
	param := c.params[arg]
	param.Nullable = true
	value, err := c.constant(arg, param)
	if err != nil {
		return 0, err
	}
	size := max(arrays.Size(value, 0, 1, maxBatchBytes), 1)
	f.added += size
	repeated := &repeater{planner: f.planner, value: value}
	f.then(func(s chunk.Stream) chunk.Stream {
		limits := f.batchLimits()
		most := min(limits.Rows, max(limits.Bytes/size, 1))
		return s.Each(func(rows *chunk.Chunk, yield chunk.Yield) error {
			column, err := repeated.get(most)
			for start := 0; start < rows.Rows && err == nil; start += most {
				out := rows.Slice(start, min(start+most, rows.Rows))
				out.Columns = append(out.Columns, arrays.Slice(column, 0, out.Rows))
				err = yield(out)
			}
			return err
		})
	})
	return f.add(arrow.Field{Name: param.Name, Type: value.DataType(), Nullable: true}), nil
}

// rows plans the columns of a declared row as one of a call's streams.
func (f *flow) rows(c *call, stream wire.Stream, row *abi.Field) (*arrow.StructType, error) {
	if row == nil || row.Format != "+s" && row.Format != abi.AnyFormat {
		return nil, c.badModule("its manifest entry does not declare the rows of the %s", f.name)
	}
	var names []string
	if row.Format != abi.AnyFormat {
		names = []string{}
		for _, child := range row.Children {
			names = append(names, child.Name)
		}
	}
	slots, err := f.columns(names)
	if err != nil {
		return nil, c.Named(err)
	}
	fields := make([]arrow.Field, len(slots))
	for i := range slots {
		declared := *row
		if names != nil {
			declared = row.Children[i]
		}
		if slots[i], fields[i], err = f.convertDeclared(c, slots[i], declared, false); err != nil {
			return nil, err
		}
	}
	c.Slots[stream] = slots
	return arrow.StructOf(fields...), nil
}
