// Package dataset reads files, folders and patterns as one table, and writes a table as a partitioned folder.
// docs/datasets.md has the rules.
package dataset

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/format/ahead"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

// Reader is an input. Its methods are those of a [files.Reader].
type Reader interface {
	array.RecordReader
	Narrow(columns []int) error
	KeepDictionaries(columns []int)
	Rows() (rows int64, known bool)
	ColumnName(wanted string) string
	Notes() []string
	// Found reports whether a file is one of several that are read.
	Found(path string) bool
}

// Open reads a lone file as files.Open does. Of several it reads each one's schema here, and its rows in their turn.
func Open(ctx context.Context, paths []string, options files.ReadOptions) (Reader, error) {
	if len(paths) == 1 && isLone(paths[0]) {
		r, err := files.Open(ctx, paths[0], options)
		if err != nil {
			return nil, err
		}
		return lone{r}, nil
	}
	found, err := list(ctx, paths)
	if err != nil {
		return nil, err
	}
	d := &joined{ctx: ctx, options: options, meter: options.Meter, notes: found.notes}
	d.references.Store(1)
	d.options.Meter, d.options.Text.OneOfSeveral = nil, true
	if len(found.entries) >= ahead.Workers() {
		d.options.Workers = 1 // the files are read side by side
	}
	if err := d.survey(strings.Join(paths, ", "), found.entries); err != nil {
		d.Release()
		return nil, err
	}
	d.needed, d.coded = slices.Repeat([]bool{true}, len(d.columns)), make([]bool, len(d.columns))
	return d, nil
}

type lone struct{ *files.Reader }

func (lone) Found(string) bool { return false }

// joined reads several files.
type joined struct {
	ctx        context.Context
	options    files.ReadOptions
	meter      *files.Meter
	references atomic.Int64

	members []*member
	size    int64
	columns []*column
	schema  *arrow.Schema
	// spellings has the names of text files' columns that were wanted by another.
	spellings     map[string]string
	needed, coded []bool

	pieces  *ahead.Reader[piece]
	current arrow.RecordBatch
	err     error
	// rows and read are the rows so far, and the bytes of the files that have ended.
	rows, read int64

	mu sync.Mutex
	// ends has the rows up to the end of each file that has ended.
	ends     []int64
	notes    []string
	unlisted int
}

// keptOpen is how many files stay open from the survey, which spares text its first pass a second time.
const keptOpen = 64

func (d *joined) survey(name string, entries []entry) error {
	opened := ahead.Each(d.ctx, ahead.Workers(), len(entries), func(ctx context.Context, i int, q *ahead.Queue[*member]) error {
		m, err := d.newMember(entries[i])
		if files.IsEmpty(err) && !files.FormatOf(entries[i].path).Binary() {
			return nil // as Spark writes text for a task without rows
		} else if err != nil {
			return err
		}
		return q.Put(ctx, m, 0)
	})
	defer opened.Close()
	d.spellings = map[string]string{}
	for {
		m, err := opened.Next()
		if err == io.EOF {
			return d.settleColumns(name)
		} else if err != nil {
			return err
		}
		m.index = len(d.members)
		for _, want := range d.options.Text.Wants {
			if name := m.open.ColumnName(want.Name); name != want.Name {
				d.spellings[want.Name] = name
			}
		}
		if m.index >= keptOpen && m.regular() {
			m.Release()
		}
		if d.members, d.size = append(d.members, m), d.size+m.size(); m.index == 0 {
			continue
		}
		last := d.members[m.index-1]
		if m.folder != 0 && m.folder == last.folder && m.kind() != last.kind() {
			return cannotRead(m.path, "it is %s, and %s in the same folder is %s; choose the files with a pattern, such as '**/*.parquet'", m.kind(), last.path, last.kind())
		}
		if m.schema.Equal(last.schema) && m.schema.Metadata().Equal(last.schema.Metadata()) {
			m.schema = last.schema
		}
	}
}

func (d *joined) settleColumns(name string) error {
	if len(d.members) == 0 {
		return cannotRead(name, "there is no file with data; names that start with _ or a dot are left out")
	}
	d.columns, d.schema = matchColumns(d.members, d.options.Text)
	for _, column := range d.options.Text.Numbers {
		if !d.schema.HasField(d.ColumnName(column)) {
			return cannotRead(name, "there is no column %q for --number", column)
		}
	}
	return nil
}

func (d *joined) Schema() *arrow.Schema { return d.schema }

func (d *joined) Narrow(columns []int) error {
	clear(d.needed)
	for _, i := range columns {
		d.needed[i] = true
	}
	return d.unreadable()
}

func (d *joined) unreadable() error {
	for i, c := range d.columns {
		if d.needed[i] && c.err != nil {
			return c.err
		}
	}
	return nil
}

func (d *joined) KeepDictionaries(columns []int) {
	for _, i := range columns {
		d.coded[i] = true
	}
}

func (d *joined) Rows() (int64, bool) { return 0, false }

func (d *joined) ColumnName(wanted string) string {
	if name, ok := d.spellings[wanted]; ok {
		return name
	}
	return wanted
}

func (d *joined) Found(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(d.members, func(m *member) bool { return m.regular() && os.SameFile(m.info, info) })
}

// mostNotes keeps a habit of 10,000 files from filling the screen.
const mostNotes = 20

func (d *joined) Notes() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unlisted > 0 {
		return append(slices.Clip(d.notes), fmt.Sprintf("there are %d more notes on the files", d.unlisted))
	}
	return slices.Clone(d.notes)
}

// Locate gives the file that has one of the rows read so far, and the row's number there. Both count from 1.
func (d *joined) Locate(row int64) (string, int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := min(sort.Search(len(d.ends), func(i int) bool { return d.ends[i] >= row }), len(d.members)-1)
	if i > 0 {
		row -= d.ends[i-1]
	}
	return d.members[i].name(), row
}

func (d *joined) Next() bool {
	d.dropCurrent()
	if d.pieces == nil && d.err == nil {
		if d.err = d.unreadable(); d.err == nil {
			d.pieces = ahead.Each(d.ctx, ahead.Workers(), len(d.members), d.readMember)
		}
	}
	for d.err == nil {
		var p piece
		if p, d.err = d.pieces.Next(); p.batch != nil {
			d.current, d.rows = p.batch, d.rows+p.batch.NumRows()
			return true
		} else if d.err == nil {
			d.endMember(p.notes)
		}
	}
	return false
}

func (d *joined) endMember(notes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.read += d.members[len(d.ends)].size()
	d.meter.Set(d.read, d.size)
	shown := min(len(notes), max(mostNotes-len(d.notes), 0))
	d.ends, d.notes, d.unlisted = append(d.ends, d.rows), append(d.notes, notes[:shown]...), d.unlisted+len(notes)-shown
}

func (d *joined) dropCurrent() {
	if d.current != nil {
		d.current.Release()
		d.current = nil
	}
}

func (d *joined) RecordBatch() arrow.RecordBatch { return d.current }
func (d *joined) Record() arrow.RecordBatch      { return d.current }

func (d *joined) Err() error {
	if d.err == io.EOF {
		return nil
	}
	return d.err
}

func (d *joined) Retain() { d.references.Add(1) }

func (d *joined) Release() {
	if d.references.Add(-1) > 0 {
		return
	}
	d.dropCurrent()
	end := func() {
		d.pieces.Close()
		for _, m := range d.members {
			m.Release()
		}
	}
	// A read from a pipe cannot be interrupted, only left behind.
	if slices.ContainsFunc(d.members, func(m *member) bool { return !m.regular() }) {
		go end()
	} else {
		end()
	}
}
