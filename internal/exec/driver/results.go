package driver

import (
	"cmp"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/column/validate"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// The checks here are those that every eval type shares. The transfer package has already held
// the emitted arrays to the declared type.

// ResultFields are the columns that the bound call gives: the value or its fields, and then any errors.
func (c *Call) ResultFields() []arrow.Field {
	fields := []arrow.Field{c.Result}
	if c.Traits.EmitsRows() {
		fields = types.Children(c.Result.Type)
		for i := range fields {
			fields[i].Nullable = fields[i].Nullable || c.NullOnError
		}
	}
	if c.NullOnError {
		fields = append(fields, c.ErrorField())
	}
	return fields
}

// ErrorField is that of the column with the texts of row errors.
func (c *Call) ErrorField() arrow.Field {
	return arrow.Field{Name: c.resultName() + "_error", Type: arrow.BinaryTypes.String, Nullable: true}
}

// accept checks an emission and gives its result columns to take, which borrows them. If a row
// fails the run, take first gets the rows before it.
func (t *task) accept(e transfer.Emission, take func(*chunk.Chunk) error) error {
	c := t.call
	if len(e.Errors) > 0 && !c.Traits.HasRowErrors() {
		return c.Broke("it emitted row errors, which a %s function cannot", c.Spec.EvalType)
	}
	if nulls := arrays.Nulls(e.Rows, 0, e.Rows.Len()) - len(e.Errors); nulls > 0 && !c.emits.Nullable {
		return c.Broke("its result is declared non-nullable, but it emitted %s", fault.Count(nulls, "null"))
	}
	good := e.Rows.Len()
	var failure error
	if len(e.Errors) > 0 && !c.NullOnError {
		good = e.Errors[0].Row
		failure = t.failure(e, good, c.Errorf(fault.ErrFunction, "%s", e.Errors[0].Message))
	}
	for good > 0 {
		columns, err := c.resultColumns(t.columns[:0], e, good)
		if err == nil {
			t.columns, t.results = columns, chunk.Chunk{Columns: columns, Rows: good, Oversize: int(e.Bytes) / (2 * c.env.Limits.Bytes)}
			return cmp.Or(t.lendResults(take), failure)
		}
		bad := (*fault.Error)(nil)
		if !errors.As(err, &bad) || bad.Row == 0 {
			return err
		}
		good = int(bad.Row - 1)
		failure = t.failure(e, good, c.Errorf(fault.ErrFunction, "its result does not fit the type asked for: %s", bad.Message))
	}
	return failure
}

func (t *task) lendResults(take func(*chunk.Chunk) error) error {
	defer clear(t.columns)
	defer t.results.Release()
	return take(&t.results)
}

// resultColumns gives those of an emission's first rows. It may put them in columns, which is empty.
func (c *Call) resultColumns(columns []arrow.ArrayData, e transfer.Emission, rows int) (_ []arrow.ArrayData, err error) {
	mem := c.env.Allocator
	value := arrays.Slice(e.Rows, 0, rows)
	defer value.Release()
	if c.Type != nil {
		if value, err = cast.Field(mem, value, c.emits, c.plain); err != nil {
			return nil, err
		}
		defer value.Release()
		if err = validate.Nulls(value, arrow.Field{Type: c.plain.Type, Nullable: true}); err != nil {
			return nil, err
		}
	}
	if c.extended {
		value = arrays.Relabel(value, c.Result.Type)
		defer value.Release()
	}
	switch {
	case !c.Traits.EmitsRows():
		columns = append(columns, arrays.Slice(value, 0, rows))
	case arrays.Nulls(value, 0, rows) == 0:
		columns = arrays.Fields(value)
	default:
		// A copy hands a failed row's null down to its fields.
		if value, err = arrays.Copy(mem, arrow.StructOf(c.ResultFields()[:len(value.Children())]...), value); err != nil {
			return nil, err
		}
		defer value.Release()
		columns = arrays.Fields(value)
	}
	if c.NullOnError {
		texts, err := c.errorColumn(e.Errors, rows)
		if err != nil {
			arrays.Release(columns...)
			return nil, err
		}
		columns = append(columns, texts)
	}
	return columns, nil
}

func (c *Call) errorColumn(rowErrors []transfer.RowError, rows int) (arrow.ArrayData, error) {
	mem, text := c.env.Allocator, arrow.BinaryTypes.String
	var messages []string
	var spans []arrays.Span
	next := 0
	for i, e := range rowErrors {
		if e.Row < rows {
			spans = arrays.AppendSpan(arrays.AppendSpan(spans, arrays.Null, 0, e.Row-next), 0, i, 1)
			messages, next = append(messages, e.Message), e.Row+1
		}
	}
	spans = arrays.AppendSpan(spans, arrays.Null, 0, rows-next)
	if messages == nil {
		return arrays.Gather(mem, text, nil, spans)
	}
	source, err := arrays.FromTexts(mem, text, messages, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	defer source.Release()
	return arrays.Gather(mem, text, []arrow.ArrayData{source}, spans)
}

// noResults returns the call's result columns without rows. They need no release.
func (c *Call) noResults() (*chunk.Chunk, error) {
	out := &chunk.Chunk{}
	for _, field := range c.ResultFields() {
		column, err := arrays.Gather(memory.NewGoAllocator(), field.Type, nil, nil)
		if err != nil {
			return nil, err
		}
		out.Columns = append(out.Columns, column)
	}
	return out, nil
}
