package files

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestInferredTypes(t *testing.T) {
	// Cells are separated by bars.
	for _, c := range []struct{ cells, kind, written string }{
		{"1||-20|9223372036854775807", "int64", ""},
		{"10||2.5", "float64", "10.0||2.5"},
		{"1e-05|.5|1E3|NaN|-inf|-0", "float64", "0.00001|0.5|1000.0|NaN|-Infinity|-0.0"},
		{"1.000000000000000056e-01", "float64", "0.1"},
		{"00501|10001", "string", ""},
		{"0E0|1E5|12", "string", ""},
		{"+15551234567", "string", ""},
		{"9223372036854775808", "string", ""},
		{"9007199254740993|0.5", "string", ""},
		{"12345678901234567890.12", "string", ""},
		{"1.0e999", "string", ""},
		{"1.0e-999", "string", ""},
		{"0x10|1_000|1.|-", "string", ""},
		{"true|FALSE|", "bool", "true|false|"},
		{"true|1", "string", ""},
		{"2024-02-29|1969-12-31|0001-01-01", "date32", ""},
		{"2023-02-29", "string", ""},
		{"03/04/2024", "string", ""},
		{"2024-03-01 12:30|2024-03-02|1969-12-31T23:59:59.25", "timestamp[us]", "2024-03-01T12:30:00|2024-03-02T00:00:00|1969-12-31T23:59:59.25"},
		{"2024-03-01T12:00:00Z|2024-03-01 12:00:00+05:30|2024-03-01T12:00-08", "timestamp[us, UTC]", "2024-03-01T12:00:00Z|2024-03-01T06:30:00Z|2024-03-01T20:00:00Z"},
		{"2024-03-01T12:00:00Z|2024-03-01T12:00:00", "string", ""},
		{"2024-03-01T12:00:00.123456789", "string", ""},
		{`a|""|`, "string", ""},
		{`"1"|""`, "int64", "1|"},
		{"|", "string", ""},
	} {
		t.Run(c.cells, func(t *testing.T) {
			lines := func(cells string) string { return "v\n" + strings.ReplaceAll(cells, "|", "\n") + "\n" }
			got := mustRead(t, []byte(lines(c.cells)))
			wantText(t, got.types(), c.kind)
			if c.written == "" {
				c.written = c.cells
			}
			wantText(t, string(got.encode(t, CSV)), lines(c.written))
		})
	}
}

func TestLateFloatLosesNothing(t *testing.T) {
	got := mustRead(t, []byte("v\n"+strings.Repeat("7\n", 99_999)+"2.5\n"))
	wantText(t, string(got.encode(t, CSV)), "v\n"+strings.Repeat("7.0\n", 99_999)+"2.5\n")
	if len(got.batches) < 2 {
		t.Error("the file was read as one batch")
	}
}

func TestTextForms(t *testing.T) {
	const want = `{"a":1,"b":"x, \"y\"\u000d\nz"}` + "\n" + `{"a":2,"b":null}`
	const quoted = "\"x, \"\"y\"\"\r\nz\""
	for name, content := range map[string]string{
		"plain":       "a,b\n1," + quoted + "\n2,\n",
		"no newline":  "a,b\n1," + quoted + "\n2,",
		"windows":     utf8BOM + "\"a\",b\r\n1," + quoted + "\r\n2,\r\n",
		"old mac":     "a,b\r1," + quoted + "\r2,\r",
		"blank lines": "\na,b\n  \n1," + quoted + "\n2,\n\n\n",
		"tabs":        "a\tb\n1\t" + quoted + "\n2\t\n",
		"json":        utf8BOM + `{ "a" : 1, "b": "x, \"y\"\r\nz" }` + "\r\n\r\n" + `{"\u0061":2}`,
	} {
		t.Run(name, func(t *testing.T) { wantText(t, mustRead(t, []byte(content)).json(t), want) })
	}
}

func TestHeaderOnly(t *testing.T) {
	got := mustRead(t, []byte("PAR1,price\n"))
	if got.types() != "string string" || len(got.batches) != 0 {
		t.Errorf("got %s in %d batches", got.types(), len(got.batches))
	}
}

func TestRefusedText(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"short.csv", "a,b\n\"1\n\",2\n3\n", "line 4 has 1"},
		{"long.csv", "a,b\n1,2,3\n", "line 2 has 3"},
		{"open.csv", "a,b\n1,\"x\n2,y\n", "line 2 is never closed"},
		{"stray.csv", "a,b\n1,\"x\"y\n", "field 2 of line 2"},
		{"semicolons.csv", "a;b\n1;2,5\n", "semicolons"},
		{"even.csv", "item;price, EUR\ntea;2,5\n", "semicolons"},
		{"quoted.csv", "\"a\";\"b\"\n1;2\n", "semicolons"},
		{"tabs.csv", "a\tb\n1\t2\n", "--input-format tsv"},
		{"commas.tsv", "a,b\n1,2\n", "--input-format csv"},
		{"title.csv", "Sales\na,b\n1,2\n", "title"},
		{"padded.csv", "Sales,\na,b\n1,2\n", "title"},
		{"latin.csv", "a\nx\ncaf\xe9\n", "line 3 is not valid UTF-8"},
		{"wide.csv", "\xff\xfea\x00\n\x00", "UTF-16"},
		{"bare.csv", "a\x00,\x00b\x00\n\x00", "UTF-16"},
		{"packed.csv", "\x1f\x8b\x08\x00", "gzip"},
		{"empty.csv", "", "empty"},
		{"blank.csv", "\n\n", "no header"},
		{"cut.jsonl", "{\"a\":1}\n{\"a\":", "line 2"},
		{"array.json", `[{"a":1}]`, "line 1 is not a JSON object"},
		{"twice.jsonl", `{"a":1,"a":2}`, `line 1 has the key "a" twice`},
		{"deep.jsonl", `{"a":` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "}", "nests"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := read(t, tempFile(t, c.name, []byte(c.content)), ReadOptions{})
			wantInputError(t, err, c.name, c.want)
		})
	}
}

func TestJSONShapes(t *testing.T) {
	got := mustRead(t, []byte(`{"n":1,"s":{"x":[1,null]},"mixed":1,"code":"12","f":"NaN","day":"2024-01-02"}
{"s":{"y":true,"x":[]},"n":1e2,"mixed":{"a": "}"},"f":2,"big":18446744073709551616}`))
	wantText(t, got.types(), "float64 struct<x: list<int64>, y: bool> string string float64 date32 string")
	wantText(t, got.json(t), `{"n":1.0,"s":{"x":[1,null],"y":null},"mixed":"1","code":"12","f":"NaN","day":"2024-01-02","big":null}
{"n":100.0,"s":{"x":[],"y":true},"mixed":"{\"a\": \"}\"}","code":null,"f":2.0,"day":null,"big":"18446744073709551616"}`)
}

func TestFloatsRoundTrip(t *testing.T) {
	want := []float64{0, math.Copysign(0, -1), 1, 1e15, 1e16, 1e23, 5e-324, math.MaxFloat64, math.Inf(1), math.Inf(-1)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		want = append(want, math.Float64frombits(random.Uint64()), random.Float64()*math.Pow10(random.IntN(30)-10))
	}
	b := array.NewFloat64Builder(memory.DefaultAllocator)
	b.AppendValues(want, nil)
	in := column(t, arrow.PrimitiveTypes.Float64)
	in.batches = append(in.batches, array.NewRecordBatch(in.schema, []arrow.Array{b.NewArray()}, -1))
	for _, format := range []Format{CSV, JSONLines} {
		got := mustRead(t, in.encode(t, format)).batches[0].Column(0).(*array.Float64)
		for i, v := range want {
			if math.Float64bits(got.Value(i)) != math.Float64bits(v) && (!math.IsNaN(v) || !math.IsNaN(got.Value(i))) {
				t.Fatalf("%s: %v came back as %v", format, v, got.Value(i))
			}
		}
	}
}

func TestWrittenValues(t *testing.T) {
	str, i32 := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	for _, c := range []struct {
		kind        arrow.DataType
		values, csv string
	}{
		{&arrow.Decimal128Type{Precision: 38, Scale: 3}, `["-0.005", "12345678901234567890123456789012345.678"]`, "-0.005\n12345678901234567890123456789012345.678"},
		{arrow.PrimitiveTypes.Float32, `[0.1, 3]`, "0.1\n3.0"},
		{arrow.FixedWidthTypes.Float16, `[-1.5, 0]`, "-1.5\n0.0"},
		{arrow.BinaryTypes.Binary, `["AP8=", "", null]`, "0x00ff\n0x\n"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Asia/Tokyo"}, `[-1]`, "1969-12-31T23:59:59.999999999Z"},
		{arrow.FixedWidthTypes.Time32ms, `[1500]`, "00:00:01.5"},
		{arrow.FixedWidthTypes.Duration_ms, `[1500]`, "1500ms"},
		{arrow.ListOf(str), `[["a", null], []]`, `"[""a"",null]"` + "\n[]"},
		{arrow.MapOf(str, i32), `[[{"key": "a", "value": 1}]]`, `"{""a"":1}"`},
		{arrow.MapOf(i32, i32), `[[{"key": 1, "value": 2}]]`, `"[[1,2]]"`},
	} {
		wantText(t, string(column(t, c.kind, c.values).encode(t, CSV)), "v\n"+c.csv+"\n")
	}
}

func TestTable(t *testing.T) {
	in := mustRead(t, []byte("name,n\n東京,1\n\"a\x1b[2J\nb\",\nnull,12345\n"))
	wantText(t, string(in.encode(t, Table)), `name             n
-----------  -----
東京             1
a\x1b[2J\nb   null
"null"       12345
`)
	long := mustRead(t, []byte("n\n"+strings.Repeat("1\n", 2*measuredRows)))
	wantText(t, string(long.encode(t, Table)), "n\n-\n"+strings.Repeat("1\n", 2*measuredRows))
}

// FuzzCSVScanner checks that records do not depend on where reads end.
func FuzzCSVScanner(f *testing.F) {
	f.Add([]byte("a,\"b\"\"\"\r\n\"\",\r\r\n\"x\ny\",z"))
	f.Add([]byte("a,\"b"))
	records := func(in io.Reader) (out string) {
		s := newCSVScanner(in, ',')
		for {
			if err := s.scan(); err != nil {
				return out + err.Error()
			}
			for _, c := range s.cells {
				out += string(c.text) + "\xfe"
			}
			out += "\xff"
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		wantText(t, records(iotest.OneByteReader(bytes.NewReader(text))), records(bytes.NewReader(text)))
	})
}
