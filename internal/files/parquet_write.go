package files

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/wasmudf/wasmudf/internal/arrays"
	"github.com/wasmudf/wasmudf/internal/cast"
	"github.com/wasmudf/wasmudf/internal/types"
	"github.com/wasmudf/wasmudf/internal/validate"
	"github.com/wasmudf/wasmudf/runtime"
)

// A row group is held in memory until it has about this many rows, or bytes before encoding.
const (
	rowGroupRows  = 1 << 20
	rowGroupBytes = 64 << 20
)

type parquetEncoder struct {
	writer  *pqarrow.FileWriter
	columns rewrite
	bytes   int   // in the current row group
	rows    int64 // written so far
}

func newParquetEncoder(out *bufio.Writer, schema *arrow.Schema) (encoder, error) {
	if schema.NumFields() == 0 {
		return nil, errors.New("a Parquet file needs at least one column")
	}
	// Parquet has its own encodings, and arrow-go does not take these.
	columns, err := decoding(schema, arrow.DICTIONARY, arrow.RUN_END_ENCODED,
		arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW)
	if err != nil {
		return nil, err
	}
	props := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(rowGroupRows))
	arrowProps := pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())
	for _, f := range columns.schema.Fields() {
		if _, err := pqarrow.ToParquet(arrow.NewSchema([]arrow.Field{f}, nil), props, arrowProps); err != nil {
			return nil, unfit(f)
		}
	}
	writer, err := pqarrow.NewFileWriter(columns.schema, out, props, arrowProps)
	return &parquetEncoder{writer: writer, columns: columns}, err
}

func (e *parquetEncoder) write(batch arrow.RecordBatch) error {
	if e.bytes >= rowGroupBytes {
		if err := e.writer.NewBufferedRowGroupChecked(); err != nil {
			return err
		}
		e.bytes = 0
	}
	for _, column := range batch.Columns() {
		e.bytes += arrays.Size(column.Data(), 0, column.Len(), rowGroupBytes)
	}
	return e.columns.apply(batch, func(plain arrow.RecordBatch) error {
		for i, column := range plain.Columns() {
			if bad, ok := errors.AsType[*runtime.Error](checkFit(column.Data())); ok {
				return fmt.Errorf("this format cannot hold column %q, row %d: %s", plain.ColumnName(i), e.rows+bad.Row, bad.Message)
			}
		}
		e.rows += plain.NumRows()
		return e.writer.WriteBuffered(plain)
	})
}

// checkFit refuses what would wrap around: a decimal is stored in the bytes that its precision needs,
// and seconds as milliseconds.
func checkFit(data arrow.ArrayData) error {
	t := data.DataType()
	if !arrow.TypeEqual(t, relabel(t, t, inMilliseconds)) {
		field, err := types.Plain(arrow.Field{Type: t})
		if err != nil {
			return err
		}
		plain, err := arrays.Copy(memory.DefaultAllocator, field.Type, data)
		if err != nil {
			return err
		}
		if _, err := cast.Array(memory.DefaultAllocator, plain, relabel(field.Type, field.Type, inMilliseconds)); err != nil {
			return err
		}
	}
	return validate.Precision(data)
}

func inMilliseconds(t, _ arrow.DataType) arrow.DataType {
	if stamp, ok := t.(*arrow.TimestampType); ok && stamp.Unit == arrow.Second {
		return &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: stamp.TimeZone}
	}
	if t.ID() == arrow.TIME32 {
		return arrow.FixedWidthTypes.Time32ms
	}
	return t
}

func (e *parquetEncoder) finish() error { return e.writer.Close() }
