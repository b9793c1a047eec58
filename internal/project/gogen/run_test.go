package gogen_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

const sample = "1,1 1,null 1,2 1,3 2,null 3,4 3,4"

func TestScalarsAndAggregates(t *testing.T) {
	in := keyed(t, sample)
	eachEngine(t, func(g guest) {
		g.check(g.call("half", "v"), in, "0 null 1 1 null 2 2")
		g.check(g.call("echo_numbers", "v"), in, "1 null 2 3 null 4 4")
		g.check(g.call("delayed", "k", "v"), in, `"1" null "2" "3" null "4" "4"`)
		g.check(g.call("scaled", "k", "v", "v", handlers.Constant(10)), in, "30 10 50 70 20 110 110")
		g.check(g.call("nth", "v", handlers.Constant(0)).by("k"), in, "1,1 2,null 3,4")
		g.check(g.call("join", "v", handlers.Constant("+")).by("k"), in, `1,"1+2+3+" 2,"" 3,"4+4+"`)
		g.check(g.call("dot", "v", "v", "k").by("k"), in, "1,14 2,0 3,96")
		g.check(g.call("keep_columns", "v").by("k"), in, "1,6 2,0 3,8")
	})
}

func TestFramesOverlapAndMayBeEmpty(t *testing.T) {
	in := keyed(t, sample)
	eachEngine(t, func(g guest) {
		g.check(g.call("join", "v", handlers.Constant("")).by("k").over(-2, -1), in, `"" "1" "1" "2" "" "" "4"`)
		g.check(g.call("count", "v").by("k").over(1, 5), in, "3 2 1 0 0 1 0")
		g.check(g.call("whole_text", "v").by("k").over(1, 2), in, `"2" "23" "3" "" "" "4" ""`)
		g.check(g.call("scribble", "s").over(-1, 0), fromJSON(g, []string{`{"s":"a"}`, `{"s":"b"}`, `{"s":"c"}`}, field("s", arrow.BinaryTypes.String)),
			`"a" "ab" "bc"`)
	})
}

func TestMaps(t *testing.T) {
	in := keyed(t, sample)
	eachEngine(t, func(g guest) {
		g.check(g.call("limit", handlers.Constant(99)), in, sample, "null,null")
		g.check(g.call("limit", handlers.Constant(99)), keyed(g, ""), "null,null")
		g.check(g.call("reverse_all"), in, "3,4 3,4 2,null 1,3 1,2 1,null 1,1")
		g.check(g.call("first_of_each").by("k"), in, "1,1 3,4")
		g.check(g.call("number", handlers.Constant(5)).by("k", "v"), in, "1,1,5 1,null,5 1,2,5 1,3,5 2,null,5 3,4,5 3,4,6")
	})
}

func TestCogroups(t *testing.T) {
	left, right := keyed(t, "1,1 1,2 1,3 1,4 1,5 2,6 4,7 4,null 4,8 4,9"), keyed(t, "1,10 3,20 4,30 4,40 4,50 4,60 4,70 5,80")
	eachEngine(t, func(g guest) {
		g.check(g.call("zip").with(right).by("k"), left, "1,1,10 3,null,20 4,7,30 4,null,40 4,8,50 4,9,60 4,null,70 5,null,80")
		g.check(g.call("sizes", handlers.Constant(10)).with(right).by("k"), left, "1,15,11 2,11,10 3,10,11 4,14,15 5,10,11")
		g.check(g.call("sizes", handlers.Constant(0)).with(keyed(g, "")).by("k"), left, "1,5,0 2,1,0 4,4,0")
	})
}

func TestTable(t *testing.T) {
	eachEngine(t, func(g guest) {
		g.check(g.call("count_to", "v"), keyed(g, "1,2 2,null 3,0 4,1 5,2"), "1,2,1 1,2,2 4,1,1 5,2,1 5,2,2")
		g.check(g.call("count_to", "v"), keyed(g, "1,1 2,3"), "count_to: row 2: too many")
		g.check(g.call("count_to", "v").lenient(), keyed(g, "1,-1 2,9 3,1"),
			`1,-1,null,"negative" 2,9,1,null 2,9,2,null 2,9,null,"too many" 3,1,1,null`)
	})
}

func TestIteratorGivesOnlyItsGroupAndOnlyOnce(t *testing.T) {
	eachEngine(t, func(g guest) {
		g.check(g.call("misuse", "v").by("k"), keyed(g, "1,1 1,2 1,3 1,4 2,5 3,6 3,7"), "1,[1,2,3,4] 2,[5] 3,[6,7]")
	})
}

func TestReturnedErrors(t *testing.T) {
	in := keyed(t, "1,2 2,-1 2,4 2,4 2,4 3,6")
	eachEngine(t, func(g guest) {
		half, join := g.call("half", "v"), g.call("join", "v", handlers.Constant("")).by("k")
		g.check(half, in, "half: row 2: negative")
		g.check(half.lenient(), in, `1,null null,"negative" 2,null 2,null 2,null 3,null`)
		g.check(join, in, "join: key k=2: negative")
		g.check(join.lenient(), in, `1,"2",null 2,null,"negative" 3,"6",null`)
		g.check(g.call("refuse", "v").lenient(), in, "refuse: negative")
		g.check(g.call("delayed", "v", "v").lenient(), in, "delayed: negative")
		g.check(g.call("limit", handlers.Constant(99)), in, "limit: row 2: negative")
		g.check(g.call("first_of_each").by("k"), in, "first_of_each: key k=2: negative")
		g.check(g.call("reverse_all"), keyed(g, "1,null"), "reverse_all: negative")
		g.check(g.call("number", handlers.Constant(0)).by("k", "v"), in, "number: key k=2, v=-1: negative")
	})
}

func TestPanicNamesPlaceAndLine(t *testing.T) {
	source, err := os.ReadFile("testdata/guest/shapes.go")
	testkit.Must(t, err)
	at := func(code, function string) string {
		before, _, _ := strings.Cut(string(source), code)
		return fmt.Sprintf("(at shapes.go:%d), in %s", strings.Count(before, "\n")+1, function)
	}
	in := keyed(t, "1,0 1,1 2,2 3,1 3,3")
	eachEngine(t, func(g guest) {
		g.check(g.call("pick", "v"), in, "pick: row 5: panic: index out of range [3] with length 3", at("func pick", "pick"))
		// This one starts inside the SDK.
		g.check(g.call("nth", "v", handlers.Constant(1)).by("k"), in,
			"nth: key k=2: panic: index out of range [1] with length 1", at("v.IsNull(n)", "nth"))
	})
}

func TestRowsBeforeAPanicGoOn(t *testing.T) {
	eachEngine(t, func(g guest) {
		nested := func(name string, arg any) handlers.Arg { return handlers.Nested(g.call(name, arg).Calls[0]) }
		// pick panics on row 3, and from_ten makes half refuse row 2. A null takes pick through its other loop.
		for _, rows := range []string{"1,0 1,1 1,3", "1,null 1,1 1,3"} {
			g.check(g.call("half", nested("from_ten", nested("pick", "v"))), keyed(g, rows), "half: row 2: negative")
		}
	})
}

func TestEndlessInputCanBeLeft(t *testing.T) {
	eachEngine(t, func(g guest) {
		got := g.run(g.call("limit", handlers.Constant(3)), repeat(keyed(g, "1,1 2,2"), math.MaxInt))
		if want := "1,1 2,2 1,1 null,null"; got != want {
			g.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestEndlessOutputCanBeClosed(t *testing.T) {
	in := keyed(t, "1,1 2,2")
	eachEngine(t, func(g guest) {
		for _, j := range []job{
			g.call("flood", handlers.Constant(math.MaxInt64)).by("k"),
			g.call("endless_table", "v"),
			g.call("endless_map"),
			g.call("endless_cogroup").with(in).by("k"),
		} {
			batches := 0
			err := g.each(j, repeat(in, 1), func(arrow.RecordBatch) bool {
				batches++
				return batches < 2
			})
			if err != nil || batches != 2 {
				g.Errorf("%s gave %d batches and the error %v", j.Calls[0].Func.Name(), batches, err)
			}
			g.check(g.call("half", "v"), keyed(g, "1,8"), "4")
		}
	})
}
