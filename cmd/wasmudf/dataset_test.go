package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/wasmudf/wasmudf/internal/dev/filetest"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

// tree writes files in a new working folder, and gives a way to run the conformance guest there.
func tree(t *testing.T, contents map[string]string) func(args ...string) outcome {
	module := built(t, goGuest)
	t.Chdir(t.TempDir())
	for name, content := range contents {
		check(t, os.MkdirAll(filepath.Dir(name), 0o700))
		check(t, os.WriteFile(name, []byte(content), 0o600))
	}
	return func(args ...string) outcome { return warm(t, "v\n9\n", append([]string{"run", module}, args...)...) }
}

func parquetOf(t *testing.T, dt arrow.DataType, values string) string {
	return string(filetest.Column(t, dt, values).Encode(t, files.Parquet))
}

func filesBelow(t *testing.T, dir string) (found []string) {
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found = append(found, path)
		}
		return err
	}))
	return found
}

func TestFoldersAndPatterns(t *testing.T) {
	run := tree(t, map[string]string{
		"d/b.csv": "v\n2\n", "d/a.csv": "v\n1\n", "d/sub/c.csv": "V\n3\n", "d/empty.csv": "", "d/header.csv": "v\n",
		"d/_SUCCESS": "", "d/.a.csv.crc": "\x00", "d/_temporary/x.csv": "v\n7\n", "odd[1].csv": "v\n4\n",
	})
	for inputs, want := range map[string]string{
		"d": "1 2 3", "d/": "1 2 3", "d/*": "1 2 3", "d/**": "1 2 3", "d/**/*.csv": "1 2 3", "d/?.csv": "1 2", "odd[1].csv": "4",
		"d/b.csv - d/a.csv": "2 9 1", "d/_SUCCESS d/a.csv odd[1].csv": "1 4", "d/_temporary": "7",
	} {
		run(append(strings.Fields(inputs), "-f", "identity()")...).wantOutput(t, "v\n"+strings.ReplaceAll(want, " ", "\n")+"\n")
	}
	run("d/*.parquet", "-f", "identity()").wantFailure(t, 2, "d/*.parquet", "no file")
	run("d", "-f", "identity()", "-o", "d/a.csv").wantFailure(t, 2, "one of the input's files")
}

func TestFoldersGiveColumns(t *testing.T) {
	run := tree(t, map[string]string{
		"d/year=2024/city=S%C3%A3o%20Paulo%2FSP/zip=007/day=2024-03-01/a.csv": "v\n1\n",
		"d/year=NULL/city=__HIVE_DEFAULT_PARTITION__/zip=7/_kind=50%/a.csv":   "v\n2\n3\n",
		"e/k=1/a.csv": "k,v\n1,1\n2,1\n",
	})
	run("d", "-f", "identity()", "--format", "jsonl").wantOutput(t, `{"v":1,"year":2024,"city":"São Paulo/SP","zip":"007","day":"2024-03-01","_kind":null}
{"v":2,"year":null,"city":null,"zip":"7","day":null,"_kind":"50%"}
{"v":3,"year":null,"city":null,"zip":"7","day":null,"_kind":"50%"}
`)
	run("d", "-f", "total(v)", "--group-by", "city,zip").wantOutput(t, "city,zip,total\n,7,5\nSão Paulo/SP,007,1\n")
	run("e", "-f", "total(v)", "--group-by", "k").wantFailure(t, 2, "a.csv", "row 2", "the name of the file's folder")
	run("e/k=1/a.csv", "-f", "total(v)", "--group-by", "k").wantOutput(t, "k,total\n1,1\n2,1\n")
}

func TestFilesMatchByName(t *testing.T) {
	p := arrow.PrimitiveTypes
	run := tree(t, map[string]string{
		"text/a.csv": "v,s,n,bad\n1,x,,1\n", "text/b.csv": "bad,n,v\nx,5,2.5\n",
		"int8.parquet": parquetOf(t, p.Int8, "[-1]"), "uint32.parquet": parquetOf(t, p.Uint32, "[4294967295]"),
		"uint64.parquet": parquetOf(t, p.Uint64, `["18446744073709551615"]`), "float32.parquet": parquetOf(t, p.Float32, "[0.5]"),
		"decimal.parquet": parquetOf(t, &arrow.Decimal128Type{Precision: 3, Scale: 2}, `["1.25"]`), "null.parquet": parquetOf(t, arrow.Null, "[null]"),
		"string.parquet": parquetOf(t, arrow.BinaryTypes.String, `["a"]`), "large.parquet": parquetOf(t, arrow.BinaryTypes.LargeString, `["b"]`),
		"list8.parquet": parquetOf(t, arrow.ListOf(p.Int8), "[[1]]"), "list64.parquet": parquetOf(t, arrow.ListOf(p.Int64), "[[300]]"),
		"structA.parquet": parquetOf(t, arrow.StructOf(arrow.Field{Name: "a", Type: p.Int8}), `[{"a":1}]`),
		"structB.parquet": parquetOf(t, arrow.StructOf(arrow.Field{Name: "b", Type: p.Int8}), `[{"b":2}]`),
	})
	run("text", "-f", "gcd(n, 10)", "--keep", "v,s,n").wantOutput(t, "v,s,n,gcd\n1.0,x,,\n2.5,,5,5\n")
	run("text", "-f", "identity()").wantFailure(t, 2, "a.csv", "b.csv", `"bad"`, "--text")
	name := filetest.Column(t, p.Int8, "[]").Schema.Field(0).Name
	for pair, want := range map[string]string{
		"int8 uint32": "-1 4294967295", "uint64 int8": "18446744073709551615 -1", "int8 float32": "-1.0 0.5", "decimal int8": "1.25 -1.00",
		"null string": `null "a"`, "string large": `"a" "b"`, "list8 list64": "[1] [300]", "structA structB": `{"a":1,"b":null} {"a":null,"b":2}`,
	} {
		a, b, _ := strings.Cut(pair, " ")
		first, second, _ := strings.Cut(want, " ")
		run(a+".parquet", b+".parquet", "-f", "identity()", "--format", "jsonl").wantOutput(t, fmt.Sprintf("{%q:%s}\n{%[1]q:%[3]s}\n", name, first, second))
	}
	run("int8.parquet", "string.parquet", "-f", "identity()").wantFailure(t, 2, "int8.parquet", "string.parquet", "int8", "string")
	run("decimal.parquet", "float32.parquet", "-f", "identity()").wantFailure(t, 2, "decimal.parquet", "float32.parquet")
	run("float32.parquet", "uint64.parquet", "-f", "identity()").wantFailure(t, 2, "uint64.parquet", "row 1")
}

func TestMessagesNameTheFileAndItsRow(t *testing.T) {
	run := tree(t, map[string]string{
		"d/a.csv": "id,v\n1,1\n2,1\n3,1\n", "d/b.csv": "id,v\n4,1\n0,1\n", "one.csv": "id,v\n1,1\n", "notes/a.csv": "v\n1\n", "notes/README": "About\nthis\n",
	})
	b := filepath.Join("d", "b.csv")
	run("d", "-f", "safe_div(1, id)").wantFailure(t, 1, b+", row 2")
	run("d", "-f", "total(v)", "--group-by", "id", "--sorted").wantFailure(t, 2, b+", row 2")
	run("one.csv", "--right", "d", "-f", "reconcile()", "--group-by", "id", "--sorted").wantFailure(t, 2, b+", row 2")
	run("d/a.csv", "one.csv", "--right", b, "-f", "reconcile()", "--group-by", "v").wantOutput(t, run("d/a.csv", "one.csv", "--right", "d/b*", "-f", "reconcile()", "--group-by", "v").stdout)
	run("notes", "-f", "total(v)").wantFailure(t, 2, "README", "a.csv", "pattern")
}

func TestFilesThatShowLittle(t *testing.T) {
	run := tree(t, map[string]string{
		"j/a.jsonl": `{"l":[],"s":{"a":null}}`, "j/b.jsonl": `{"l":[{"n":1}],"s":{"a":1}}`,
		"c/m=01/a.csv": "v,w\n1,007\n", "c/m=10/a.csv": "v\n2\n", "c/m=10/blank.csv": "\r\n", "cases.csv": "K,k,v\na,x,1\n",
	})
	run("j", "-f", "identity()", "--format", "jsonl").wantOutput(t, `{"l":[],"s":{"a":null}}`+"\n"+`{"l":[{"n":1}],"s":{"a":1}}`+"\n")
	run("c", "-f", "identity()", "--number", "m,w").wantOutput(t, "v,w,m\n1,7,1\n2,,10\n")
	run("c/m=10", "-f", "identity()", "--text", "m", "--format", "jsonl").wantOutput(t, `{"v":2,"m":"10"}`+"\n")
	run("c", "-f", "identity()", "--number", "x").wantFailure(t, 2, `"x"`, "--number")
	for keys, want := range map[string]string{"K,k": "v,K,k\n1,a,x\n", "K": "k,v,K\nx,1,a\n"} {
		run("cases.csv", "-f", "identity()", "-o", keys, "--partition-by", keys).wantOutput(t, "")
		run(keys, "-f", "identity()").wantOutput(t, want)
	}
}

func TestAFileWithoutValuesLeavesADeclaredColumnItsType(t *testing.T) {
	run := tree(t, map[string]string{"some/a.csv": "k,v\n1,\n2,NA\n", "some/b.csv": "k,v\n3,7\n", "none/a.csv": "k,v\n1,\n", "none/b.csv": "k,v\n2,NA\n"})
	run("some", "-f", "add(v, 1)").wantOutput(t, "k,v,add\n1,,\n2,,\n3,7,8.0\n")
	run("none", "-f", "mean(v)", "--order-by", "v", "--range", "-1:1").wantOutput(t, "k,v,mean\n1,,\n2,,\n")
}

func TestInitialStateWithCodedKeys(t *testing.T) {
	long := strings.Repeat("u", 300)
	coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	for _, dt := range []arrow.DataType{coded.ValueType, coded} {
		for _, user := range []string{"a", long} {
			initial := filetest.TableOf(t, "user,count", filetest.Column(t, dt, `["`+user+`"]`).Batches[0].Column(0), filetest.Column(t, arrow.PrimitiveTypes.Int64, "[5]").Batches[0].Column(0))
			run := tree(t, map[string]string{"i.parquet": string(initial.Encode(t, files.Parquet)), "a.csv": "user\n" + user + "\n"})
			run("a.csv", "-f", "running_count()", "--group-by", "user", "--initial-state", "i.parquet").wantOutput(t, "user,count\n"+user+",6\n")
		}
	}
}

func TestTablesWithALogAreRefused(t *testing.T) {
	run := tree(t, map[string]string{
		"lake/delta/_delta_log/0.json": "{}", "lake/delta/k=1/a.csv": "v\n1\n",
		"iceberg/metadata/v1.metadata.json": "{}", "iceberg/data/a.csv": "v\n1\n",
	})
	for input, kind := range map[string]string{"lake": "Delta", "lake/delta": "Delta", "lake/delta/*/*.csv": "Delta", "iceberg": "Iceberg", "iceberg/data": "Iceberg"} {
		run(input, "-f", "total(v)").wantFailure(t, 2, kind)
	}
}

func TestPartitionedOutput(t *testing.T) {
	const rows = "v,k,n\n1,../a/b,1.5\n2,,1.5\n3,NULL,2.5\n4,__HIVE_DEFAULT_PARTITION__,1.5\n5,\"\",1.5\n6,é 50%,1.5\n7,../a/b,1.5\n"
	run := tree(t, map[string]string{"in.csv": rows, "none.csv": "v,k\n", "long.csv": "v,k\n1,a\n2," + strings.Repeat("z", 300) + "\n"})
	run("in.csv", "-f", "identity()", "-o", "out", "--partition-by", "k,n", "--compression", "zstd").wantOutput(t, "")
	want := []string{
		"k=/n=1.5", "k=%2E.%2Fa%2Fb/n=1.5", "k=%4EULL/n=2.5", "k=%5F_HIVE_DEFAULT_PARTITION__/n=1.5", "k=__HIVE_DEFAULT_PARTITION__/n=1.5", "k=é%2050%25/n=1.5",
	}
	for i := range want {
		want[i] += "/part-0.parquet"
	}
	if got := filesBelow(t, "out"); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	part, err := file.OpenParquetFile(filepath.Join("out", want[1]), false)
	check(t, err)
	if column, _ := part.MetaData().RowGroup(0).ColumnChunk(0); column.Compression() != compress.Codecs.Zstd || part.NumRows() != 2 {
		t.Errorf("got %d rows in %v", part.NumRows(), column.Compression())
	}
	check(t, part.Close())
	sorted := func(input string) []string {
		return slices.Sorted(strings.Lines(run(input, "-f", "identity()", "--format", "jsonl").stdout))
	}
	if got, want := sorted("out"), sorted("in.csv"); len(want) != 7 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	run("none.csv", "-f", "identity()", "-o", "empty", "--partition-by", "k").wantOutput(t, "")
	run("empty", "-f", "identity()").wantOutput(t, "v,k\n")
	run("in.csv", "-f", "identity()", "-o", "out", "--partition-by", "k").wantFailure(t, 2, "not an empty folder")
	run("long.csv", "-f", "identity()", "-o", "failed", "--partition-by", "k").wantFailure(t, 2, "255 bytes")
	run("in.csv", "-f", "safe_div(1, gcd(0, 0))", "-o", "failed", "--partition-by", "k").wantFailure(t, 1, "division by zero")
	run("in.csv", "-f", "identity()", "-o", "failed", "--partition-by", "x").wantFailure(t, 2, `"x"`)
	run("in.csv", "-f", "identity()", "--partition-by", "k").wantFailure(t, 2, "-o")
	run("in.csv", "-f", "identity()", "--compression", "zstd").wantFailure(t, 2, "parquet")
	wantFiles(t, ".", 5)
}
