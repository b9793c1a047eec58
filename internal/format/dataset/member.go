package dataset

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/lineage"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/format/ahead"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// member is a file whose schema is known.
type member struct {
	entry
	index      int
	schema     *arrow.Schema
	text       bool
	partitions []partition
	// blank marks its columns that have no values to show their type.
	blank []bool
	// places has the dataset's index for each of its columns, and keyed those that its folders give.
	places, keyed []int
	// open is nil while it is closed.
	open *files.Reader
}

func (d *joined) newMember(e entry) (_ *member, err error) {
	m := &member{entry: e}
	if m.partitions, err = partitionsOf(e.path); err != nil {
		return nil, err
	}
	if m.open, err = files.Open(d.ctx, e.path, d.options); err != nil {
		return nil, err
	}
	m.schema, m.text = labelled(m.open).Schema(), m.open.IsText()
	for i := range m.schema.NumFields() {
		m.blank = append(m.blank, m.open.Blank(i))
	}
	return m, nil
}

// labelled gives a column to a pandas index that has a name, and is stored as a range in the file's metadata.
func labelled(file *files.Reader) array.RecordReader {
	r, found := lineage.RangeIndex(file.Schema())
	if rows, counted := file.Rows(); found && r.Name != nil && counted && r.Labels(rows) {
		return r.AsColumn(file)
	}
	return file
}

// Release closes the file.
func (m *member) Release() {
	if m.open != nil {
		m.open.Release()
		m.open = nil
	}
}

func (m *member) name() string {
	if m.path == "-" {
		return "standard input"
	}
	return m.path
}

// kind tells data from what may lie beside it, such as a README, which would pass for a table of one column.
func (m *member) kind() string {
	switch {
	case !m.text:
		return "Parquet or Arrow"
	case files.FormatOf(m.path) == "":
		return "text of no known extension"
	}
	return string(files.FormatOf(m.path))
}

// piece is a batch of the dataset, or else the end of a file.
type piece struct {
	batch arrow.RecordBatch
	notes []string
}

func (p piece) Release() {
	if p.batch != nil {
		p.batch.Release()
	}
}

// memberReader gives a file's rows the dataset's columns.
type memberReader struct {
	*joined
	*member
	// sources has the file's index for each of the dataset's columns, or -1.
	sources []int
	// step bounds the rows of a batch by the columns that are made up for it.
	step   int
	before int64
}

const madeUpBytes = 8 << 20

func (d *joined) readMember(ctx context.Context, index int, q *ahead.Queue[piece]) (err error) {
	m := d.members[index]
	defer m.Release()
	if m.open == nil {
		if m.open, err = files.Open(d.ctx, m.path, d.options); err != nil {
			return err
		}
	}
	rows := labelled(m.open)
	if !slices.EqualFunc(rows.Schema().Fields(), m.schema.Fields(), func(a, b arrow.Field) bool { return a.Name == b.Name && a.Type.String() == b.Type.String() }) {
		return cannotRead(m.path, "the file changed while it was being read")
	}
	r := &memberReader{joined: d, member: m}
	if err := r.narrow(); err != nil {
		return err
	}
	for rows.Next() {
		batch := rows.RecordBatch()
		for from := 0; from < int(batch.NumRows()); from += r.step {
			p, size, err := r.fit(batch, from, min(from+r.step, int(batch.NumRows())))
			if err == nil {
				err = q.Put(ctx, p, size)
			}
			if err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return m.own(err)
	}
	return q.Put(ctx, piece{notes: m.open.Notes()}, 0)
}

// own marks an error whose row is already the file's own.
func (m *member) own(err error) error {
	return fault.Amend(err, func(e *fault.Error) {
		if e.Row > 0 {
			e.File, e.Message = m.name(), strings.TrimPrefix(e.Message, "cannot read "+m.name()+": ")
		}
	})
}

func (r *memberReader) narrow() error {
	r.sources = slices.Repeat([]int{-1}, len(r.columns))
	needed, coded, made := []int{}, []int{}, 1
	for i, at := range r.places {
		if !r.needed[at] || r.blank[i] && r.columns[at].Type.ID() != arrow.STRING {
			continue
		}
		if r.sources[at] = i; i < r.open.Schema().NumFields() {
			needed = append(needed, i)
		}
		if r.coded[at] && !slices.Contains(r.keyed, at) {
			coded = append(coded, i)
		}
	}
	for at, c := range r.columns {
		if r.needed[at] && (r.sources[at] < 0 || !arrow.TypeEqual(r.member.schema.Field(r.sources[at]).Type, c.Type)) {
			made += types.NullSize(c.Type)
		}
	}
	r.step = max(madeUpBytes/made, 1)
	err := r.open.Narrow(needed)
	r.open.KeepDictionaries(coded)
	return err
}

// fit gives some rows of a batch, and about the bytes that they keep alive.
func (r *memberReader) fit(batch arrow.RecordBatch, from, to int) (_ piece, size int, err error) {
	columns := make([]arrow.ArrayData, len(r.columns))
	defer func() { arrays.Release(columns...) }()
	for at, c := range r.columns {
		switch {
		case !r.needed[at]:
			continue
		case r.sources[at] >= 0:
			columns[at], err = r.convert(at, arrays.Slice(batch.Column(r.sources[at]).Data(), from, to))
		case c.keys != nil:
			columns[at], err = r.key(at, to-from)
		default:
			columns[at], err = nulls(c.Type, to-from)
		}
		if bad, ok := errors.AsType[*fault.Error](err); ok {
			bad := *bad
			if bad.File, bad.Column = r.name(), c.Name; bad.Row > 0 {
				bad.Row += r.before
			}
			return piece{}, 0, &bad
		} else if err != nil {
			return piece{}, 0, err
		}
		if size += 4 * (to - from); columns[at].DataType().ID() != arrow.DICTIONARY {
			size += arrays.Size(columns[at], 0, to-from, madeUpBytes)
		}
	}
	r.before += int64(to - from)
	return piece{batch: guard.NewBatch(r.joined.schema, columns, to-from)}, size, nil
}

// key repeats the value that the file's folder gives a column.
func (r *memberReader) key(at, rows int) (arrow.ArrayData, error) {
	c := r.columns[at]
	value := arrays.Slice(c.keys, r.index, r.index+1)
	defer value.Release()
	if !r.coded[at] || arrays.IsNull(value, 0) {
		return arrays.Repeat(arrays.Recycler{}, value, rows)
	}
	indices := arrays.FromValues(arrow.PrimitiveTypes.Int32, make([]int32, rows))
	return array.NewDataWithDictionary(&arrow.DictionaryType{IndexType: indices.DataType(), ValueType: c.Type}, rows, indices.Buffers(), 0, 0, value.(*array.Data)), nil
}

// convert takes a file's column, and gives it the dataset's type.
func (r *memberReader) convert(at int, data arrow.ArrayData) (arrow.ArrayData, error) {
	c, own := r.columns[at], r.member.schema.Field(r.sources[at])
	if kept := own.Type.ID() != arrow.DICTIONARY && data.DataType().ID() == arrow.DICTIONARY; kept {
		return data, nil
	}
	if !arrow.TypeEqual(own.Type, c.Type) {
		defer data.Release()
		var err error
		if data, err = widened(data, own, c.Field); err != nil {
			return nil, err
		}
	}
	if id := c.Type.ID(); slices.Contains(r.keyed, at) && (id == arrow.STRING || id == arrow.DATE32 || arrow.IsInteger(id)) {
		if err := r.checkKey(at, data); err != nil {
			data.Release()
			return nil, err
		}
	}
	return data, nil
}

func widened(data arrow.ArrayData, from, to arrow.Field) (arrow.ArrayData, error) {
	if from.Type.ID() == arrow.NULL {
		return nulls(to.Type, data.Len())
	}
	from, err := types.Plain(from)
	if err == nil {
		data, err = arrays.Copy(arrays.Recycler{}, from.Type, data)
	}
	if err != nil {
		return nil, err
	}
	defer data.Release()
	return cast.Field(arrays.Recycler{}, data, from, to)
}

// checkKey refuses a column that its folder contradicts, since tools differ on which of them holds.
func (r *memberReader) checkKey(at int, data arrow.ArrayData) error {
	column, keys := array.MakeFromData(data), array.MakeFromData(r.columns[at].keys)
	defer column.Release()
	defer keys.Release()
	rows := int64(column.Len())
	if array.SliceEqual(column, 0, rows-1, column, 1, rows) {
		rows = 1 // all are as the first
	}
	for row := range rows {
		// A writer may put an empty text in the folder for null.
		if !array.SliceEqual(column, row, row+1, keys, int64(r.index), int64(r.index+1)) && (keys.IsValid(r.index) || column.ValueStr(int(row)) != "") {
			return &fault.Error{Code: fault.ErrInput, Row: row + 1, Message: "its value is not the one in the name of the file's folder"}
		}
	}
	return nil
}
