package handlers_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job/calls"
	"github.com/wasmudf/wasmudf/runtime"
)

// numbersAs gives a batch with the numbers as n, v and text, and the key 7.
func numbersAs(t *testing.T, numbers []int) arrow.RecordBatch {
	mem, list := memory.DefaultAllocator, strings.Join(strings.Fields(fmt.Sprint(numbers)), ",")
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = fmt.Sprintf(`"%d"`, n)
	}
	return testkit.Batch(t, "n,v,text,k", testkit.Array(t, mem, arrow.PrimitiveTypes.Int64, list), testkit.Array(t, mem, arrow.PrimitiveTypes.Float64, list),
		testkit.Array(t, mem, arrow.BinaryTypes.String, "["+strings.Join(texts, ",")+"]"),
		testkit.Array(t, mem, arrow.PrimitiveTypes.Int8, "["+strings.TrimSuffix(strings.Repeat("7,", len(numbers)), ",")+"]"))
}

func accumulator(t *testing.T, mod testkit.Module, text string, plan handlers.Plan) *handlers.Accumulator {
	t.Helper()
	call, err := calls.Parse(text, mod.Func)
	testkit.Must(t, err)
	plan.Calls, plan.Allocator = []handlers.Call{call}, testkit.DirtyAllocator(t)
	a, err := handlers.BindAccumulator(t.Context(), plan, numbersAs(t, []int{1}).Schema())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, a.Close()) })
	return a
}

func emptyGroups(count int) []*handlers.Group {
	groups := make([]*handlers.Group, count)
	for i := range groups {
		groups[i] = new(handlers.Group)
	}
	return groups
}

func add(t *testing.T, a *handlers.Accumulator, numbers []int, groups []*handlers.Group) {
	t.Helper()
	testkit.Must(t, a.Add(t.Context(), numbersAs(t, numbers), groups))
}

// addOwnNumbers adds to each group its index, in a random order.
func addOwnNumbers(t *testing.T, a *handlers.Accumulator, groups []*handlers.Group, seed int) {
	t.Helper()
	numbers, shuffled := rand.New(rand.NewPCG(1, uint64(seed))).Perm(len(groups)), make([]*handlers.Group, len(groups))
	for i, n := range numbers {
		shuffled[i] = groups[n]
	}
	add(t, a, numbers, shuffled)
}

func wantMultiples(t *testing.T, a *handlers.Accumulator, groups []*handlers.Group, factor int) {
	t.Helper()
	results, err := a.Finish(t.Context(), groups)
	testkit.Must(t, err)
	defer results.Release()
	for i := range groups {
		if got := testkit.Value(results, i); got != fmt.Sprint(i*factor) {
			t.Fatalf("group %d has %s, not %d", i, got, i*factor)
		}
	}
}

func sumOf(rows []int) string {
	total := 0
	for _, n := range rows {
		total += n
	}
	return fmt.Sprint(total)
}

// The calls are at random, with groups that repeat and that are both source and target.
func TestAccumulatorAgainstLists(t *testing.T) {
	tenant := testkit.Tenant(t, "wazero", runtime.Limits{})
	mod := testkit.LoadBytes(t, tenant, testkit.Wasm(t, testkit.Conformance))
	for call, want := range map[string]func([]int) string{
		"checked_sum(n)":    sumOf,
		"total(gcd(n, n))":  sumOf,
		"joined(text, ' ')": func(rows []int) string { return `"` + strings.Trim(fmt.Sprint(rows), "[]") + `"` },
		"head(2)": func(rows []int) string {
			var first []string
			for _, n := range rows[:min(2, len(rows))] {
				first = append(first, fmt.Sprintf("{7,%d}", n))
			}
			return "[" + strings.Join(first, ",") + "]"
		},
	} {
		plan := handlers.Plan{BatchRows: 16}
		if call == "head(2)" {
			plan.GroupBy = []string{"k"}
		}
		a, random := accumulator(t, mod, call, plan), rand.New(rand.NewPCG(1, 2))
		held := tenant.Usage().HostMemory
		groups, model := emptyGroups(24), make([][]int, 24)
		some := func(count int) (places []int, chosen []*handlers.Group) {
			for first := random.IntN(len(groups)); len(places) < count; {
				at := (first + random.IntN(5)) % len(groups)
				places, chosen = append(places, at), append(chosen, groups[at])
			}
			return places, chosen
		}
		for step := range 1500 {
			places, chosen := some(1 + random.IntN(4))
			switch random.IntN(5) {
			case 0:
				places, chosen = some(1 + random.IntN(40))
				numbers := make([]int, len(places))
				for i, at := range places {
					numbers[i] = random.IntN(1000)
					model[at] = append(model[at], numbers[i])
				}
				add(t, a, numbers, chosen)
			case 1:
				targets, into := some(len(places))
				for i, at := range targets {
					model[at] = append(model[at], model[places[i]]...)
				}
				testkit.Must(t, a.Combine(t.Context(), chosen, into))
			case 2:
				results, err := a.Finish(t.Context(), chosen)
				testkit.Must(t, err)
				for i, at := range places {
					if got := testkit.Value(results, i); got != want(model[at]) {
						t.Fatalf("%s, step %d: got %.200s, want %.200s", call, step, got, want(model[at]))
					}
				}
				for at, g := range groups {
					if (*g == handlers.Group{}) != (len(model[at]) == 0) {
						t.Fatalf("%s, step %d: a group of %d rows is %v", call, step, len(model[at]), *g)
					}
				}
				results.Release()
			default:
				for _, at := range places {
					model[at] = nil
				}
				a.Drop(chosen)
			}
		}
		if a.Drop(groups); a.HasGroups() || tenant.Usage().HostMemory != held {
			t.Errorf("%s: %d bytes are held without a group", call, tenant.Usage().HostMemory-held)
		}
	}
}

// Rows of so many groups are added by a further instance, which keeps their partials between calls.
const manyGroups, manyRounds = 20_000, 8

func TestAccumulatorEndsATally(t *testing.T) {
	for _, end := range []string{"shortage", "drop", "close"} {
		t.Run(end, func(t *testing.T) {
			tenant := testkit.Tenant(t, "wazero", runtime.Limits{Instances: 4})
			mod := testkit.LoadBytes(t, tenant, testkit.Wasm(t, testkit.Conformance))
			a, groups := accumulator(t, mod, "checked_sum(n)", handlers.Plan{}), emptyGroups(manyGroups)
			before := tenant.Usage().Instances
			for round := range manyRounds {
				addOwnNumbers(t, a, groups, round)
			}
			if more := tenant.Usage().Instances - before; more != 1 {
				t.Fatalf("%d further instances are in use", more)
			}
			switch end {
			case "shortage":
				for range 4 - before {
					accumulator(t, mod, "checked_sum(n)", handlers.Plan{})
				}
				addOwnNumbers(t, a, groups, 0)
				wantMultiples(t, a, groups, manyRounds+1)
				return
			case "drop":
				a.Drop(groups)
			case "close":
				testkit.Must(t, a.Close())
			}
			// No later tally may find the abandoned partials.
			a, groups = accumulator(t, mod, "checked_sum(n)", handlers.Plan{}), emptyGroups(manyGroups)
			for round := range manyRounds {
				addOwnNumbers(t, a, groups, round)
			}
			wantMultiples(t, a, groups, manyRounds)
		})
	}
}

// An engine fills one hash table after another, and comes back to them only at the end.
func TestAccumulatorEndsIdleTallies(t *testing.T) {
	tenant := testkit.Tenant(t, "wazero", runtime.Limits{})
	a := accumulator(t, testkit.LoadBytes(t, tenant, testkit.Wasm(t, testkit.Conformance)), "checked_sum(n)", handlers.Plan{Workers: 1})
	const groups, rounds = 1 << 13, 8
	numbers := make([]int, groups)
	for i := range numbers {
		numbers[i] = i
	}
	batch, tables, before := numbersAs(t, numbers), make([][]*handlers.Group, 10), tenant.Usage().Instances
	for i := range tables {
		tables[i] = emptyGroups(groups)
		for range rounds {
			testkit.Must(t, a.Add(t.Context(), batch, tables[i]))
		}
	}
	if more := tenant.Usage().Instances - before; more < 1 || more > 5 {
		t.Errorf("%d further instances are in use", more)
	}
	for _, own := range tables {
		wantMultiples(t, a, own, rounds)
	}
}

func TestAccumulatorTalliesInEachLanguage(t *testing.T) {
	for _, language := range []string{"go", "rust", "c", "python"} {
		t.Run(language, func(t *testing.T) {
			testkit.Need(t, language)
			a := accumulator(t, testkit.Load(t, "wazero", "guests/conformance/"+language, runtime.Limits{}), "checked_sum(n)", handlers.Plan{})
			groups := emptyGroups(manyGroups)
			for tally := range 2 {
				for round := range manyRounds {
					addOwnNumbers(t, a, groups, round)
				}
				wantMultiples(t, a, groups, (tally+1)*manyRounds)
			}
			for round := range manyRounds {
				if addOwnNumbers(t, a, groups, round); round == manyRounds-2 {
					add(t, a, []int{1 << 62, 1 << 62}, []*handlers.Group{groups[7], groups[7]})
				}
			}
			if _, err := a.Finish(t.Context(), groups); !errors.Is(err, runtime.ErrFunction) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// This is what an engine does with the groups of its threads.
func TestAccumulatorCombinesLargeTables(t *testing.T) {
	tenant := testkit.Tenant(t, "wazero", runtime.Limits{})
	a := accumulator(t, testkit.LoadBytes(t, tenant, testkit.Wasm(t, testkit.Conformance)), "checked_sum(n)", handlers.Plan{})
	held, all := tenant.Usage().HostMemory, emptyGroups(manyGroups)
	for thread := range 3 {
		own := emptyGroups(manyGroups)
		addOwnNumbers(t, a, own, thread)
		for at := 0; at < manyGroups; at += 2000 {
			testkit.Must(t, a.Combine(t.Context(), own[at:at+2000], all[at:at+2000]))
		}
		if thread == 1 { // a source goes on, and its target does not see that
			addOwnNumbers(t, a, own, 0)
			wantMultiples(t, a, own, 2)
		}
		a.Drop(own)
	}
	wantMultiples(t, a, all, 3)
	if a.Drop(all); a.HasGroups() || tenant.Usage().HostMemory != held {
		t.Errorf("%d bytes are held without a group", tenant.Usage().HostMemory-held)
	}
}

// DuckDB makes such a call for every 16 rows of a window.
func TestAccumulatorCountsWhatSmallCallsHold(t *testing.T) {
	const limit, heldByEach = 4 << 20, 2000 // as a profile of the heap shows
	a := accumulator(t, testkit.Load(t, "wazero", testkit.Conformance, runtime.Limits{HostMemory: limit}), "checked_sum(n)", handlers.Plan{})
	batch, err := numbersAs(t, []int{1}), error(nil)
	for calls := 0; calls < limit/heldByEach && err == nil; calls++ {
		err = a.Add(t.Context(), batch, emptyGroups(1))
	}
	if !errors.Is(err, runtime.ErrHostMemory) {
		t.Errorf("got %v", err)
	}
}

func TestAccumulatorRefusesAnothersGroup(t *testing.T) {
	mod, groups := testkit.Load(t, "wazero", testkit.Conformance, runtime.Limits{}), emptyGroups(2)
	a, other := accumulator(t, mod, "checked_sum(n)", handlers.Plan{}), accumulator(t, mod, "checked_sum(n)", handlers.Plan{})
	add(t, a, []int{1}, groups[:1])
	add(t, other, []int{2}, groups[1:])
	if err := a.Add(t.Context(), numbersAs(t, []int{3, 4}), groups); !errors.Is(err, runtime.ErrUsage) {
		t.Errorf("got %v", err)
	}
	names := map[*handlers.Accumulator]string{a: "a", other: "other", nil: "none"}
	owners := func() (list string) {
		for owner, own := range handlers.ByAccumulator([]*handlers.Group{{}, groups[0], {}, groups[0], groups[1]}) {
			list += fmt.Sprintf("%s:%d ", names[owner], len(own))
		}
		return list
	}
	if got := owners(); got != "a:4 other:1 " {
		t.Errorf("the owners are %s", got)
	}
	testkit.Must(t, other.Close())
	if got := owners(); got != "a:4 none:1 " {
		t.Errorf("after Close the owners are %s", got)
	}
}

func TestAccumulatorGivesNoResultAfterAnError(t *testing.T) {
	a := accumulator(t, testkit.Load(t, "wazero", testkit.Conformance, runtime.Limits{}), "checked_sum(n)", handlers.Plan{})
	var bad, good handlers.Group
	add(t, a, []int{1 << 62, 1 << 62}, []*handlers.Group{&bad, &bad})
	add(t, a, []int{5}, []*handlers.Group{&good})
	for range 2 {
		if _, err := a.Finish(t.Context(), []*handlers.Group{&bad}); !errors.Is(err, runtime.ErrFunction) || err.Error() != "checked_sum: overflow" {
			t.Errorf("got %v", err)
		}
	}
	results, err := a.Finish(t.Context(), []*handlers.Group{&good})
	testkit.Must(t, err)
	defer results.Release()
	if got := testkit.Value(results, 0); got != "5" {
		t.Errorf("another group has %s", got)
	}
}

func TestTableGivesAListForEachRow(t *testing.T) {
	call, err := calls.Parse("split_words(greet(name))", testkit.Load(t, "wazero", testkit.Conformance, runtime.Limits{}).Func)
	testkit.Must(t, err)
	batch := testkit.Batch(t, "name", testkit.Array(t, memory.DefaultAllocator, arrow.BinaryTypes.String, `["a b", "", "c"]`))
	table, err := handlers.BindTable(t.Context(), handlers.Plan{Calls: []handlers.Call{call}, BatchRows: 2, Allocator: testkit.DirtyAllocator(t)}, batch.Schema())
	testkit.Must(t, err)
	defer func() { testkit.Must(t, table.Close()) }()
	lists, err := table.Eval(t.Context(), batch)
	testkit.Must(t, err)
	defer lists.Release()
	for row, want := range []string{`[{0,"hello,"},{1,"a"},{2,"b"}]`, `[{0,"hello,"}]`, `[{0,"hello,"},{1,"c"}]`} {
		if got := testkit.Value(lists, row); got != want || !arrow.TypeEqual(lists.DataType(), table.Field().Type) {
			t.Errorf("row %d: got %s, want %s", row, got, want)
		}
	}
}
