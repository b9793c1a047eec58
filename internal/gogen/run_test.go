package gogen_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
)

func records(t *testing.T) arrow.RecordBatch {
	point := arrow.StructOf(field("x", arrow.PrimitiveTypes.Float32), field("y", arrow.BinaryTypes.String))
	record := arrow.StructOf(
		field("flag", arrow.FixedWidthTypes.Boolean),
		field("small", arrow.PrimitiveTypes.Int8),
		field("big", arrow.PrimitiveTypes.Uint64),
		field("text", arrow.BinaryTypes.String),
		field("data", arrow.BinaryTypes.Binary),
		field("at", arrow.FixedWidthTypes.Timestamp_us),
		field("took", arrow.FixedWidthTypes.Duration_ns),
		field("place", point),
		field("path", arrow.ListOf(point)),
		field("counts", arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64)),
	)
	kinds := []string{
		`{"flag":true, "small":-128, "big":4000000000000, "text":"héllo", "data":"AAH/", "at":"1969-07-20T20:17:40.000001Z", "took":1500,
			"place":{"x":1.5,"y":"a"}, "path":[{"x":1,"y":null},{"x":2,"y":"b"}],
			"counts":[{"key":"a","value":1},{"key":"b","value":null},{"key":"c","value":3}]}`,
		`null`,
		`{"flag":false, "small":0, "big":0, "text":"", "data":"", "at":"2031-01-02T03:04:05Z", "took":null, "place":null, "path":[], "counts":[]}`,
		`{"flag":true, "small":7, "big":1, "text":"` + strings.Repeat("long ", 300) + `", "data":"eA==", "at":"1970-01-01T00:00:00Z", "took":-1,
			"place":{"x":0,"y":null}, "path":[` + strings.Repeat(`{"x":3,"y":"c"},`, 40) + `{"x":4,"y":""}], "counts":[{"key":"","value":0}]}`,
	}
	rows := make([]string, 19) // more than two bytes of each bitmap
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"k":%d,"r":%s}`, i, kinds[i%5%len(kinds)])
	}
	return fromJSON(t, "["+strings.Join(rows, ",")+"]", field("k", arrow.PrimitiveTypes.Int64), field("r", record))
}

func TestTypesComeBackUnchanged(t *testing.T) {
	in := records(t)
	want := text(t, in.Column(1))
	check(t, planOf(t, "echo", "r"), in, want)
	check(t, planOf(t, "echo_batch", "r"), in, want)

	plan := by(planOf(t, "echo_state"), "k")
	plan.InitialState = repeat(t, in, 1)
	if got := run(t, plan, repeat(t, in, 1)); got != want {
		t.Errorf("through state:\n got %s\nwant %s", got, want)
	}
}

// Lengths up to 40 take each path of the short copy, and their sum crosses several windows.
func TestStringsOfEveryLength(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	rows := make([]string, 200)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"s":%q}`, letters[i%11:][:i%41])
	}
	in := fromJSON(t, "["+strings.Join(rows, ",")+"]", field("s", arrow.BinaryTypes.String))
	check(t, planOf(t, "echo_text", "s"), in, text(t, in.Column(0)))
}

func TestShapes(t *testing.T) {
	in := keyed(t, "1:1 1:null 1:2 1:3 2:null 3:4 3:4")
	check(t, planOf(t, "half", "v"), in, "0 null 1 1 null 2 2")
	check(t, planOf(t, "echo_numbers", "v"), in, "1 null 2 3 null 4 4")
	check(t, by(planOf(t, "nth", "v", handlers.Constant(0)), "k"), in, "1:1 2:null 3:4")
	check(t, by(planOf(t, "join", "v", handlers.Constant("+")), "k"), in, `1:"1+2+3+" 2:"" 3:"4+4+"`)
	check(t, by(planOf(t, "dot", "v", "v", "k"), "k"), in, "1:14 2:0 3:96")
	check(t, by(planOf(t, "keep_columns", "v"), "k"), in, "1:6 2:0 3:8")
	check(t, by(planOf(t, "number", handlers.Constant(5)), "k", "v"), in, "1:1:5 1:null:5 1:2:5 1:3:5 2:null:5 3:4:5 3:4:6")
}

func TestIteratorGivesOnlyItsGroupAndOnlyOnce(t *testing.T) {
	check(t, by(planOf(t, "misuse", "v"), "k"), keyed(t, "1:1 1:2 1:3 1:4 2:5 3:6 3:7"), "1:[1,2,3,4] 2:[5] 3:[6,7]")
}

func TestReturnedErrors(t *testing.T) {
	in := keyed(t, "1:2 2:-1 2:4 2:4 2:4 3:6")
	lenient := func(plan handlers.Plan) handlers.Plan {
		plan.NullOnError = true
		return plan
	}
	half, join := planOf(t, "half", "v"), by(planOf(t, "join", "v", handlers.Constant("")), "k")
	check(t, half, in, "half: row 2: negative")
	check(t, lenient(half), in, `1:null null:"negative" 2:null 2:null 2:null 3:null`)
	check(t, join, in, "join: key k=2: negative")
	check(t, lenient(join), in, `1:"2":null 2:null:"negative" 3:"6":null`)
	check(t, lenient(planOf(t, "refuse", "v")), in, "refuse: negative")
	check(t, by(planOf(t, "number", handlers.Constant(0)), "k", "v"), in, "number: key k=2, v=-1: negative")
}

func TestPanicNamesPlaceAndLine(t *testing.T) {
	source, err := os.ReadFile("testdata/guest/shapes.go")
	if err != nil {
		t.Fatal(err)
	}
	at := func(code string) string {
		before, _, _ := strings.Cut(string(source), code)
		return fmt.Sprintf(" (at shapes.go:%d)", strings.Count(before, "\n")+1)
	}
	in := keyed(t, "1:0 1:1 2:2 3:1 3:3")
	check(t, planOf(t, "pick", "v"), in, "pick: row 5: panic: index out of range [3] with length 3"+at("func pick"))
	// This one starts inside the SDK.
	check(t, by(planOf(t, "nth", "v", handlers.Constant(1)), "k"), in,
		"nth: key k=2: panic: index out of range [1] with length 1"+at("v.IsNull(n)"))
}

func TestEndlessOutputCanBeClosed(t *testing.T) {
	plan := by(planOf(t, "flood", handlers.Constant(math.MaxInt64)), "k")
	batches := 0
	err := each(t, plan, repeat(t, keyed(t, "1:1 2:2"), 1), func(arrow.RecordBatch) bool {
		batches++
		return batches < 2
	})
	if err != nil || batches != 2 {
		t.Errorf("got %d batches and the error %v", batches, err)
	}
	check(t, planOf(t, "half", "v"), keyed(t, "1:8"), "4")
}
