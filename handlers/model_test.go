package handlers_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// world is a random input, as batches and as plain rows.
type world struct {
	testkit.Random
	schema  *arrow.Schema
	batches []arrow.RecordBatch
	rows    []row
}

// row has the columns k1, k2 and o, of random types that can be keys; x, of any random type; and
// id, n, v and text for the functions.
type row struct {
	text  map[string]string
	rank  map[string]testkit.Rank
	n     *int64
	words []string
	// number is its place in the input.
	number int
}

func (r row) show(names ...string) string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = r.text[name]
	}
	return strings.Join(values, ",")
}

func newWorld(random testkit.Random, kinds testkit.Kinds) *world {
	w := &world{Random: random}
	var fields []arrow.Field
	for i, t := range []arrow.DataType{w.Type(2, testkit.Kinds{}), w.Type(1, testkit.Kinds{}), w.Type(2, testkit.Kinds{}), w.Type(3, kinds), i64, i64, f64, str} {
		fields = append(fields, arrow.Field{Name: []string{"k1", "k2", "o", "x", "id", "n", "v", "text"}[i], Type: t, Nullable: true})
	}
	w.schema = arrow.NewSchema(fields, nil)
	for range w.IntN(7) {
		w.addBatch(w.IntN(2)*w.IntN(80) + w.IntN(5))
	}
	return w
}

func (w *world) addBatch(n int) {
	rows := make([]row, n)
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(w.schema.Fields()[4:], nil))
	for i := range rows {
		r := row{text: map[string]string{}, rank: map[string]testkit.Rank{}, number: len(w.rows) + i}
		if id := w.IntN(30) - 3; id < 0 {
			b.Field(0).AppendNull()
		} else {
			r.rank["id"] = id
			b.Field(0).(*array.Int64Builder).Append(int64(id))
		}
		if w.IntN(5) == 0 {
			b.Field(1).AppendNull()
			b.Field(2).AppendNull()
		} else {
			r.n = new(w.Int64N(200) - 100)
			b.Field(1).(*array.Int64Builder).Append(*r.n)
			b.Field(2).(*array.Float64Builder).Append(float64(*r.n))
		}
		for range w.IntN(4) {
			r.words = append(r.words, fmt.Sprint("w", w.IntN(100)))
		}
		b.Field(3).(*array.StringBuilder).Append(strings.Join(r.words, " "))
		rows[i] = r
	}
	var columns []arrow.Array
	for _, f := range w.schema.Fields()[:4] {
		column, ranks := w.Array(f.Type, n)
		columns = append(columns, column)
		for i, rank := range ranks {
			rows[i].rank[f.Name] = rank
		}
	}
	batch := array.NewRecordBatch(w.schema, append(columns, b.NewRecordBatch().Columns()...), int64(n))
	for c, column := range batch.Columns() {
		for i := range rows {
			rows[i].text[batch.ColumnName(c)] = testkit.Value(column, i)
		}
	}
	w.batches, w.rows = append(w.batches, batch), append(w.rows, rows...)
}

func (w *world) reader() array.RecordReader {
	reader, _ := array.NewRecordReader(w.schema, w.batches)
	return reader
}

func compareBy(names ...string) func(a, b row) int {
	return func(a, b row) int {
		for _, name := range names {
			if order := testkit.CompareRanks(a.rank[name], b.rank[name]); order != 0 {
				return order
			}
		}
		return 0
	}
}

// groups draws how the plan groups by keys, and gives the groups as the model sees them.
func (w *world) groups(plan *handlers.Plan, keys ...string) (groups [][]row) {
	plan.GroupBy = keys
	rows, sameKey := slices.Clone(w.rows), compareBy(keys...)
	if plan.Right == nil && w.IntN(3) == 0 {
		plan.KeyOrder = handlers.Contiguous
	} else {
		slices.SortStableFunc(rows, sameKey)
	}
	for i, r := range rows {
		if i == 0 || sameKey(rows[i-1], r) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	if w.IntN(2) == 0 && plan.Right == nil {
		plan.OrderBy = []handlers.Order{{Column: "o", Descending: w.IntN(2) == 0}}
		for _, group := range groups {
			slices.SortStableFunc(group, func(a, b row) int {
				if plan.OrderBy[0].Descending {
					a, b = b, a
				}
				return compareBy("o")(a, b)
			})
		}
	}
	return groups
}

func (w *world) someKeys() []string { return [][]string{nil, {"k1"}, {"k2", "k1"}, {"id"}}[w.IntN(4)] }

// aggregates draws some calls, of which any may be mergeable, and gives their results for some rows.
func (w *world) aggregates() (calls string, model func(rows []row) string) {
	all := []string{"first(n)", "median(n)", "total(n)", "average(n)", "checked_sum(n)", "dot(n, v)", "joined(n, '/')"}
	chosen := [][]int{{0, 1, 2}, {3}, {4, 3}, {6}, {5, 6, 4}, w.Perm(len(all))[:1+w.IntN(len(all))]}[w.IntN(6)]
	pick := func(from []string) (picked []string) {
		for _, i := range chosen {
			picked = append(picked, from[i])
		}
		return picked
	}
	return strings.Join(pick(all), ";"), func(rows []row) string {
		var values []int64
		var texts []string
		first, median, average := "null", "null", "null"
		var total, squares int64
		for i, r := range rows {
			if i == 0 {
				first = r.text["n"]
			}
			if r.n != nil {
				values, texts, total, squares = append(values, *r.n), append(texts, r.text["n"]), total+*r.n, squares+*r.n**r.n
			}
		}
		if slices.Sort(values); len(values) > 0 {
			median = fmt.Sprint(float64(values[(len(values)-1)/2]+values[len(values)/2]) / 2)
			average = fmt.Sprint(float64(total) / float64(len(values)))
		}
		sum := fmt.Sprint(total)
		return strings.Join(pick([]string{first, median, sum, average, sum, fmt.Sprint(float64(squares)), `"` + strings.Join(texts, "/") + `"`}), ",")
	}
}

// within reports whether a row's id is in the frame of another's, where nil is no bound.
func within(r, own row, from, to any, descending bool) bool {
	position := func(r row) int {
		id, known := r.rank["id"].(int)
		if !known {
			id = -1000
		}
		if descending {
			return -id
		}
		return id
	}
	distance := position(r) - position(own)
	if own.rank["id"] == nil && distance == 0 {
		return true
	}
	return (from == nil || distance >= from.(int)) && (to == nil || distance <= to.(int))
}

// A model sets up a plan, and gives its calls and the rows that they must give.
var models = map[string]func(w *world, plan *handlers.Plan) (calls string, want []string){
	"map": func(w *world, _ *handlers.Plan) (_ string, want []string) {
		for _, r := range w.rows {
			want = append(want, r.show("k1", "k2", "o", "x", "id", "n", "v", "text"))
		}
		return "identity()", want
	},
	"scalars": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		plan.Keep, plan.NullOnError = []string{"x", "k1"}, true
		var sum int64
		for _, r := range w.rows {
			results := "null,null,null,null"
			if r.n != nil {
				sum += max(*r.n, -*r.n)
				results = fmt.Sprintf(`%d,null,null,"division by zero"`, sum)
				if *r.n != 0 {
					results = fmt.Sprintf("%d,null,%d,null", sum, 1000 / *r.n)
				}
			}
			want = append(want, r.show("x", "k1")+","+results)
		}
		return "running_total(gcd(n, 0)); safe_div(1000, n)", want
	},
	"table": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		plan.Keep = []string{"x", "o"}
		for _, r := range w.rows {
			for i, word := range r.words {
				want = append(want, fmt.Sprintf("%s,%d,%q", r.show("x", "o"), i, word))
			}
		}
		return "split_words(text)", want
	},
	"aggregates": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		keys := w.someKeys()
		calls, aggregates := w.aggregates()
		for _, group := range w.groups(plan, keys...) {
			want = append(want, strings.TrimPrefix(group[0].show(keys...)+","+aggregates(group), ","))
		}
		return calls, want
	},
	"windows": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		calls, aggregates := w.aggregates()
		scale := 1 + 9*w.IntN(2)
		from := w.IntN(13*scale) - 8*scale
		to := from + w.IntN(9*scale)
		plan.Keep, plan.Frame = []string{"x"}, &handlers.Frame{From: int64(from), To: int64(to)}
		if w.IntN(3) == 0 {
			from, plan.Frame.From = -1e6, handlers.UnboundedPreceding
		}
		if w.IntN(3) == 0 {
			to, plan.Frame.To = 1e6, handlers.UnboundedFollowing
		}
		for _, group := range w.groups(plan, w.someKeys()...) {
			within := func(i int) int { return min(max(i, 0), len(group)) }
			for i, r := range group {
				want = append(want, r.show("x")+","+aggregates(group[within(i+from):within(i+to+1)]))
			}
		}
		return calls, want
	},
	"ranges": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		calls, aggregates := w.aggregates()
		from := w.IntN(30) - 20
		bounds := handlers.Range{From: []any{from, from, nil}[w.IntN(3)], To: []any{from, from + w.IntN(25), nil}[w.IntN(3)]}
		groups, descending := w.groups(plan, w.someKeys()...), w.IntN(2) == 0
		plan.Keep, plan.Frame = []string{"id"}, &handlers.Frame{Range: &bounds}
		plan.OrderBy = []handlers.Order{{Column: "id", Descending: descending}}
		for _, group := range groups {
			slices.SortFunc(group, func(a, b row) int {
				order := compareBy("id")(a, b)
				if descending {
					order = -order
				}
				return cmp.Or(order, a.number-b.number)
			})
			for _, own := range group {
				frame := slices.DeleteFunc(slices.Clone(group), func(r row) bool { return !within(r, own, bounds.From, bounds.To, descending) })
				want = append(want, own.show("id")+","+aggregates(frame))
			}
		}
		return calls, want
	},
	"grouped map": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		n := w.IntN(6)
		for _, group := range w.groups(plan, "id") {
			for _, r := range group[:min(n, len(group))] {
				want = append(want, r.show("id", "v"))
			}
		}
		return fmt.Sprintf("head(%d)", n), want
	},
	"cogroup": func(w *world, plan *handlers.Plan) (_ string, want []string) {
		right := newWorld(w.Random, testkit.Kinds{})
		plan.Right = right.reader()
		both := &world{Random: w.Random, rows: slices.Concat(w.rows, right.rows)}
		for _, r := range right.rows {
			r.text["side"] = "right"
		}
		for _, group := range both.groups(plan, "id") {
			var counts [2]int
			var diff int64
			for _, r := range group {
				side := cmp.Compare(r.text["side"], "")
				if counts[side]++; r.n != nil {
					diff += *r.n * int64(1-2*side)
				}
			}
			want = append(want, fmt.Sprint(group[0].show("id"), ",", counts[0], ",", counts[1], ",", diff))
		}
		return "reconcile()", want
	},
}

func TestEnginesAgreeWithAModel(t *testing.T) {
	eachEngine(t, func(r rig) {
		for name, model := range models {
			for seed := range uint64(testkit.Scale(150, 2000)) {
				random := testkit.Random{Rand: rand.New(rand.NewPCG(seed, uint64(len(name))))}
				w := newWorld(random, testkit.Kinds{Maps: true, Unions: name != "map"})
				plan := handlers.Plan{
					BatchRows:   []int{0, 1, 2, 3, 7, 64}[w.IntN(6)],
					Workers:     1 + w.IntN(3),
					GroupMemory: []int64{0, 1, 2000, 20_000}[w.IntN(4)],
				}
				calls, want := model(w, &plan)
				got, err := r.run(calls, plan, w.reader())
				if err != nil {
					r.Fatalf("%s, seed %d: %v\n%v", name, seed, err, w.schema)
				}
				for i, line := range append(got[1:], "the end") {
					if wanted := append(want, "the end")[i]; line != wanted {
						r.Fatalf("%s, seed %d, %+v\n%v\nrow %d is %s\nwant     %s", name, seed, plan, w.schema, i, line, wanted)
					}
				}
			}
		}
	})
}
