package parquet

import (
	"bytes"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/wasmudf/wasmudf/internal/format/ahead"
	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// arrow-go encodes a file on one goroutine. So the columns of each row group are shared among lanes, each
// of which writes a small file of its own in memory. Their column chunks are then spliced into the real one.

const (
	mostLanes = 32
	// laneBatches lets a lane fall a whole row group behind, so that the next one can start beside it.
	laneBatches = 256
	// pendingBytes bounds the rows of the row groups that have ended, and are not yet spliced.
	pendingBytes = 2 * rowGroupBytes
)

type splicer struct {
	out     io.Writer
	written int64
	options []parquet.WriterProperty
	// distinct has the options that spare the columns whose dictionaries have overflowed from trying again.
	distinct []parquet.WriterProperty
	// categories says that some leaf's dictionary must be written, whatever its size.
	categories bool
	// footer has the row groups that are spliced.
	footer  *metadata.FileMetaData
	schemas []*arrow.Schema // of each lane

	current []*lane
	pending []pendingGroup
}

type pendingGroup struct {
	lanes []*lane
	bytes int
}

func newSplicer(out io.Writer, fields []arrow.Field, options []parquet.WriterProperty, categories bool) (*splicer, error) {
	s := &splicer{out: out, written: int64(len(magic)), options: options, categories: categories}
	for own := range slices.Chunk(fields, (len(fields)+mostLanes-1)/mostLanes) {
		s.schemas = append(s.schemas, arrow.NewSchema(own, nil))
	}
	// This writer gives only the magic, and a footer without rows.
	w, err := pqarrow.NewFileWriter(arrow.NewSchema(fields, nil), out, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err == nil {
		s.footer, err = w.FileMetadata()
	}
	return s, err
}

// write takes the columns of some rows, and adds them to the current row group.
func (s *splicer) write(columns []arrow.Array) {
	if s.current == nil {
		s.openLanes()
	}
	for i, schema := range s.schemas {
		s.current[i].batches <- looseBatch{schema: schema, columns: columns[:schema.NumFields()]}
		columns = columns[schema.NumFields():]
	}
}

func (s *splicer) openLanes() {
	const retryEvery = 32
	if len(s.footer.RowGroups)%retryEvery == 0 {
		s.distinct = nil
	}
	props := parquet.NewWriterProperties(slices.Concat(s.options, s.distinct)...)
	for _, schema := range s.schemas {
		l := &lane{batches: make(chan looseBatch, laneBatches), done: make(chan struct{})}
		go l.run(schema, props)
		s.current = append(s.current, l)
	}
}

func (s *splicer) closeLanes() {
	for _, l := range s.current {
		close(l.batches)
	}
	s.current = nil
}

// endGroup ends the current row group, whose rows took so many bytes, and waits for earlier ones if there are many.
func (s *splicer) endGroup(bytes int) error {
	if s.current != nil {
		s.pending = append(s.pending, pendingGroup{s.current, bytes})
		s.closeLanes()
	}
	held := 0
	for _, group := range s.pending {
		held += group.bytes
	}
	for len(s.pending) >= ahead.Workers() || held > pendingBytes {
		held -= s.pending[0].bytes
		if err := s.spliceOldest(); err != nil {
			return err
		}
	}
	return nil
}

// flush ends the last row group, and writes all.
func (s *splicer) flush() error {
	err := s.endGroup(0)
	for err == nil && len(s.pending) > 0 {
		err = s.spliceOldest()
	}
	return err
}

func (s *splicer) spliceOldest() error {
	lanes := s.pending[0].lanes
	s.pending = slices.Delete(s.pending, 0, 1)
	for _, l := range lanes {
		if <-l.done; l.err != nil {
			return l.err
		}
	}
	whole := *lanes[0].footer.RowGroups[0]
	whole.Columns, whole.TotalByteSize, whole.Ordinal, whole.FileOffset = nil, 0, nil, new(s.written)
	for _, l := range lanes {
		group, shift, size := l.footer.RowGroups[0], s.written-int64(len(magic)), int64(0)
		for _, column := range group.Columns {
			m := column.MetaData
			if m.GetDictionaryPageOffset() > 0 {
				m.DictionaryPageOffset = new(*m.DictionaryPageOffset + shift)
			}
			m.DataPageOffset, column.FileOffset = m.DataPageOffset+shift, 0
			size += m.TotalCompressedSize
			for _, pages := range m.EncodingStats {
				overflowed := m.GetDictionaryPageOffset() > 0 && int(pages.PageType) != dictionaryPage && parquet.Encoding(pages.Encoding) == parquet.Encodings.Plain
				if overflowed && (!s.categories || parquet.Type(m.Type) != parquet.Types.ByteArray) {
					s.distinct = append(s.distinct, parquet.WithDictionaryPath(m.PathInSchema, false))
				}
			}
		}
		if _, err := s.out.Write(l.file.Bytes()[len(magic):][:size]); err != nil {
			return err
		}
		s.written += size
		whole.Columns, whole.TotalByteSize = append(whole.Columns, group.Columns...), whole.TotalByteSize+group.TotalByteSize
	}
	whole.TotalCompressedSize = new(s.written - *whole.FileOffset)
	s.footer.RowGroups, s.footer.NumRows = append(s.footer.RowGroups, &whole), s.footer.NumRows+whole.NumRows
	return nil
}

// lane encodes some columns of one row group. What follows done is set once that is closed.
type lane struct {
	batches chan looseBatch
	done    chan struct{}

	file   bytes.Buffer
	footer *metadata.FileMetaData
	err    error
}

func (l *lane) run(schema *arrow.Schema, props *parquet.WriterProperties) {
	defer close(l.done)
	l.err = guard.Do(func() error {
		w, err := pqarrow.NewFileWriter(schema, &l.file, props, pqarrow.DefaultWriterProps())
		if err != nil {
			return err
		}
		for batch := range l.batches {
			err := w.WriteBuffered(batch)
			if batch.Release(); err != nil {
				return err
			}
		}
		if err := w.Close(); err != nil {
			return err
		}
		l.footer, err = w.FileMetadata()
		return err
	})
	for batch := range l.batches {
		batch.Release()
	}
}
