package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// magic starts and ends a file.
const magic = "PAR1"

var (
	errEncrypted = guard.Refuse("the Parquet file is encrypted; decrypt it first")
	errMetadata  = errors.New("its metadata is malformed")
)

// readFooter returns a footer and where it starts. arrow-go would build the schema before it could be
// checked or corrected.
func readFooter(ctx context.Context, file *io.SectionReader) (*metadata.FileMetaData, int64, error) {
	const tailSize = 4 + 4 // the footer's length and the magic
	tail := make([]byte, tailSize)
	_, err := file.ReadAt(tail, file.Size()-tailSize)
	if string(tail[4:]) == "PARE" {
		return nil, 0, errEncrypted
	}
	if err != nil || string(tail[4:]) != magic {
		return nil, 0, guard.Refuse("the file does not end as a Parquet file does, so it is cut off or something else")
	}
	footer, start, err := guard.ReadFooter(file, file.Size()-tailSize, int64(binary.LittleEndian.Uint32(tail)), maxFooter)
	if err != nil {
		return nil, 0, err
	}
	meta, err := guard.Call(func() (*metadata.FileMetaData, error) { return parseFooter(ctx, footer) })
	if err != nil {
		return nil, 0, fmt.Errorf("footer: %w", err)
	}
	return meta, start, nil
}

func parseFooter(ctx context.Context, footer []byte) (meta *metadata.FileMetaData, err error) {
	meta = &metadata.FileMetaData{}
	in := &listCounter{TProtocol: compactProtocol(bytes.NewBuffer(footer))}
	if err := allocate(&meta.FileMetaData).Read(ctx, in); err != nil {
		return nil, fmt.Errorf("at its byte %d: %w", len(footer)-int(in.Transport().RemainingBytes()), innermost(err))
	}
	meta.FileMetaData.EncryptionAlgorithm = nil // with a plain footer, some columns may be plain too
	return meta, nil
}

// allocate sets a pointer whose type arrow-go keeps internal.
func allocate[T any](p **T) *T {
	*p = new(T)
	return *p
}

// innermost drops the names of Go types that Thrift's readers put before an error.
func innermost(err error) error {
	for inner := errors.Unwrap(err); inner != nil; inner = errors.Unwrap(err) {
		err = inner
	}
	return err
}

func compactProtocol(buf *bytes.Buffer) thrift.TProtocol {
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: buf}, &thrift.TConfiguration{MaxMessageSize: maxFooter})
}

// listCounter stops a footer whose lists would take too much memory. One byte can stand for an entry.
type listCounter struct {
	thrift.TProtocol
	entries int
}

func (c *listCounter) ReadListBegin(ctx context.Context) (thrift.TType, int, error) {
	kind, n, err := c.TProtocol.ReadListBegin(ctx)
	c.entries += n
	if err == nil && (n > maxFooterList || c.entries > maxFooterEntries) {
		panic(guard.Refuse("it has more than %d entries in one list, or %d in all", maxFooterList, maxFooterEntries))
	}
	return kind, n, err
}

func checkRowGroups(meta *metadata.FileMetaData, leaves int) error {
	var rows int64
	for i, group := range meta.RowGroups {
		rows += group.NumRows
		if group.NumRows < 0 || rows < 0 {
			return fmt.Errorf("row group %d claims %d rows", i+1, group.NumRows)
		}
		if len(group.Columns) != leaves || leaves == 0 && group.NumRows > 0 {
			return fmt.Errorf("row group %d has %d rows in %d columns, and the schema has %d", i+1, group.NumRows, len(group.Columns), leaves)
		}
	}
	// Some writers leave the total at 0.
	if rows != meta.NumRows && meta.NumRows != 0 {
		return fmt.Errorf("it counts %d rows, and its row groups hold %d", meta.NumRows, rows)
	}
	return nil
}
