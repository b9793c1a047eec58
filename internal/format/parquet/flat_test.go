package parquet_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

// flatBatch has a column of each width, text, and a list that only arrow-go reads.
func flatBatch(random *rand.Rand, rows int) arrow.RecordBatch {
	p := arrow.PrimitiveTypes
	nulls := []int{0, 0, 1, 50, 100}[random.IntN(5)]
	var fields []arrow.Field
	for i, t := range []arrow.DataType{p.Int32, p.Float64, arrow.BinaryTypes.String, arrow.ListOf(p.Int8)} {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: t, Nullable: nulls > 0 || random.IntN(2) == 0})
	}
	b, distinct := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil)), 1<<random.IntN(20)
	for range rows {
		n := random.IntN(distinct)
		for _, field := range b.Fields() {
			if random.IntN(100) < nulls {
				field.AppendNull()
				continue
			}
			switch field := field.(type) {
			case *array.Int32Builder:
				field.Append(int32(-n))
			case *array.Float64Builder:
				field.Append(float64(n) / 4)
			case *array.StringBuilder:
				field.Append(strings.Repeat(fmt.Sprint("é", n), n%5))
			case *array.ListBuilder:
				field.Append(true)
			}
		}
	}
	return b.NewRecordBatch()
}

func wantColumns(t *testing.T, r array.RecordReader, want arrow.RecordBatch) (coded bool) {
	t.Helper()
	at := int64(0)
	for r.Next() {
		batch := r.RecordBatch()
		for i, column := range batch.Columns() {
			coded = coded || column.DataType().ID() == arrow.DICTIONARY
			plain, err := arrays.Copy(memory.DefaultAllocator, want.Column(i).DataType(), column.Data())
			testkit.Must(t, err)
			if !array.SliceEqual(array.MakeFromData(plain), 0, batch.NumRows(), want.Column(i), at, at+batch.NumRows()) {
				t.Fatalf("column %d differs in the batch from row %d", i, at)
			}
		}
		at += batch.NumRows()
	}
	if r.Err() != nil || at != want.NumRows() {
		t.Fatalf("got %d of %d rows, and %v", at, want.NumRows(), r.Err())
	}
	return coded
}

func TestFlatColumnsInAnyPages(t *testing.T) {
	someCoded := false
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := 1 + random.IntN([]int{20, 3000, 90_000}[random.IntN(3)])
		want := flatBatch(random, rows)
		var content bytes.Buffer
		props := parquet.NewWriterProperties(
			parquet.WithDataPageSize(64<<random.IntN(15)), parquet.WithBatchSize(int64(1+random.IntN(1000))),
			parquet.WithDictionaryDefault(random.IntN(4) > 0), parquet.WithDictionaryPageSizeLimit(256<<random.IntN(15)),
			parquet.WithDataPageVersion(parquet.DataPageVersion(random.IntN(2))))
		table := array.NewTableFromRecords(want.Schema(), []arrow.RecordBatch{want})
		testkit.Must(t, pqarrow.WriteTable(table, &content, int64(1+rows/(1+random.IntN(4))), props, pqarrow.DefaultWriterProps()))
		for _, keep := range [][]int{nil, {2}} {
			options := filetest.Pipe(content.Bytes())
			options.Workers = 1 + random.IntN(4)
			r, err := files.Open(t.Context(), "-", options)
			testkit.Must(t, err)
			r.KeepDictionaries(keep)
			coded := wantColumns(t, r, want)
			if r.Release(); coded && keep == nil {
				t.Fatalf("seed %d: a dictionary came unasked", seed)
			}
			someCoded = someCoded || coded
		}
	}
	if !someCoded {
		t.Error("no dictionary was kept")
	}
}

// arrow-go reads what was spliced, so that our own reader's leniency hides nothing.
func TestLanesAndRowGroupsAreSpliced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	long := filetest.TableOf(t, "n", array.MakeFromData(arrays.FromValues(arrow.PrimitiveTypes.Int64, random.Perm(1<<20))))
	long.Batches = slices.Repeat(long.Batches, 3)
	var names []string
	var columns []arrow.Array
	for i := range 70 {
		names, columns = append(names, fmt.Sprint("c", i)), append(columns, flatBatch(random, 100).Column(i%3))
	}
	for groups, in := range map[int]filetest.Table{3: long, 1: filetest.TableOf(t, strings.Join(names, ","), columns...)} {
		pages, err := file.NewParquetReader(bytes.NewReader(in.Encode(t, files.Parquet)))
		testkit.Must(t, err)
		reader, err := pqarrow.NewFileReader(pages, pqarrow.ArrowReadProperties{BatchSize: 1 << 20}, memory.DefaultAllocator)
		testkit.Must(t, err)
		got, err := reader.ReadTable(t.Context())
		testkit.Must(t, err)
		want := array.NewTableFromRecords(in.Schema, in.Batches)
		for i := range int(want.NumCols()) {
			if !array.ChunkedEqual(got.Column(i).Data(), want.Column(i).Data()) {
				t.Errorf("column %d differs", i)
			}
		}
		if pages.NumRowGroups() != groups || pages.NumRows() != want.NumRows() {
			t.Errorf("got %d rows in %d row groups", pages.NumRows(), pages.NumRowGroups())
		}
	}
}
