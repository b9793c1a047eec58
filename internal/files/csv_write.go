package files

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// csvEncoder writes a null as an empty cell, and the empty string as "".
type csvEncoder struct {
	out       *bufio.Writer
	delimiter byte
}

func newCSVEncoder(out *bufio.Writer, schema *arrow.Schema, delimiter byte) (encoder, error) {
	e := csvEncoder{out, delimiter}
	var line []byte
	for i, f := range schema.Fields() {
		if i > 0 {
			line = append(line, delimiter)
		}
		// Bare, such a name could make the header look like one of another dialect.
		force := bytes.ContainsAny([]byte(f.Name), ",;|\t")
		line = e.quote(append(line, f.Name...), len(line), force)
	}
	_, err := out.Write(append(line, '\n'))
	return e, err
}

func (e csvEncoder) write(batch arrow.RecordBatch) error {
	columns := batch.Columns()
	for row := range int(batch.NumRows()) {
		line := e.out.AvailableBuffer()
		for i, column := range columns {
			if i > 0 {
				line = append(line, e.delimiter)
			}
			if a, at := resolve(column, row); a != nil {
				line = e.quote(appendText(line, a, at), len(line), false)
			}
		}
		if _, err := e.out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

// quote puts the cell line[start:] in quotes, if it needs them.
func (e csvEncoder) quote(line []byte, start int, force bool) []byte {
	special := func(c byte) bool { return c == e.delimiter || c == '"' || c == '\n' || c == '\r' }
	if !force && len(line) > start && !slices.ContainsFunc(line[start:], special) {
		return line
	}
	text := bytes.ReplaceAll(line[start:], []byte(`"`), []byte(`""`))
	return append(append(append(line[:start], '"'), text...), '"')
}

func (e csvEncoder) finish() error { return nil }
