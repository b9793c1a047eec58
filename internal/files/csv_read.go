package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// textDecoder gathers rows of text into batches.
type textDecoder struct {
	builder *array.RecordBuilder
	// appendRow adds one row to builder and returns about how many bytes it takes there, or io.EOF.
	appendRow func() (int, error)
}

func (d *textDecoder) schema() *arrow.Schema { return d.builder.Schema() }
func (d *textDecoder) release()              { d.builder.Release() }

func (d *textDecoder) next() (arrow.RecordBatch, error) {
	for rows, size := 0, 0; rows < batchRows && size < batchBytes; rows++ {
		n, err := d.appendRow()
		if err == io.EOF && rows > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		size += n
	}
	return d.builder.NewRecordBatch(), nil
}

// newCSVDecoder reads the whole file for its types, and returns a decoder that reads it again.
func newCSVDecoder(ctx context.Context, file *io.SectionReader, delimiter byte) (decoder, error) {
	rows, err := openCSV(fromStart(ctx, file), delimiter)
	if err != nil {
		return nil, err
	}
	schema, err := rows.inferSchema()
	if err != nil {
		return nil, err
	}
	if rows, err = openCSV(fromStart(ctx, file), delimiter); err != nil {
		return nil, err
	}
	if len(rows.names) != schema.NumFields() {
		return nil, errChanged
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	return &textDecoder{builder, func() (int, error) { return rows.appendRow(builder) }}, nil
}

// csvRows is the records below a header.
type csvRows struct {
	*csvScanner
	names []string
}

func openCSV(in io.Reader, delimiter byte) (*csvRows, error) {
	r := &csvRows{csvScanner: newCSVScanner(in, delimiter)}
	for len(r.cells) == 0 || r.blank() {
		if err := r.scan(); err == io.EOF {
			return nil, errors.New("the file has no header")
		} else if err != nil {
			return nil, err
		}
	}
	if err := r.checkDelimiter(); err != nil {
		return nil, err
	}
	for i, c := range r.cells {
		// A data frame's index is often saved as a first column without a name.
		if len(c.text) == 0 && i > 0 {
			return nil, fmt.Errorf("column %d has no name in line %d; the header must come first, with no title above it, and name every column", i+1, r.line)
		}
		r.names = append(r.names, string(c.text))
	}
	return r, nil
}

// checkDelimiter refuses a header that another delimiter splits at least as well. With semicolons
// and decimal commas, the rows may well have as many commas as the header.
func (r *csvRows) checkDelimiter() error {
	if first := r.cells[0]; len(r.cells) == 1 && !first.quoted {
		return otherDelimiter(first.text, r.line)
	}
	semicolons := 0
	for _, c := range r.cells {
		if !c.quoted {
			semicolons += bytes.Count(c.text, []byte(";"))
		}
	}
	if r.delimiter == ',' && semicolons >= max(1, len(r.cells)-1) {
		return otherDelimiter([]byte(";"), r.line)
	}
	return nil
}

// next reads a row that has a cell for each column, or returns io.EOF.
func (r *csvRows) next() error {
	for {
		if err := r.scan(); err != nil {
			return err
		}
		// With one column, a blank line is that column's empty cell.
		if len(r.cells) == len(r.names) {
			return nil
		}
		if r.blank() {
			continue
		}
		if len(r.names) == 1 {
			return fmt.Errorf("line %d has %d fields, but the header has 1; if that is a title, remove it", r.line, len(r.cells))
		}
		return fmt.Errorf("the header has %d fields, but line %d has %d", len(r.names), r.line, len(r.cells))
	}
}

func (r *csvRows) inferSchema() (*arrow.Schema, error) {
	seen := make([]kinds, len(r.names))
	for {
		if err := r.next(); err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		for i, c := range r.cells {
			switch {
			case seen[i]&kindText != 0:
			case len(c.text) > 0:
				seen[i] |= kindOf(c.text)
			case c.quoted:
				seen[i] |= kindEmpty
			}
		}
	}
	fields := make([]arrow.Field, len(r.names))
	for i, name := range r.names {
		fields[i] = arrow.Field{Name: name, Type: seen[i].dataType(), Nullable: true}
	}
	return arrow.NewSchema(fields, nil), nil
}

func (r *csvRows) appendRow(builder *array.RecordBuilder) (int, error) {
	if err := r.next(); err != nil {
		return 0, err
	}
	for i, c := range r.cells {
		if len(c.text) == 0 && !c.quoted {
			builder.Field(i).AppendNull()
		} else if err := appendParsed(builder.Field(i), c.text); err != nil {
			return 0, err
		}
	}
	return r.size + 8*len(r.cells), nil
}
