package parquet_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

func readOnly(t *testing.T, content []byte, columns ...int) (out filetest.Table, err error) {
	r, err := files.Open(t.Context(), "-", filetest.Pipe(content))
	testkit.Must(t, err)
	defer r.Release()
	if err := r.Narrow(columns); err != nil {
		return out, err
	}
	out.Schema = r.Schema()
	for r.Next() {
		r.RecordBatch().Retain()
		out.Batches = append(out.Batches, r.RecordBatch())
	}
	return out, r.Err()
}

func chunkMeta(footer record, index int) record {
	return footer[4].([]record)[0][1].([]record)[index][3].(record)
}

func TestUnusedColumnsCannotFail(t *testing.T) {
	plain := []record{leaf("a", required, int32Type)}
	for name, c := range map[string]struct {
		first []record
		edit  func(footer record)
		want  string
	}{
		"damaged": {plain, func(f record) { chunkMeta(f, 0)[7] = int64(1 << 30) }, "outside the file"},
		"LZO":     {plain, func(f record) { chunkMeta(f, 0)[4] = int(compress.Codecs.Lzo) }, "LZO"},
		"encrypted": {plain, func(f record) {
			f[8], f[4].([]record)[0][1].([]record)[0][8] = record{1: record{}}, record{1: record{}}
		}, "encrypted"},
		"unknown unit":     {[]record{leaf("a", required, int32Type).with(10, record{7: record{1: true, 2: record{99: record{}}}})}, nil, "not supported"},
		"optional map key": {[]record{group("a", optional, 1).with(6, 1), group("key_value", repeating, 2), leaf("key", optional, int32Type), leaf("value", optional, int32Type)}, nil, "not supported"},
		"empty struct":     {[]record{group("a", optional, 0)}, nil, "not supported"},
		"too deep":         {append(slices.Repeat([]record{group("a", required, 1)}, 100), plain...), nil, "nests more than"},
		"damaged INT96":    {[]record{leaf("a", required, parquet.Types.Int96)}, nil, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			in := threeRows(int32Type, 0, oneTwoThree).edited(c.edit)
			in.schema = slices.Concat(c.first, in.schema)

			got, err := readOnly(t, in.bytes(), 1)
			testkit.Must(t, err)
			filetest.WantText(t, got.JSON(t), `{"a":null,"v":1}`+"\n"+`{"a":null,"v":2}`+"\n"+`{"a":null,"v":3}`)

			got, err = readOnly(t, in.bytes())
			testkit.Must(t, err)
			if got.Rows() != 3 || got.Schema.Field(1).Type != arrow.Null {
				t.Errorf("with no column needed, got %d rows of %s", got.Rows(), got.Types())
			}

			_, err = readOnly(t, in.bytes(), 0)
			filetest.WantInputError(t, err, `column "a`, c.want)
			if strings.Contains(err.Error(), "is damaged") != strings.HasPrefix(name, "damaged") {
				t.Errorf("the blame is wrong: %v", err)
			}
		})
	}
}
