package handlers_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job/calls"
	"github.com/wasmudf/wasmudf/runtime"
)

// eachRequest runs a test on the guest that tells what its bind request holds.
func eachRequest(t *testing.T, test func(r rig, input func() array.RecordReader)) {
	testkit.Need(t, "c")
	eachEngineWith(t, "handlers/testdata/request", runtime.Limits{}, func(r rig) {
		test(r, func() array.RecordReader {
			return testkit.Slices(testkit.Batch(r, "x,s", r.array(i64, "[1, 1]"), r.array(str, `["a", null]`)))
		})
	})
}

func TestOptionalAndRepeatedArguments(t *testing.T) {
	eachRequest(t, func(r rig, input func() array.RecordReader) {
		for call, want := range map[string]string{
			"nothing()":                         "()",
			"defaults(x)":                       "(x:l)",
			"defaults(x, s, x)":                 "(x:l b:u c:g)",
			"defaults(c => 1, a => s)":          "(s:u c:g)",
			"defaults(1.50, null)":              "(a:d:3,2 b:n)",
			"defaults('a', nothing(), null)":    "(a:u b:u c:g)",
			"many(n => 3)":                      "() n=3",
			"many(x, s, 1, n => 3, sep => 'a')": "(cols:u cols:u cols:u sep:u) n=3",
			"streamed()":                        "()",
			"streamed(x, true, 1e0)":            "(cols:l cols:b cols:g)",
			"rows(x, c => x)":                   "(x:l c:g)",
		} {
			r.want(call+" as r", handlers.Plan{Keep: none}, input(), `r | "`+want+`" | "`+want+`"`)
		}
		r.want("grouped(s, null)", by("x"), input(), `x,grouped | 1,"(s:u b:n)"`)

		const defaults = "; its signature is defaults(a any, [b any], [c float64]) -> string"
		for call, want := range map[string]string{
			"defaults(b => x)":        `defaults: parameter "a" has no argument` + defaults,
			"defaults(x, x, x, x)":    "defaults: it takes at most 3 arguments, but the call has 4" + defaults,
			"defaults(x, x, b => x)":  `defaults: parameter "b" is given twice`,
			"many(s, 3)":              `many: parameter "n" has no argument; ...`,
			"many(s, s, n => x)":      `many: parameter "n" must be a constant; ...`,
			"many(s, s, n => 'a')":    `many: the constant for parameter "n": ...`,
			"many(cols => s, n => 3)": `many: parameter "cols" is repeated, so its arguments go by position; ...`,
		} {
			r.fails(call, handlers.Plan{}, input(), runtime.ErrUsage, want)
		}
		if got, want := types.Signature(r.mod.Must("many").Spec()), "many(cols string..., [sep any], const n int64) -> string"; got != want {
			r.Errorf("the signature is %s, want %s", got, want)
		}
		if uses, err := calls.Uses("many(x, x, s, n => 1)", r.mod.Func); err != nil || len(uses) != 3 || uses[2].Declared.Name != "cols" {
			r.Errorf("the uses are %v (%v), want three of cols", uses, err)
		}
	})
}

func TestStatefulRowsOfAnySchemaIncludeTheKey(t *testing.T) {
	eachRequest(t, func(r rig, input func() array.RecordReader) {
		plan := by("x")
		plan.InitialState = testkit.Slices(testkit.Batch(r, "f,x", r.array(f64, "[1]"), r.array(i64, "[2]")))
		r.want("keyed()", plan, input(), `text | "(x:l s:u) initial(f:g x:l) key(x:l)"`)
	})
}

func TestZonesGoWithEachPlan(t *testing.T) {
	// A TZif file of version 2, each of whose two parts has one type of time and no transitions.
	part := "TZif2" + string(make([]byte, 31)) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x7e\x90\x00\x00JST\x00"
	eachRequest(t, func(r rig, input func() array.RecordReader) {
		zoned := handlers.Plan{LocalZone: []byte(part + part + "\nJST-9\n"), SessionZone: "+05:30"}
		r.want("grouped(x)", zoned, input(), `grouped | "(x:l) session=+05:30 local=JST-9"`)
		r.want("grouped(x)", handlers.Plan{}, input(), `grouped | "(x:l)"`)
		r.fails("grouped(x)", handlers.Plan{LocalZone: []byte("Asia/Tokyo")}, input(), runtime.ErrUsage, "the local zone is not a TZif file: ...")
		r.fails("grouped(x)", handlers.Plan{SessionZone: "\xff"}, input(), runtime.ErrUsage, "the session's zone ... is not UTF-8")
	})
}
