package text

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/cast"
)

func TestVersionsStayTextAndPricesNumbers(t *testing.T) {
	checkValues(t, ",", Options{}, []valueCase{
		{"1.1|1.10|3.1|3.10", "string", "", `line 3, column "v": "1.10" ends in a zero that other values lack`},
		{"3.9|3.10|3.11", "string", "", "--number"},
		{"250.0|250.00", "string", "", "--number"},
		{"1.50|2.25|10", "float64", "1.5|2.25|10", ""},
		{"1.5|2.25|3.0", "float64", "1.5|2.25|3", ""},
		{"40.7500|40.71283", "float64", "40.75|40.71283", ""},
		{"-0.50|1.2", "float64", "-0.5|1.2", ""},
	})
	checkValues(t, ",", Options{Numbers: []string{"v"}}, []valueCase{{"2.5|3.50|007", "float64", "2.5|3.5|7", ""}})
	checkValues(t, ",", Options{Numbers: []string{"w"}}, []valueCase{{cells: "1", says: `no column "w" for --number`}})
	testCase{`{"v":1.1}` + "\n" + `{"v":1.10}`, Options{}, "v:float64", "1.1 / 1.1", ""}.check(t)
}

func TestKeysThatAreSpelledApartStayApart(t *testing.T) {
	key := Options{Wants: []Want{{Name: "v", Key: true}}}
	for _, cells := range []string{
		"1.1|1.10", "3.10|3.11", "1|1.0", "1e3|1000|0.5", "1e+3|1000", ".5|0.5", `"1,000.5"|1000.5`, "0|-0", "0.0|-0.0",
		"0.1|0.10000000000000001", "true|TRUE", "1.5|NaN|nan", "1.5|inf|Infinity", "1|NA|None",
	} {
		checkValues(t, ",", key, []valueCase{{cells, "string", "", "stays text"}})
	}
	checkValues(t, ",", key, []valueCase{
		{"10|-9|NA|NA", "int64", "10|-9|∅|∅", ""},
		{"0.5|1|-1.25|NaN|inf|-inf", "float64", "0.5|1|-1.25|nan|inf|-inf", ""},
		{"TRUE|FALSE|", "bool", "true|false|∅", ""},
		{"2024-03-01|1 Mar 2024", "date32", "2024-03-01|2024-03-01", ""},
	})
	checkAll(t, []testCase{
		{`[{"v":1.1},{"v":1.10}]`, key, "v:string", "1.1 / 1.10", "stays text"},
		{content: `[{"v":"1"},{"v":1}]`, options: key, says: `item 2 of the array, column "v": "1" is no string`},
	})
}

func TestKeptColumnIsNotRespelledToSortIt(t *testing.T) {
	o := Options{Wants: []Want{{Name: "v", Ordered: true, Kept: true}}}
	checkValues(t, ",", o, []valueCase{
		{cells: "011|9", says: "choose with --number or --text"},
		{cells: "1.9|1.10", says: "choose with --number or --text"},
		{"011|009", "string", "", ""},
		{"10.50|9.25", "float64", "10.5|9.25", ""},
	})
	checkValues(t, ",", Options{Wants: o.Wants, Numbers: []string{"v"}}, []valueCase{{"011|9", "int64", "11|9", ""}})
	o.Wants[0].Type = int64Type
	checkValues(t, ",", o, []valueCase{{cells: "011|9", says: "choose with --number or --text"}})
}

func TestDeclaredTypeLeavesAKeptColumnItsMeaning(t *testing.T) {
	oslo := &arrow.TimestampType{Unit: arrow.Second, TimeZone: "Europe/Oslo"}
	decimal := &arrow.Decimal128Type{Precision: 22, Scale: 2}
	point := arrow.StructOf(arrow.Field{Name: "zip", Type: int64Type, Nullable: true})
	column := func(cells string) string { return oneColumn(",", cells) }
	for _, c := range []struct {
		declared                  arrow.DataType
		content, dataType, values string
	}{
		{utcType, column("2024-03-01 20:00:00|"), "timestamp[s]", "k,2024-03-01 20:00:00 / k,∅"},
		{utcType, column("14.03.2024"), "date32", "k,2024-03-14"},
		{utcType, column("2024-03-01 20:00+01:00"), "timestamp[s, UTC]", "k,2024-03-01 19:00:00Z"},
		{utcType, column("2024-03-01T20:00:00Z|2024-03-01T20:00:00"), "string", "k,2024-03-01T20:00:00Z / k,2024-03-01T20:00:00"},
		{localType, column("2024-03-01"), "date32", "k,2024-03-01"},
		{oslo, column("14.03.2024 20:00"), "string", "k,2024-03-14T20:00:00"},
		{oslo, column("2024-03-14"), "string", "k,2024-03-14"},
		{oslo, column("2024-03-01T20:00Z"), "timestamp[s, UTC]", "k,2024-03-01 20:00:00Z"},
		{dateType, column("2024-03-01T00:00Z"), "timestamp[us, UTC]", "k,2024-03-01 00:00:00.000000Z"},
		{int64Type, column("007|+15551234567|NA"), "string", "k,007 / k,+15551234567 / k,∅"},
		{arrow.PrimitiveTypes.Uint64, column("+5"), "string", "k,+5"},
		{arrow.PrimitiveTypes.Uint64, column("18446744073709551615"), "uint64", "k,18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, column("0.1|16777217"), "float64", "k,0.1 / k,16777217"},
		{float64Type, column("1.1|1.10|+inf"), "string", "k,1.1 / k,1.10 / k,+inf"},
		{float64Type, column("9007199254740993|0.5"), "string", "k,9007199254740993 / k,0.5"},
		{float64Type, column("0.12345678901234567890123"), "string", "k,0.12345678901234567890123"},
		{float64Type, column(`"2,50"|"3,25"`), "float64", "k,2.5 / k,3.25"},
		{decimal, column("1.1|+1.10"), "string", "k,1.1 / k,+1.10"},
		{decimal, column("12345678901234567890.10"), "decimal(22, 2)", "k,12345678901234567890.10"},
		{boolType, column("1|0"), "int64", "k,1 / k,0"},
		{boolType, `{"k":"k","v":"TRUE"}`, "string", "k,TRUE"},
		{int64Type, `{"k":"k","v":"12"}`, "string", "k,12"},
		{point, `{"k":"k","v":{"zip":"00501"}}`, "struct<zip: string>", `k,{"zip":"00501"}`},
		{arrow.ListOf(utcType), `{"k":"k","v":["2024-03-01"]}`, "list<date32>", `k,["2024-03-01"]`},
		{arrow.MapOf(int64Type, int64Type), `{"k":"k","v":{"7":1}}`, "map<string, int64>", `k,[{"key":"7","value":1}]`},
	} {
		kept := Options{Wants: []Want{{Name: "v", Type: c.declared, Kept: true}}}
		if got := read(sourceOf(c.content), kept); got.schema != "k:string v:"+c.dataType || got.rows != c.values {
			t.Errorf("%q as %s: got %v", c.content, c.declared, got)
		}
		if got, want := argument(t, c.content, kept), argument(t, c.content, wanting(c.declared)); !array.Equal(got, want) {
			t.Errorf("%q: the function gets %v, and not %v", c.content, got, want)
		}
	}
}

// argument gives the second column as a function would get it.
func argument(t *testing.T, content string, o Options) arrow.Array {
	t.Helper()
	table, err := Open(sourceOf(content), 0, o)
	if err != nil {
		t.Fatal(err)
	}
	batch, err := table.Next()
	if err != nil {
		t.Fatal(err)
	}
	data, err := cast.Array(memory.DefaultAllocator, batch.Column(1).Data(), o.Wants[0].Type)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return array.MakeFromData(data)
}

func TestTextThatACastWouldMisreadIsRefused(t *testing.T) {
	text := []Want{{Name: "v", Type: stringType}}
	checkValues(t, ";", Options{Wants: append(slices.Clip(text), Want{Name: "v", Type: float64Type})}, []valueCase{
		{cells: "1.234|5", says: "could be 1.234 or 1234"},
		{cells: "1.234|2,5", says: "cannot be both text and a number"},
		{"1.234|2.5", "string", "", ""},
	})
	checkValues(t, ",", Options{Wants: append(text, Want{Name: "v", Type: arrow.BinaryTypes.Binary})}, []valueCase{
		{cells: "0x00ff", says: "is needed as binary and as another type"},
		{"abc", "string", "", ""},
	})
}

func TestKeptItemsWithoutValuesLeaveTheirTypeToOtherFiles(t *testing.T) {
	kept := func(t arrow.DataType) Options {
		return Options{OneOfSeveral: true, Wants: []Want{{Name: "v", Type: t, Kept: true}}}
	}
	checkAll(t, []testCase{
		{`{"v":[1]}`, kept(arrow.ListOf(float64Type)), "v:list<int64>", "[1]", ""},
		{`{"v":[null]}`, kept(arrow.ListOf(float64Type)), "v:list<null>", "[null]", ""},
		{`{"v":["NA"]}`, kept(arrow.ListOf(stringType)), "v:list<string>", `["NA"]`, ""},
		{`{"v":null}`, kept(arrow.MapOf(int64Type, float64Type)), "v:map<int64, null>", "∅", ""},
	})
}
