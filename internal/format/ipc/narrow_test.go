package ipc_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/recode"
)

// readNarrowly spells the values of some columns, and reports whether any other was left out. It reads
// a pipe if the path is "-".
func readNarrowly(t *testing.T, path string, content []byte, columns []int) (values []string, narrowed bool, err error) {
	if path != "-" {
		testkit.Must(t, os.WriteFile(path, content, 0o600))
	}
	r, err := files.Open(t.Context(), path, filetest.Pipe(content))
	if err != nil {
		return nil, false, err
	}
	defer r.Release()
	if err := r.Narrow(columns); err != nil {
		return nil, false, err
	}
	for r.Next() {
		values = append(values, spell(r.RecordBatch(), columns)...)
		narrowed = r.RecordBatch().Schema().String() != r.Schema().String()
	}
	return values, narrowed, r.Err()
}

func spell(batch arrow.RecordBatch, columns []int) (values []string) {
	for row := range int(batch.NumRows()) {
		values = append(values, "row")
		for _, i := range columns {
			values = append(values, testkit.Value(batch.Column(i), row))
		}
	}
	return values
}

func TestNarrowingKeepsTheNeededColumns(t *testing.T) {
	path, narrowings := filepath.Join(t.TempDir(), "in.arrows"), 0
	for seed := range uint64(600) {
		r := testkit.Random{Rand: rand.New(rand.NewPCG(seed, 1))}
		var needed []int
		columns, rows := make([]arrow.Array, 3), 1+r.IntN([]int{9, 1500}[seed%10/9])
		for i := range columns {
			dt := r.Type(2, testkit.Kinds{Maps: true, Unions: true})
			for filetest.HasEncodedDictionary(dt) || recode.Contains(dt, arrow.DICTIONARY) && recode.Contains(dt, arrow.SPARSE_UNION, arrow.DENSE_UNION) {
				dt = r.Type(2, testkit.Kinds{Maps: true, Unions: true})
			}
			columns[i], _ = r.Array(dt, rows)
			if r.IntN(2) == 0 {
				needed = append(needed, i)
			}
		}
		batch := testkit.Batch(t, "a,b,c", columns...)
		format := arrowFormats[seed%2]
		written := filetest.TableOf(t, "a,b,c", columns...).Twice().Encode(t, format)
		if seed%3 == 0 {
			written = filetest.WriteIPC(t, format, filetest.MustRead(t, written), ipc.WithZstd())
		}
		got, narrowed, err := readNarrowly(t, []string{path, "-"}[seed/2%2], written, needed)
		if want := slices.Repeat(spell(batch, needed), 2); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, columns %v of %v: %v\n got %v\nwant %v", seed, needed, batch.Schema(), err, got, want)
		}
		if narrowed {
			narrowings++
		}
	}
	if narrowings < 400 {
		t.Errorf("only %d inputs were narrowed", narrowings)
	}
}

func TestNarrowingFindsCutsAndSurvivesDamage(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "in.arrows"), filetest.Sample(t).Encode(t, files.ArrowStream)
	for i := range whole {
		_, uncut := filetest.Read(t, "-", filetest.Pipe(whole[:i]))
		for _, path := range []string{path, "-"} {
			if _, _, err := readNarrowly(t, path, whole[:i], []int{0}); (err == nil) != (uncut == nil) {
				t.Fatalf("%d of %d bytes gave %v, and with all columns %v", i, len(whole), err, uncut)
			}
		}
		damaged := slices.Clone(whole)
		damaged[i] ^= 0x7f
		if full, _ := filetest.Read(t, "-", filetest.Pipe(damaged)); full.Schema != nil && full.Schema.NumFields() < 2 {
			continue
		}
		if _, _, err := readNarrowly(t, path, damaged, []int{1}); err != nil {
			filetest.WantInputError(t, err)
		}
	}
	_, _, err := readNarrowly(t, path, bytes.Repeat(whole, 2), []int{1})
	filetest.WantInputError(t, err, "more data follows")
}

func TestAnUnusedColumnCannotFail(t *testing.T) {
	i8, str := arrow.PrimitiveTypes.Int8, arrow.BinaryTypes.String
	of := func(dt arrow.DataType, values string) arrow.Array {
		return testkit.Array(t, memory.DefaultAllocator, dt, values)
	}
	coded := func(values arrow.Array, indices string) arrow.Array {
		return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: i8, ValueType: values.DataType()}, of(i8, indices), values)
	}
	deep := arrow.DataType(i8)
	for range 65 {
		deep = arrow.ListOf(deep)
	}
	const spoilt = "long text that gets spoilt"
	union := arrow.SparseUnionOf([]arrow.Field{{Name: "s", Type: str, Nullable: true}}, []arrow.UnionTypeCode{0})
	uuid := arrow.MetadataFrom(map[string]string{ipc.ExtensionTypeKeyName: "arrow.uuid"})
	for name, c := range map[string]struct {
		bad      arrow.Array
		metadata arrow.Metadata
		want     string
	}{
		"text":                 {bad: of(str, `["a", "`+spoilt+`"]`), want: "not valid UTF-8"},
		"view":                 {bad: of(arrow.BinaryTypes.StringView, `["a", "`+spoilt+`"]`), want: "not valid UTF-8"},
		"run ends":             {bad: of(arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, str), `["a", "`+spoilt+`"]`), want: "not valid UTF-8"},
		"union":                {bad: of(union, `[[0, "a"], [0, "`+spoilt+`"]]`), want: "not valid UTF-8"},
		"dictionary":           {bad: coded(of(str, `["`+spoilt+`"]`), `[0, 0]`), want: "not valid UTF-8"},
		"index":                {bad: coded(of(str, `["a"]`), `[0, 7]`), want: "outside a dictionary"},
		"dictionary of unions": {bad: coded(of(union, `[[0, "a"]]`), `[0, 0]`), want: "dictionary of unions or run ends, which is not supported"},
		"name":                 {bad: of(arrow.StructOf(arrow.Field{Name: "\xff", Type: i8, Nullable: true}), `[null, null]`), want: "not UTF-8"},
		"depth":                {bad: of(deep, `[null, null]`), want: "nests more than 64 deep"},
		"extension":            {bad: of(i8, `[1, 2]`), metadata: uuid, want: "has a type that is not supported"},
	} {
		good := coded(of(str, `["x", "y"]`), `[1, 0]`)
		views := of(arrow.BinaryTypes.StringView, `["longer than twelve bytes", null]`)
		schema := arrow.NewSchema([]arrow.Field{
			{Name: "bad", Type: c.bad.DataType(), Nullable: true, Metadata: c.metadata},
			{Name: "good", Type: good.DataType()}, {Name: "views", Type: views.DataType(), Nullable: true},
		}, nil)
		batch := array.NewRecordBatch(schema, []arrow.Array{c.bad, good, views}, 2)
		in := filetest.Table{Schema: schema}
		if name != "depth" { // which arrow-go writes no batch of
			in.Batches = []arrow.RecordBatch{batch, batch}
		}
		for _, format := range arrowFormats {
			content := bytes.ReplaceAll(filetest.WriteIPC(t, format, in), []byte("spoilt"), []byte("sp\xffilt"))
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, err := w.Write(content)
			testkit.Must(t, errors.Join(err, w.Close()))
			for _, content := range [][]byte{content, packed.Bytes()} {
				for _, path := range []string{filetest.TempFile(t, "in", nil), "-"} {
					got, _, err := readNarrowly(t, path, content, []int{1, 2})
					if want := slices.Repeat(spell(batch, []int{1, 2}), len(in.Batches)); err != nil || !slices.Equal(got, want) {
						t.Errorf("%s in %s: got %q and %v", name, format, got, err)
					}
					_, _, err = readNarrowly(t, path, content, []int{0})
					filetest.WantInputError(t, err, c.want)
					if err != nil && strings.Contains(err.Error(), "damaged") {
						t.Errorf("%s in %s: %v", name, format, err)
					}
				}
			}
		}
	}
}

// A dictionary may come after a batch in which its column is all null.
func TestLateDictionary(t *testing.T) {
	in := filetest.Column(t, filetest.CodedStrings, `[null]`, `["a"]`)
	stream := filetest.WriteIPC(t, files.ArrowStream, in)
	messages := bytes.Split(stream, []byte("\xff\xff\xff\xff"))
	late := bytes.Join(slices.Delete(messages, 2, 3), []byte("\xff\xff\xff\xff")) // after nothing and the schema
	filetest.WantText(t, filetest.MustRead(t, late).JSON(t), in.JSON(t))
}
