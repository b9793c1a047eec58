package c_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/runtime"
)

const include = "#include \"wasmudf.h\"\n"

func start(t *testing.T) {
	t.Helper()
	testkit.Need(t, "c")
	t.Parallel()
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// guideBlocks gives the guides' code blocks in one language.
func guideBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	for _, page := range []string{"c.md", "mergeable.md", "volatile.md"} {
		guide, err := os.ReadFile(testkit.Path("docs/" + page))
		testkit.Must(t, err)
		for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
			blocks = append(blocks, match[1])
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("the guides have no %s block", language)
	}
	return blocks
}

// The guides' functions join those in testdata/guide, and must pass its cases and the guides' own.
func TestGuide(t *testing.T) {
	start(t)
	dir, bin := t.TempDir(), t.TempDir()
	tests := filepath.Join(dir, "tests")
	testkit.Must(t, os.CopyFS(dir, os.DirFS("testdata/guide")))
	write(t, dir, "guide.c", strings.Join(guideBlocks(t, "c"), "\n"))
	for i, block := range guideBlocks(t, "case") {
		write(t, tests, fmt.Sprint("guide", i+1, ".case"), block)
	}
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, "../../cmd/wasmudf").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(filepath.Join(bin, "wasmudf"), "test", "--thorough", dir)
	cmd.Env = append(os.Environ(), "WASMUDF_CACHE="+t.TempDir())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestHeaderHasNoWarnings(t *testing.T) {
	start(t)
	clang, err := build.Clang(t.Context())
	testkit.Must(t, err)
	dir := t.TempDir()
	write(t, dir, "empty.c", include)
	write(t, dir, "guide.c", strings.Join(guideBlocks(t, "c"), "\n"))
	files := []string{"template/udfs.c"}
	for _, folder := range []string{dir, "testdata/guide", "testdata/edges", "../conformance/c"} {
		found, err := filepath.Glob(filepath.Join(folder, "*.c"))
		testkit.Must(t, err)
		files = append(files, found...)
	}
	// These are an editor's flags, which lack the build's target features.
	flags := strings.Fields("--target=wasm32 -std=c11 -ffreestanding -I. -fsyntax-only -Wall -Wextra -Wpedantic -Werror")
	if out, err := exec.Command(clang, append(flags, files...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func run(t *testing.T, plan handlers.Plan, input arrow.RecordBatch) ([]string, error) {
	plan.Workers = 1 // so that one instance does all the work
	out, err := handlers.Run(t.Context(), plan, testkit.Slices(input))
	if err != nil {
		return nil, err
	}
	rows, err := testkit.Rows(out)
	return rows, cmp.Or(err, out.Close())
}

func call(f *runtime.Func, columns ...string) handlers.Plan {
	return handlers.Plan{Calls: []handlers.Call{{Func: f, Args: handlers.Columns(columns...)}}}
}

func column(t *testing.T, dt arrow.DataType, values string) arrow.Array {
	t.Helper()
	return testkit.Array(t, memory.DefaultAllocator, dt, values)
}

func integers(t *testing.T, values string) arrow.RecordBatch {
	t.Helper()
	return testkit.Batch(t, "n", column(t, arrow.PrimitiveTypes.Int64, values))
}

func check(t *testing.T, plan handlers.Plan, input arrow.RecordBatch, want ...string) {
	t.Helper()
	if got, err := run(t, plan, input); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s over %s gave\n%q, %v; want\n%q", plan.Calls[0].Func.Name(), input.Schema(), got, err, want)
	}
}

// load builds and loads a guest whose one file is a.c.
func load(t *testing.T, source string) testkit.Module {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "a.c", source)
	wasm, err := build.Guest(t.Context(), dir)
	testkit.Must(t, err)
	return testkit.LoadBytes(t, testkit.Tenant(t, "wazero", runtime.Limits{}), wasm)
}

func heapUsed(t *testing.T, edges testkit.Module) []string {
	t.Helper()
	rows, err := run(t, call(edges.Must("heap_used"), "n"), integers(t, "[0]"))
	testkit.Must(t, err)
	return rows
}

func TestMistakesBeforeRunning(t *testing.T) {
	start(t)
	const twice = `WUDF_ROW(int64, twice, "", (int64, n)) { return 2 * n; }` + "\n"
	const sum = `WUDF_MERGEABLE_AGG(f, "(v int64) -> int64", "", (int64, sum)); WUDF_ON_ADD(f, (int64, v)) { self->sum += v; }` + "\n"
	for name, c := range map[string]struct{ a, b, want string }{
		"same name in one file":  {include + twice + twice, "", `^\./a\.c:3:1: two functions are named twice: rename one$`},
		"volatile and pure":      {include + twice + "WUDF_VOLATILE(twice);\nWUDF_PURE(twice);\n", "", `^\./a\.c:4:1: give twice one of WUDF_VOLATILE and WUDF_PURE, once$`},
		"same name in two files": {include + twice, include + twice, `[ab]\.c:2: twice: the name is already taken at .*[ab]\.c:2; rename one`},
		"no function":            {include + "int twice(int n) { return 2 * n; }", "", `exports no function: .* WUDF_ROW\(`},
		"no header":              {twice, "", `add #include "wasmudf.h"`},
		"libc header":            {"#include <stdio.h>\n" + include + twice, "", `(?s)a\.c:1:.*remove the include of stdio\.h: .*wudf_log`},
		"libc function": {include + `WUDF_ROW(int64, f, "", (string, s)) { return atoi(s.ptr); }`, "",
			`(?s)a\.c:2:.*declare and define atoi .* only malloc`},
		"libc function with a prototype": {include + `double sin(double); WUDF_ROW(float64, f, "", (float64, x)) { return sin(x); }`, "",
			`declare and define sin .* only malloc`},
		"builtin":          {include + `WUDF_ROW(float64, f, "", (float64, x)) { return sqrt(x); }`, "", `call __builtin_sqrt in the place of sqrt`},
		"128-bit division": {include + `WUDF_ROW(int64, f, "", (int64, n)) { return (__int128)n * n / (n + 1); }`, "", `use 64-bit types here: __divti3`},
		"unknown SDK function": {include + `WUDF_SCALAR(f, "(n int64) -> int64", "") { wudf_put_int(out, 1); }`, "",
			`(?s)a\.c:2:.*the SDK has no wudf_put_int:`},
		"C type in a row": {include + `WUDF_ROW(double, f, "", (double, x)) { return x; }`, "", `(?s)a\.c:2:.*WUDF_ROW has no type double: use .*float64`},
		"wrong format": {include + `WUDF_ROW(string, f, "", (int64, n)) { return wudf_format("%d", n); }`, "",
			`(?s)a\.c:2:.*%lld`},
		"hook without its function":    {include + twice + "WUDF_ON_TIMER(f) {}", "", `(?s)a\.c:3:.*declare the function f above`},
		"missing step":                 {include + sum, "", `a\.c:2: f: it needs a WUDF_ON_MERGE after`},
		"step without its function":    {include + twice + "WUDF_ON_MERGE(f) {}", "", `(?s)a\.c:3:.*declare the function f above`},
		"missing partial":              {include + `WUDF_MERGEABLE_AGG_OF(int, f, "(v int64) -> int64", "");`, "", `a\.c:2: f: it needs partial\(\.\.\.\)`},
		"mergeable result of any type": {include + `WUDF_MERGEABLE_AGG(f, "(v int64) -> *", "", (int64, n));`, "", `a\.c:2: f: .* result cannot be \*`},
		"borrowed text in a partial": {include + `WUDF_MERGEABLE_AGG(f, "(v string) -> string", "", (string, last));`, "",
			`(?s)a\.c:2:.*the field last is not a bool or a number: use WUDF_MERGEABLE_AGG_OF`},
		"C type in a signature": {include + `WUDF_SCALAR(f, "(n long) -> int64", "") {}`, "",
			`a\.c:2: f: expected a type such as int64.* at "long\)`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			write(t, dir, "a.c", c.a)
			if c.b != "" {
				write(t, dir, "b.c", c.b)
			}
			wasm, err := build.Guest(t.Context(), dir)
			if err == nil {
				_, err = testkit.Tenant(t, "wazero", runtime.Limits{}).Load(t.Context(), wasm)
			}
			if err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
				t.Errorf("got %v\nwant %s", err, c.want)
			}
		})
	}
}

func TestMistakesWhileRunning(t *testing.T) {
	start(t)
	cases := []struct{ body, want string }{
		{`wudf_get_float64(wudf_field(in, "n"), 0);`, "n is stored as int64, but is read as float64; use wudf_get_int64, or change the signature"},
		{`wudf_get_int64(in, 0);`, "use wudf_field"},
		{`wudf_put_string(out, WUDF_STR("x"));`, "use wudf_put_int64"},
		{`wudf_field(in, "m");`, `there is no "m" among (n)`},
		{`wudf_get_int64(wudf_field(in, "n"), 2);`, "index 2 is out of range for n, whose length is 2"},
		{`wudf_put_int64(out, 1);`, "it must give 2 values here, but gave 1"},
		{`wudf_type_parse("int64");`, "only in WUDF_ON_BIND"},
		{`void *volatile p = malloc(8); free(p); free(p);`, "freed twice"},
		{`WUDF_FAIL("no %s", "luck");`, "no luck"},
	}
	source := include
	for i, c := range cases {
		source += fmt.Sprintf("WUDF_SCALAR(f%d, \"(n int64) -> int64\", \"\") { %s }\n", i, c.body)
	}
	mod := load(t, source)
	for i, c := range cases {
		_, err := run(t, call(mod.Must(fmt.Sprint("f", i)), "n"), integers(t, "[1, 2]"))
		if line := fmt.Sprintf("a.c:%d: ", i+2); err == nil || !strings.Contains(err.Error(), line) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v\nwant %s and %s", c.body, err, line, c.want)
		}
	}
}

func TestEdges(t *testing.T) {
	start(t)
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		mod := testkit.Load(t, engine, "guests/c/testdata/edges", runtime.Limits{})
		results := func(name string, columns ...string) handlers.Plan {
			plan := call(mod.Must(name), columns...)
			plan.Keep = []string{}
			return plan
		}

		t.Run("any type is copied", func(t *testing.T) {
			random := testkit.Random{Rand: rand.New(rand.NewPCG(1, 2))}
			for range testkit.Scale(60, 3000) {
				values, _ := random.Array(random.Type(3, testkit.Kinds{Maps: true}), 530)
				want := make([]string, values.Len())
				for i := range want {
					want[i] = testkit.Value(values, i)
				}
				check(t, results("copy", "v"), testkit.Batch(t, "v", values), want...)
				check(t, results("pass", "v"), testkit.Batch(t, "v", values), want...)
			}
		})

		nested := testkit.Batch(t, "v", column(t, arrow.StructOf(
			arrow.Field{Name: "a", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true},
			arrow.Field{Name: "b", Type: arrow.FixedWidthTypes.Boolean, Nullable: true},
			arrow.Field{Name: "m", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int16)), Nullable: true},
		), `[{"a": ["x", null, ""], "b": true, "m": [{"key": "k", "value": [1, -2]}]}, {},
			{"a": ["`+strings.Repeat("longer than a page of a scan", 1000)+`"], "b": false, "m": []}]`))
		t.Run("nested state", func(t *testing.T) {
			fields := nested.Column(0).(*array.Struct)
			want, err := testkit.Rows(testkit.Slices(testkit.Batch(t, "a,b,m", fields.Field(0), fields.Field(1), fields.Field(2))))
			testkit.Must(t, err)
			check(t, call(mod.Must("stored")), nested, want...)
		})

		halves := results("halves", "n")
		halves.NullOnError = true
		t.Run("an error drops a partial value", func(t *testing.T) {
			check(t, halves, integers(t, "[2, 3, null, 8]"), `["1"],null`, `null,"3 is odd"`, `null,null`, `["4"],null`)
		})

		t.Run("formats", func(t *testing.T) {
			input := testkit.Batch(t, "n,x,b", column(t, arrow.PrimitiveTypes.Int64, `["-9223372036854775808", 42]`),
				column(t, arrow.PrimitiveTypes.Float64, "[-0.999, 12.5]"), column(t, arrow.FixedWidthTypes.Boolean, "[true, false]"))
			check(t, results("spell", "n", "x", "b"), input,
				`"-9223372036854775808|-0008|   7|ff|-0.999000|  -1.00|ab|y"`, `"42|00042|   7|ff|12.500000|  12.50|ab|n"`)
		})

		t.Run("floats are spelt as by printf", func(t *testing.T) {
			values := []float64{0, math.Copysign(0, -1), 0.25, 0.5, 1.5, 2.5, 1.005, 0.15, 999.9999, 1e18, 1e23, 5e-324, -math.MaxFloat64}
			for range 200 {
				values = append(values, math.Ldexp(rand.NormFloat64(), rand.IntN(200)-100))
			}
			var xs, places, want []string
			for _, x := range values {
				for _, n := range []int{0, 1, 2, 17, 30} {
					xs, places, want = append(xs, fmt.Sprintf(`"%g"`, x)), append(places, fmt.Sprint(n)), append(want, fmt.Sprintf(`"%.*f"`, n, x))
				}
			}
			check(t, results("fixed", "x", "n"), testkit.Batch(t, "x,n", column(t, arrow.PrimitiveTypes.Float64, "["+strings.Join(xs, ",")+"]"),
				column(t, arrow.PrimitiveTypes.Int64, "["+strings.Join(places, ",")+"]")), want...)
		})

		t.Run("builtins", func(t *testing.T) {
			check(t, results("maths", "x"), testkit.Batch(t, "x", column(t, arrow.PrimitiveTypes.Float64, "[-2.25, null]")), "-10.5", "null")
		})

		t.Run("the heap keeps blocks apart and nothing leaks", func(t *testing.T) {
			before := heapUsed(t, mod)
			check(t, results("churn", "n"), integers(t, "[1, 2, 3]"), "0", "0", "0")
			small, stored := halves, call(mod.Must("stored"))
			small.BatchRows, stored.BatchRows = 2, 2
			_, err := run(t, small, integers(t, "[1, 2, 3, 4, 5, 6, 7]"))
			testkit.Must(t, err)
			_, err = run(t, stored, nested)
			testkit.Must(t, err)
			if after := heapUsed(t, mod); !slices.Equal(before, after) {
				t.Errorf("the heap held %s bytes, and now holds %s", before, after)
			}
		})
	})
}
