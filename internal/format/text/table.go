package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/format/ahead"
)

// Table is a text file whose first pass is done.
type Table struct {
	text    *text
	options Options
	reading *reading
	columns []*column
	names   *finder
	// cells has each column's index in a row of CSV, and keys the column of each key in JSON.
	cells []int
	keys  map[string]int
	notes []string
	rows  int
	cuts  *cuts
	// start checks what is needed, before the second pass.
	start func() (blockOpener, error)

	schema *arrow.Schema
	// batchSchema has the null type for a column that is not needed.
	batchSchema *arrow.Schema
	needed      []bool
	batches     *ahead.Reader[arrow.RecordBatch]
}

// Open reads a file through, to settle its layout and types.
func Open(source Source, syntax Syntax, options Options) (*Table, error) {
	for _, name := range options.Numbers {
		options.Wants = append(slices.Clip(options.Wants), Want{Name: name, Type: arrow.PrimitiveTypes.Float64, asNumber: true})
	}
	t, err := learn(source, syntax, options)
	if err == nil && t.leansOnSkipped() {
		options.OnlyWanted = false
		t, err = learn(source, syntax, options)
	}
	if err == nil {
		err = t.settleTypes()
	}
	if err != nil {
		return nil, options.advised(err)
	}
	return t, nil
}

func learn(source Source, syntax Syntax, options Options) (*Table, error) {
	t := &Table{text: &text{source, options.Encoding}, options: options, reading: &reading{Options: options}}
	seen, framing, err := t.text.syntax()
	switch {
	case err != nil:
	case syntax == JSONLines, syntax == 0 && seen == JSONLines:
		err = t.openJSON(framing)
		if t.rows == 0 {
			t.note("it is empty, and is read as no rows") // a failed export looks the same
		}
	default:
		if err = t.openCSV(syntax); err != nil && seen == JSONLines {
			err = fmt.Errorf("%w; if the file is JSON, give --input-format jsonl", err)
		}
	}
	if err == nil {
		err = t.checkNames()
	}
	return t, err
}

// leansOnSkipped reports whether the style of a column that was skipped could change how another is read.
func (t *Table) leansOnSkipped() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.err == errSkipped }) &&
		slices.ContainsFunc(t.scalars(), func(c *column) bool {
			alone := c.scalar.judge(nil)
			for habit := range uint8(2 * doubtfulComma) {
				v := c.scalar.judge(habits{classNumber: habit, classDate: habit})
				if v.style != alone.style || v.remark != alone.remark || v.refused != alone.refused || !arrow.TypeEqual(v.dataType, alone.dataType) {
					return true
				}
			}
			return false
		})
}

func (t *Table) scalars() (scalars []*column) {
	for _, c := range t.columns {
		c.walk(func(c *column) {
			if c.isScalar() {
				scalars = append(scalars, c)
			}
		})
	}
	return scalars
}

// checkNames refuses wants that the caller would not find, where it could not tell why.
func (t *Table) checkNames() error {
	var garbled error
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		if !utf8.ValidString(c.name) {
			c.name, garbled = strings.ToValidUTF8(c.name, string(utf8.RuneError)), c.err
		}
		names[i] = c.name
	}
	t.names = newFinder(names)
	for _, w := range t.options.Wants {
		switch {
		case w.AsText || t.names.find(w.Name) >= 0:
		case garbled != nil:
			return garbled
		case w.asNumber && !t.options.OneOfSeveral:
			return fmt.Errorf("there is no column %s for --number", quote(w.Name))
		}
	}
	return nil
}

// settleTypes judges each column by itself, and then again in the light of the others.
func (t *Table) settleTypes() error {
	scalars, file := t.scalars(), habits{}
	for _, c := range scalars {
		if v := c.scalar.judge(nil); v.proves != classOpen && !v.refused {
			file[v.proves] |= v.habit
		}
	}
	var first *column // to be refused
	for _, c := range scalars {
		s := c.scalar
		s.verdict = s.judge(file)
		if within := c.parent != nil && c.parent.wants == nil; within && t.options.OneOfSeveral && c.showsNoType() {
			s.dataType = arrow.Null
		}
		if s.refused && (first == nil || s.remark.line < first.scalar.remark.line) {
			first = c
		}
	}
	if first != nil {
		return first.remark()
	}
	fields := make([]arrow.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = arrow.Field{Name: c.name, Type: c.dataType(func(s *scalar) arrow.DataType { return s.dataType }), Nullable: true}
	}
	t.schema = arrow.NewSchema(fields, nil)
	t.batchSchema, t.needed = t.schema, slices.Repeat([]bool{true}, len(fields))
	return nil
}

// showsNoType reports whether a place within JSON values has only nulls, and leaves its type to other files.
// A declared type does so too if the place is kept, as values might have given it another.
func (c *column) showsNoType() bool {
	s := c.scalar
	if s.want.Type == nil {
		return c.nesting == 0
	}
	class := classOf(s.want.Type)
	return s.want.Kept && s.values == 0 && class != classText && class != classBytes && c != c.parent.key
}

// remark gives what there is to say about a scalar column.
func (c *column) remark() error {
	r := c.scalar.remark
	return c.at(r.line, errors.New(quote(r.raw)+" "+r.text))
}

func (t *Table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// Notes say what was assumed about the file, and about its needed columns.
func (t *Table) Notes() []string {
	const most = 10
	notes := slices.Clone(t.notes)
	for i, c := range t.columns {
		c.walk(func(c *column) {
			if note := c.note(); t.needed[i] && note != "" {
				notes = append(notes, note)
			}
		})
	}
	if len(notes) > most+1 {
		notes = append(notes[:most], fmt.Sprintf("there are notes on %d more columns", len(notes)-most))
	}
	for i, note := range notes {
		notes[i] = t.options.advised(errors.New(note)).Error()
	}
	return notes
}

// Schema has every column, needed or not.
func (t *Table) Schema() *arrow.Schema { return t.schema }

// Name gives the name in the schema that a want's name stands for, or else that name itself.
func (t *Table) Name(wanted string) string {
	if i := t.names.find(wanted); i >= 0 {
		return t.columns[i].name
	}
	return wanted
}

// Blank reports whether a column has no values and is not declared as text, so that it would do as any type.
func (t *Table) Blank(column int) bool {
	c := t.columns[column]
	return c.err == nil && c.isScalar() && classOf(c.scalar.want.Type) != classText && c.scalar.values == 0
}

// Narrow says, before the first batch, that only some columns are needed. The others get the null type,
// and what is wrong with them is no error.
func (t *Table) Narrow(needed []int) {
	fields := t.schema.Fields()
	clear(t.needed)
	for _, i := range needed {
		t.needed[i] = true
	}
	for i := range fields {
		if !t.needed[i] {
			fields[i].Type = arrow.Null
		}
	}
	t.batchSchema = arrow.NewSchema(fields, nil)
}

// Next returns a batch that the caller owns, or io.EOF.
func (t *Table) Next() (arrow.RecordBatch, error) {
	if t.batches == nil {
		for i, c := range t.columns {
			if c.err != nil && t.needed[i] {
				return nil, t.options.advised(c.err)
			}
		}
		if err := t.startBlocks(); err != nil {
			return nil, err
		}
	}
	return t.batches.Next()
}

// Release ends the second pass.
func (t *Table) Release() { t.batches.Close() }
