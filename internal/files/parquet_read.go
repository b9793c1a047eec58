package files

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// worstBatchBytes bounds a batch that has only the widest values of its row group.
const worstBatchBytes = 32 << 20

// parquetDecoder reads one row group at a time. It drives the column readers itself, because
// arrow-go's record reader has one batch size for the whole file and takes a short column for the end.
type parquetDecoder struct {
	ctx    context.Context
	file   *file.Reader
	arrow  *pqarrow.FileReader
	fields *arrow.Schema
	leaves []int

	nextGroup int
	columns   []*pqarrow.ColumnReader
	left      int64 // unread rows of the current row group
	step      int64 // rows per batch
}

func newParquetDecoder(ctx context.Context, in *io.SectionReader) (decoder, error) {
	d := &parquetDecoder{ctx: ctx}
	if _, err := guard(func() (any, error) { return nil, d.open(in) }); err != nil {
		return nil, damaged("Parquet file", err)
	}
	return d, nil
}

func (d *parquetDecoder) open(in *io.SectionReader) (err error) {
	mem := newBounded(in.Size())
	props := parquet.NewReaderProperties(mem)
	props.BufferedStreamEnabled = true // pages are read one by one, not whole column chunks
	// Common writers put 1,024 values in a page however large they are.
	props.MaxCompressedPageSize, props.MaxUncompressedPageSize = in.Size(), math.MaxInt32
	if d.file, err = file.NewParquetReader(in, file.WithReadProps(props)); err != nil {
		return err
	}
	meta := d.file.MetaData()
	if err := checkLists(meta.Schema.Root()); err != nil {
		return err
	}
	if err := checkStoredSchema(meta.KeyValueMetadata().FindValue("ARROW:schema")); err != nil {
		return err
	}
	var rows int64
	for _, group := range meta.RowGroups {
		rows += group.NumRows
	}
	if rows < meta.NumRows {
		return fmt.Errorf("its row groups hold %d of its %d rows", rows, meta.NumRows)
	}
	if d.arrow, err = pqarrow.NewFileReader(d.file, pqarrow.ArrowReadProperties{}, mem); err != nil {
		return err
	}
	for i := range meta.Schema.NumColumns() {
		d.leaves = append(d.leaves, i)
	}
	d.columns, d.fields, err = d.arrow.GetFieldReaders(d.ctx, d.leaves, nil)
	return err
}

// checkStoredSchema checks the Arrow message in which a writer may have kept its own types.
func checkStoredSchema(encoded *string) error {
	if encoded == nil {
		return nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*encoded, "=\r\n"))
	if err != nil {
		return errMetadata
	}
	return checkFramedMessage(bytes.NewReader(message))
}

// checkLists refuses the old two-level layout of a list of lists, which arrow-go reads as other values.
func checkLists(group *schema.GroupNode) error {
	for i := range group.NumFields() {
		child, ok := group.Field(i).(*schema.GroupNode)
		if !ok {
			continue
		}
		if child.ConvertedType() == schema.ConvertedTypes.List && child.RepetitionType() == parquet.Repetitions.Repeated {
			return fmt.Errorf("column %q has the old two-level list layout; write the file again with a current tool", group.Name())
		}
		if err := checkLists(child); err != nil {
			return err
		}
	}
	return nil
}

func (d *parquetDecoder) schema() *arrow.Schema { return d.fields }

func (d *parquetDecoder) release() {
	// After a panic, a reader may be in no state to be released.
	_, _ = guard(func() (any, error) {
		for _, column := range d.columns {
			column.Release()
		}
		return nil, nil
	})
	d.columns = nil
}

func (d *parquetDecoder) next() (arrow.RecordBatch, error) {
	batch, err := guard(d.read)
	if err != nil {
		return nil, damaged("Parquet file", err)
	}
	if batch == nil {
		return nil, io.EOF
	}
	return batch, nil
}

// read returns nil at the end, since an io.EOF from below means damage.
func (d *parquetDecoder) read() (arrow.RecordBatch, error) {
	for d.left == 0 {
		if d.nextGroup == d.file.NumRowGroups() {
			return nil, nil
		}
		if err := d.startGroup(); err != nil {
			return nil, err
		}
	}
	rows := min(d.step, d.left)
	d.left -= rows
	columns := make([]arrow.Array, 0, len(d.columns))
	defer func() { releaseAll(columns) }()
	for i, reader := range d.columns {
		column, err := readColumn(reader, rows)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", d.fields.Field(i).Name, err)
		}
		columns = append(columns, column)
	}
	return array.NewRecordBatch(d.fields, columns, rows), nil
}

func releaseAll(arrays []arrow.Array) {
	for _, a := range arrays {
		a.Release()
	}
}

func readColumn(reader *pqarrow.ColumnReader, rows int64) (arrow.Array, error) {
	chunks, err := reader.NextBatch(rows)
	if err != nil {
		return nil, err
	}
	defer chunks.Release()
	if int64(chunks.Len()) != rows {
		return nil, errors.New("it has fewer rows than its row group")
	}
	if len(chunks.Chunks()) > 1 {
		return array.Concatenate(chunks.Chunks(), memory.DefaultAllocator)
	}
	chunks.Chunk(0).Retain()
	return chunks.Chunk(0), nil
}

func (d *parquetDecoder) startGroup() (err error) {
	d.release()
	index := d.nextGroup
	d.nextGroup++
	group := d.file.RowGroup(index)
	if d.left = group.NumRows(); d.left == 0 {
		return nil
	}
	if d.left < 0 || len(d.leaves) == 0 {
		return fmt.Errorf("a row group claims %d rows", d.left)
	}
	if d.step, err = rowsPerBatch(group); err != nil {
		return err
	}
	d.columns, _, err = d.arrow.GetFieldReaders(d.ctx, d.leaves, []int{index})
	return err
}

// rowsPerBatch picks a number of rows that decode to a bounded size, far below the 2 GiB at which
// 32-bit offsets overflow.
func rowsPerBatch(group *file.RowGroupReader) (int64, error) {
	var usual, worst float64 // bytes per row
	rows := float64(group.NumRows())
	for i := range group.NumColumns() {
		chunk, err := group.MetaData().ColumnChunk(i)
		if err != nil {
			return 0, err
		}
		values := float64(chunk.NumValues()) / rows
		width := max(8, group.MetaData().Schema.Column(i).TypeLength())
		usual += max(float64(chunk.TotalUncompressedSize())/rows, values*float64(width))
		if chunk.Type() != parquet.Types.ByteArray {
			continue
		}
		// In a small chunk, only a dictionary or shared prefixes can stand for much more than is stored.
		allPages := chunk.TotalUncompressedSize() > 8*worstBatchBytes ||
			slices.Contains(chunk.Encodings(), parquet.Encodings.DeltaByteArray)
		widest, err := widestValue(group, i, allPages)
		if err != nil {
			return 0, err
		}
		worst += values * float64(widest)
	}
	return int64(max(1, min(batchRows, batchBytes/max(1, usual), worstBatchBytes/max(1, worst)))), nil
}

// widestValue estimates the longest byte string of a column chunk, from its dictionary and, if
// asked, from the sizes of its pages.
func widestValue(group *file.RowGroupReader, column int, allPages bool) (int, error) {
	pages, err := group.GetColumnPageReader(column)
	if err != nil {
		return 0, err
	}
	defer func() { _ = pages.Close() }()
	widest := 0
	for pages.Next() {
		page := pages.Page()
		data := page.Data()
		if _, ok := page.(*file.DictionaryPage); ok {
			for len(data) >= 4 {
				n := int(min(int64(binary.LittleEndian.Uint32(data)), int64(len(data)-4)))
				widest, data = max(widest, n), data[4+n:]
			}
		} else if parquet.Encoding(page.Encoding()) == parquet.Encodings.DeltaByteArray {
			// One value may be as long as the page. Allowing a batch eight times the usual worst
			// keeps ordinary batches from being tiny.
			widest = max(widest, len(data)/8)
		} else {
			widest = max(widest, len(data)/int(max(1, page.NumValues())))
		}
		if !allPages {
			break
		}
	}
	return widest, pages.Err()
}
