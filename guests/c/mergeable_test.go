package c_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

func keyed(t *testing.T, keys, values string) arrow.RecordBatch {
	t.Helper()
	return testkit.Batch(t, "k,v", column(t, arrow.PrimitiveTypes.Int64, keys), column(t, arrow.PrimitiveTypes.Int64, values))
}

func TestMergeable(t *testing.T) {
	start(t)
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		mod := testkit.Load(t, engine, "guests/c/testdata/edges", runtime.Limits{Memory: 16 << 20})
		heapUsed(t, mod) // the first binding to close frees what start-up used
		before := heapUsed(t, mod)

		for _, name := range []string{"by_number", "by_group", "by_batch"} {
			grouped := call(mod.Must(name), "v")
			grouped.GroupBy, grouped.NullOnError = []string{"k"}, true

			t.Run(name+" gives each group its own error", func(t *testing.T) {
				input := keyed(t, "[0, 1, 2, 3, 4, 5, 6, 1, 0, 0, 6]", "[null, -1, -2, -3, -5, null, 7, 1, 2, 3, null]")
				for _, rows := range []int{1, 3, 100} {
					plan := grouped
					plan.BatchRows = rows
					check(t, plan, input, "0,5,null", `1,null,"in add"`, `2,null,"in save"`, `3,null,"in load"`,
						`4,null,"in result"`, "5,0,null", "6,7,null")
				}
			})

			t.Run(name+" merges partials and their errors", func(t *testing.T) {
				// So many rows make several partials for each key.
				const rows = 300_000
				middle := strings.Repeat("1,", rows)
				input := keyed(t, "[0, 1, 2, 3, 4,"+strings.Repeat("0, 1, 2, 3, 4,", rows/5)+"0, 1, 2, 3, 4]",
					"[1, -1, 1, 1, 1,"+middle+"1, null, -1, -3, -4]")
				check(t, grouped, input, fmt.Sprint("0,", rows/5+2, ",null"), `1,null,"in add"`, `2,null,"in add"`,
					`3,null,"in load"`, `4,null,"in merge"`)
			})

			t.Run(name+" has more groups than fit at once", func(t *testing.T) {
				var keys, want []string
				for k := range 2000 {
					keys, want = append(keys, fmt.Sprint(k)), append(want, fmt.Sprintf("%d,%[1]d,null", k))
				}
				list := "[" + strings.Join(keys, ",") + "]"
				check(t, grouped, keyed(t, list, list), want...)
			})
		}

		t.Run("an argument of any type", func(t *testing.T) {
			input := testkit.Batch(t, "skip,v", column(t, arrow.FixedWidthTypes.Boolean, "[false, true, null, false, false]"),
				column(t, arrow.ListOf(arrow.PrimitiveTypes.Int64), "[[1, 2], [3], [4], null, [5]]"))
			check(t, call(mod.Must("sizes"), "skip", "v"), input, "{true,3}")
		})

		if after := heapUsed(t, mod); !slices.Equal(before, after) {
			t.Errorf("the heap held %s bytes, and now holds %s", before, after)
		}
	})
}

func TestMistakesInSteps(t *testing.T) {
	start(t)
	cases := []struct{ arg, add, save, want string }{
		{"v", `if (v == 30) WUDF_FAIL("no luck");`, "", `row 4: a\.c:2: no luck`},
		{"w", "(void)w;", "", `there is no "w" among \(v\)`},
		{"v", "(void)v;", "", "ends after 0 of its 1 parts"},
		{"v", "(void)v;", "wudf_put_int32(out, 0);", "it must give 1 value here, but gave 0"},
	}
	source := include
	for i, c := range cases {
		source += fmt.Sprintf(`WUDF_MERGEABLE_AGG_OF(int, f%d, "(v int64) partial(n int32) -> int32", ""); WUDF_ON_ADD(f%[1]d, (int64, %s)) { %s } `+
			"WUDF_ON_SAVE(f%[1]d) { %[4]s } WUDF_ON_LOAD(f%[1]d) {} WUDF_ON_MERGE(f%[1]d) {} WUDF_ON_RESULT(f%[1]d) {}\n", i, c.arg, c.add, c.save)
	}
	mod := load(t, source)
	for i, c := range cases {
		plan := call(mod.Must(fmt.Sprint("f", i)), "v")
		plan.GroupBy, plan.BatchRows = []string{"k"}, 2
		if _, err := run(t, plan, keyed(t, "[0, 0, 0, 1]", "[0, 10, null, 30]")); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("f%d gave %v\nwant %s", i, err, c.want)
		}
	}
}

func TestEachStepCanMakeItsAggregateVolatile(t *testing.T) {
	start(t)
	steps := []string{"ADD_BATCH", "MERGE", "RESULT", "SAVE", "LOAD", "FREE"}
	source := include + `__attribute__((import_module("wasi_snapshot_preview1"), import_name("random_get"))) int draw(void *, size_t);` + "\n"
	names := append([]string{"NONE"}, steps...)
	for _, name := range names {
		source += fmt.Sprintf("WUDF_MERGEABLE_AGG_OF(int, %s, \"(v int64) partial(n int32) -> int32\", \"\");\n", name)
		for _, step := range steps {
			body := "++*self;"
			if step == name {
				body = "draw(self, 4);"
			}
			source += fmt.Sprintf("WUDF_ON_%s(%s) { %s }\n", step, name, body)
		}
	}
	mod := load(t, source)
	for _, name := range names {
		if got := mod.Must(name).Spec().IsVolatile(); got != (name != "NONE") {
			t.Errorf("with a draw in %s, volatile is %v", name, got)
		}
	}
}
