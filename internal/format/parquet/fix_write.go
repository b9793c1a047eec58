package parquet

import (
	"context"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// isEmptyList reports a fixed-size list of no items.
//
// Fault: arrow-go gives it one. Test: TestRefusesTypes.
func isEmptyList(t arrow.DataType) bool {
	list, ok := t.(*arrow.FixedSizeListType)
	return ok && list.Len() == 0
}

// looseBatch is what arrow-go asks of a batch. Any string or binary in it may be a dictionary.
//
// Fault: arrow-go wants the same types in every batch, but drops a row group's dictionary when it
// is given a second one. Test: TestKeepsCategories.
type looseBatch struct {
	arrow.RecordBatch
	schema  *arrow.Schema
	columns []arrow.Array
}

func (b looseBatch) Schema() *arrow.Schema    { return b.schema }
func (b looseBatch) Columns() []arrow.Array   { return b.columns }
func (b looseBatch) Column(i int) arrow.Array { return b.columns[i] }
func (b looseBatch) NumCols() int64           { return int64(len(b.columns)) }
func (b looseBatch) NumRows() int64           { return int64(b.columns[0].Len()) }

func (b looseBatch) Release() {
	for _, column := range b.columns {
		column.Release()
	}
}

// writeFooter ends the file in place of arrow-go, which cannot write the annotations: see putAnnotation.
func writeFooter(out io.Writer, meta *metadata.FileMetaData, annotations []annotation, pairs map[string]string) error {
	for i, e := range meta.FileMetaData.Schema {
		if e.FieldID != nil {
			putAnnotation(meta, i, annotations[*e.FieldID])
		}
	}
	for i := range meta.Schema.NumColumns() {
		if annotations[meta.Schema.Column(i).SchemaNode().FieldID()].form == formInt96 {
			for _, group := range meta.RowGroups {
				group.Columns[i].MetaData.Type = physicalInt96
			}
		}
	}
	var list metadata.KeyValueMetadata
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		_ = list.Append(key, pairs[key]) // what is not UTF-8 is only in the stored schema
	}
	meta.FileMetaData.KeyValueMetadata = list
	footer, err := meta.Serialize(context.Background())
	if err != nil {
		return err
	}
	_, err = out.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return err
}
