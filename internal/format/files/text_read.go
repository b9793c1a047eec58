package files

import (
	"github.com/wasmudf/wasmudf/internal/format/guard"
	"github.com/wasmudf/wasmudf/internal/format/text"
)

var syntaxes = map[Format]text.Syntax{CSV: text.CSV, TSV: text.TSV, JSONLines: text.JSONLines}

// newTextDecoder leaves the format to the content if it is "".
func newTextDecoder(in *source, format Format, options ReadOptions) (guard.Decoder, error) {
	// An extension is only a hint at the delimiter.
	if options.Format == TSV && options.Text.Delimiter == 0 {
		options.Text.Delimiter = '\t'
	}
	options.Text.Workers = options.Workers
	again, err := in.repeatable()
	if err != nil {
		return nil, err
	}
	table, err := text.Open(again, syntaxes[format], options.Text)
	if err != nil {
		return nil, err
	}
	return table, nil
}

// IsText reports whether the reader reads CSV, TSV or JSON.
func (r *Reader) IsText() bool {
	_, is := r.in.Decoder.(*text.Table)
	return is
}

// Blank reports whether a column of a text file has no values to show its type.
func (r *Reader) Blank(column int) bool {
	table, ok := r.in.Decoder.(*text.Table)
	return ok && table.Blank(column)
}

// ColumnName gives the name that a wanted column has in the reader. It differs only where
// a text file's column was wanted under several spellings.
func (r *Reader) ColumnName(wanted string) string {
	if d, ok := r.in.Decoder.(*text.Table); ok {
		return d.Name(wanted)
	}
	return wanted
}
