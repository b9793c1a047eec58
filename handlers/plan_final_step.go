package handlers

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// finalStep merges and finishes the partials that the input has.
func (f *flow) finalStep(calls []*call) (output, error) {
	var partials []int
	for _, c := range calls {
		if err := c.bindWithoutRows(); err != nil {
			return output{}, err
		}
		for _, field := range []arrow.Field{c.Partial, c.ErrorField()} {
			slot, err := f.partialColumn(c, field)
			if err != nil {
				return output{}, c.Named(err)
			}
			partials = append(partials, slot)
		}
	}
	key, err := f.key(calls[0], f.planner.GroupBy)
	if err != nil {
		return output{}, err
	}
	if f.hashes && len(key.By) > 0 {
		f.keep(partials, key.By)
		f.fold(calls, key, partials, 1)
		f.restoreKeys(key)
	} else if err := f.group(calls[0], key, partials, 1); err != nil {
		return output{}, err
	}
	return f.groupRows(key, calls, f.finish(calls, len(key.Report), partials))
}

// bindWithoutRows binds a call that will only merge. To the guest, an argument of any type then has the null type.
func (c *call) bindWithoutRows() (err error) {
	fields := make([]arrow.Field, len(c.columnParams()))
	for i, param := range c.columnParams() {
		if param.Format == abi.AnyFormat {
			param.Format = types.Format(arrow.Null)
		}
		param.Nullable = true
		if fields[i], err = c.Declared(param); err != nil {
			return err
		}
	}
	c.Request.Input = arrow.StructOf(fields...)
	return c.bind()
}

// partialColumn returns the slot of the input's column with a field's name. One of errors may be missing.
func (f *flow) partialColumn(c *call, field arrow.Field) (int, error) {
	if field.Name != c.Partial.Name && (!f.schema.HasField(field.Name) || slices.Contains(f.planner.GroupBy, field.Name)) {
		f.then(func(s chunk.Stream) chunk.Stream { return s.Edit(f.planner.appendNoErrors) })
		return f.add(field), nil
	}
	slot, err := f.column(field.Name)
	if err != nil {
		return 0, err
	}
	return f.convert(c, slot, field)
}

func (p *planner) appendNoErrors(c *chunk.Chunk) error {
	none, err := arrays.Gather(p.Allocator, arrow.BinaryTypes.String, nil, arrays.AppendSpan(nil, arrays.Null, 0, c.Rows))
	if err == nil {
		c.Columns = append(c.Columns, none)
	}
	return err
}
