package keys

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/arrays"
	"github.com/wasmudf/wasmudf/internal/testkit"
	"github.com/wasmudf/wasmudf/internal/validate"
)

func TestKeysOrderAsValuesAndDecode(t *testing.T) {
	const rows = 20
	for seed := range uint64(1000) {
		r := testkit.Random{Rand: rand.New(rand.NewPCG(seed, 0))}
		column, ranks := r.Array(r.Type(3, testkit.Kinds{}), rows)
		plain, err := arrays.Plain(memory.DefaultAllocator, column.Data())
		testkit.Must(t, err)
		list := NewList(NewEncoder([]arrow.ArrayData{plain}, nil), rows)
		b := arrays.NewBuilder(plain.DataType())
		for i := range rows {
			if got, want := bytes.Compare(list.At(i), list.At(0)), testkit.CompareRanks(ranks[i], ranks[0]); got != want {
				t.Fatalf("%s and %s compare as %d, want %d", testkit.Value(column, i), testkit.Value(column, 0), got, want)
			}
			if rest, ok := Decode([]*arrays.Builder{b}, list.At(i)); !ok || len(rest) > 0 {
				t.Fatalf("%x of %s does not decode", list.At(i), plain.DataType())
			}
			cut := list.At(i)[:r.IntN(len(list.At(i)))]
			if _, ok := Decode([]*arrays.Builder{arrays.NewBuilder(plain.DataType())}, cut); ok {
				t.Fatalf("%x decodes, though it is only the start of a key", cut)
			}
		}
		decoded := b.Finish()
		testkit.Must(t, validate.Array(decoded))
		if again := NewList(NewEncoder([]arrow.ArrayData{decoded}, nil), rows); !bytes.Equal(again.data, list.data) {
			t.Fatalf("keys of %s change when decoded and encoded", plain.DataType())
		}
	}
}

func TestSortIsStable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var sorter Sorter
	for _, shared := range []int{0, 7, 300} {
		var all [][]byte
		var spans []Span
		const rows = 20_000
		for range 3 {
			list := NewList(func(out []byte, _ int) []byte {
				text := bytes.Repeat([]byte{'x'}, shared*r.IntN(2))
				for range r.IntN(12) {
					text = append(text, []byte{0, 1, 0xFF}[r.IntN(3)])
				}
				return appendEscaped(out, text)
			}, rows)
			for row := range rows {
				all = append(all, list.At(row))
			}
			spans = append(spans, Span{List: list, To: rows})
		}
		want := make([]int, len(all))
		for i := range want {
			want[i] = i
		}
		slices.SortStableFunc(want, func(a, b int) int { return bytes.Compare(all[a], all[b]) })
		for i, item := range sorter.Sort(spans) {
			if got := int(item.List*rows + item.Row); got != want[i] {
				t.Fatalf("place %d has row %d, want %d", i, got, want[i])
			}
		}
	}
}
