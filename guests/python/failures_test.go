package python_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

const outOfRange = "IndexError: string index out of range (at failures.py:12), in pick, called from "

func TestAnExceptionIsItsRowsError(t *testing.T) {
	e := load(t, runtime.Limits{})
	inputs, want := unzip([]string{
		"pick(3)", outOfRange + "attempt at failures.py:28",
		"recur(0)", "RecursionError: maximum recursion depth exceeded (at failures.py:16), in recur, called from attempt at failures.py:28",
		"wrap(KeyError(1))", "ValueError: wrapped (at failures.py:23), in wrap, called from attempt at failures.py:28; " +
			"after KeyError: 1 (at failures.py:21), in wrap",
		strings.Repeat("(", 190) + "1" + strings.Repeat(")", 190),
		"MemoryError: Parser stack overflowed - Python source too complex to parse (at failures.py:28), in attempt",
		"pick(0)", "a",
	})
	wantRows(t, "attempt", e.answers("attempt(v)", nullOnError, testkit.Batch(t, "v", texts(t, inputs...))), want...)

	numbers := testkit.Batch(t, "v", column(t, int64s, "[4, 1]"))
	wantRows(t, "letters", e.answers("letters(v)", nullOnError, numbers), "a", "b", "c", outOfRange+"letters at failures.py:38", "a")
	grouped := handlers.Plan{GroupBy: []string{"v"}, NullOnError: true}
	wantRows(t, "picked", e.answers("picked(v)", grouped, numbers), "b", outOfRange+"picked at failures.py:43")
	wantRows(t, "forgetful", e.answers("forgetful(v)", grouped, numbers)[:1],
		"TypeError: Forgetful.total would be lost between the calls: make it a field, with a type hint, in partial")
	wantRows(t, "tally", e.answers("tally(v)", grouped, numbers)[:1], "TypeError: a Counter would come back as a dict between the calls: "+
		"keep a plain dict, or a Counter with the hint Counter[K], in partial.counts[value]")
}

func TestAFailureNamesItsPlace(t *testing.T) {
	e := load(t, runtime.Limits{})
	input := testkit.Batch(t, "v,letter", column(t, int64s, "[1, 2, 4]"), texts(t, "''", "''", "pick(3)"))
	for call, place := range map[string]string{
		"attempt(letter)": "row 3", "picked_in_turn()": "row 3", "picked(v)": "key v=4", "picked_by_key()": "key v=4",
	} {
		var plan handlers.Plan
		if strings.HasPrefix(place, "key") {
			plan.GroupBy = []string{"v"}
		}
		if _, err := e.run(call, plan, input); !errors.Is(err, runtime.ErrFunction) || !strings.Contains(err.Error(), place+": "+outOfRange) {
			t.Errorf("%s: got %v, want an error at %s", call, err, place)
		}
	}
}

func TestSomeExceptionsAreNeverANull(t *testing.T) {
	e := load(t, runtime.Limits{Memory: 96 << 20})
	for expression, want := range map[string]error{
		"[str(i) * 99 for i in range(10**9)]": runtime.ErrMemory,
		"bytes(2**31 - 99)":                   runtime.ErrMemory,
		"wrap(MemoryError())":                 runtime.ErrMemory,
		"sys.exit(0)":                         runtime.ErrPanic,
		"exec('raise KeyboardInterrupt')":     runtime.ErrPanic,
	} {
		if _, err := e.run("attempt(v)", nullOnError, testkit.Batch(t, "v", texts(t, expression))); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", expression, err, want)
		}
	}
}

func TestRunsLeaveNoObjectsBehind(t *testing.T) {
	e := load(t, runtime.Limits{})
	many := func(values ...string) []string { return slices.Repeat(values, 50) }
	numbers := testkit.Batch(t, "v", column(t, int64s, "["+strings.Join(many("1000", "null", "2"), ",")+"]"))
	expressions := testkit.Batch(t, "v", texts(t, many("{'a': Point(1, ['b'])}", "{'a': Point(1000)}", "{'a': Swapped(['b'], np.int8(1))}", "1 / 0")...))
	steps := testkit.Batch(t, "k,code", column(t, int64s, "[1, 2]"), texts(t, "self.value.set(EVERYTHING), self.value.get()", "self.items.extend(range(999)), sum(self.items)"))
	grouped := handlers.Plan{GroupBy: []string{"v"}, NullOnError: true}
	blocks := func(rounds int) int {
		for range rounds {
			e.answers("as_map(v)", nullOnError, expressions)
			e.answers("shown(v)", nullOnError, expressions)
			e.answers("letters(v)", nullOnError, numbers)
			e.answers("in_slices()", handlers.Plan{}, numbers)
			e.answers("picked(v)", grouped, numbers)
			e.answers("stateful()", handlers.Plan{GroupBy: []string{"k"}}, steps)
		}
		count, err := strconv.Atoi(e.answers("attempt(v)", nullOnError, testkit.Batch(t, "v", texts(t,
			"str((__import__('gc').collect(), sys._clear_internal_caches(), sys.getallocatedblocks() + len(__import__('gc').get_objects()))[2])")))[0])
		testkit.Must(t, err)
		return count
	}
	if before, after := blocks(3), blocks(10); after >= before+10 {
		t.Errorf("the instance had %d objects, and after ten more rounds has %d", before, after)
	}
}

func TestVolatility(t *testing.T) {
	checked := 0
	for _, f := range load(t, runtime.Limits{}).Manifest().Functions {
		if want, _, _ := strings.Cut(f.Name, "_"); want == "volatile" || want == "pure" {
			checked++
			if f.IsVolatile() != (want == "volatile") {
				t.Errorf("%s is not found to be %s", f.Name, want)
			}
		}
	}
	if checked != 15 {
		t.Errorf("checked %d functions", checked)
	}
}

func TestBadDeclarations(t *testing.T) {
	testkit.Need(t, "python")
	const header = "import numpy; from wasmudf.guest import *; from collections.abc import Iterator; from dataclasses import dataclass; from decimal import Decimal\n"
	for source, want := range map[string]string{
		"@export\ndef f(a) -> int: ...":                                            "parameter a needs a type hint",
		"@export\ndef f(a: int): ...":                                              "its result needs a type hint",
		"@export\ndef f(a: Decimal) -> int: ...":                                   "parameter a: a Decimal needs its digits and scale",
		"@export\ndef f(a: 'Later') -> int: ...":                                   "its type hints cannot be read: name 'Later' is not defined",
		"@export\ndef f(a: 'N') -> int: ...\n@dataclass\nclass N: next: 'list[N]'": "parameter a: field N.next: N holds itself",
		"@export\ndef f(a: Iterator[Batch]) -> Iterator[Batch]: ...":               "its result: a Batch or a dict[str, Any] needs export(schema=...)",
		"@export(key='a')\ndef f(a: int) -> int: ...":                              "a scalar function takes no option key",
		"@export\nclass F:\n  n = ValueState()\n  def rows(self): ...":             "variable n: it needs its type",
		"@export\nclass F:\n  def add(self): ...\n  merge = result = add":          "a mergeable aggregate must be a @dataclass",
		"@export\n@export(name='f')\ndef f() -> int: ...":                          "udfs.py:3 exports that name too",
	} {
		path := filepath.Join(t.TempDir(), "udfs.py")
		testkit.Must(t, os.WriteFile(path, []byte(header+source), 0o600))
		if _, err := testkit.Build(t, path); err == nil || !strings.Contains(err.Error(), "udfs.py:2: f: "+want) {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}
