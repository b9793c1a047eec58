package testkit

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Random draws types, and arrays with every oddity that Arrow allows: offsets, unused rows and
// entries, and content behind nulls. It uses none of this project's kernels.
type Random struct{ *rand.Rand }

// Rank models a value for ordering: nil is null, an int ranks a leaf, and a []Rank is a list or struct.
type Rank any

// CompareRanks orders two values of one type as keys are ordered.
func CompareRanks(a, b Rank) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	if leaf, ok := a.(int); ok {
		return cmp.Compare(leaf, b.(int))
	}
	return slices.CompareFunc(a.([]Rank), b.([]Rank), CompareRanks)
}

// leaf is a flat type and some values of it, ascending. Those joined by "=" are one key.
type leaf struct {
	t      arrow.DataType
	values []string
}

var (
	floats  = []string{"-Inf", "-2.5", "-0=0", "0.5", "1024", "+Inf", "NaN"}
	texts   = []string{"", "\x00", "a", "a\x00", "a\x00b", "a string too long to fit in a view", "a string too long to fit in a view!", "ab", "é"}
	base64s = []string{"", "AA==", "AAA=", "AQIDBAUGBwgJCgsMDQ4P", "/w=="}
	cents   = []string{"-9999.99", "-0.01", "0", "2.56", "9999.99"}
	days    = []string{"1600-02-29", "1969-12-31", "1970-01-01", "2024-03-01"}
	moments = []string{"1969-12-31T23:59:59Z", "1970-01-01T00:00:00Z", "2024-03-01T12:00:00Z"}
	leaves  = []leaf{
		{arrow.Null, []string{array.NullValueStr}},
		{arrow.FixedWidthTypes.Boolean, []string{"false", "true"}},
		{arrow.PrimitiveTypes.Int8, []string{"-128", "-1", "0", "127"}},
		{arrow.PrimitiveTypes.Int16, []string{"-32768", "-1", "1", "256"}},
		{arrow.PrimitiveTypes.Int32, []string{"-2147483648", "-1", "0", "255", "256", "2147483647"}},
		{arrow.PrimitiveTypes.Int64, []string{"-9223372036854775808", "-256", "0", "1", "9223372036854775807"}},
		{arrow.PrimitiveTypes.Uint8, []string{"0", "127", "255"}},
		{arrow.PrimitiveTypes.Uint16, []string{"1", "256", "65535"}},
		{arrow.PrimitiveTypes.Uint32, []string{"1", "256", "4294967295"}},
		{arrow.PrimitiveTypes.Uint64, []string{"1", "256", "18446744073709551615"}},
		{arrow.FixedWidthTypes.Float16, []string{"-2.5", "-0=0", "0.5", "1024"}},
		{arrow.PrimitiveTypes.Float32, floats},
		{arrow.PrimitiveTypes.Float64, floats},
		{&arrow.Decimal32Type{Precision: 6, Scale: 2}, cents},
		{&arrow.Decimal64Type{Precision: 12, Scale: 2}, cents},
		{&arrow.Decimal128Type{Precision: 30, Scale: 2}, cents},
		{&arrow.Decimal256Type{Precision: 60, Scale: 2}, cents},
		{arrow.FixedWidthTypes.Date32, days},
		{arrow.FixedWidthTypes.Date64, days},
		{arrow.FixedWidthTypes.Time32ms, []string{"00:00:00.001", "23:59:59"}},
		{arrow.FixedWidthTypes.Time64ns, []string{"00:00:00.001", "23:59:59"}},
		{&arrow.TimestampType{Unit: arrow.Second}, []string{"1969-12-31T23:59:59", "2024-03-01T12:00:00"}},
		{&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "+05:30"}, moments},
		{arrow.FixedWidthTypes.Duration_ms, []string{"-1s", "0s", "1h"}},
		{arrow.FixedWidthTypes.MonthInterval, []string{"-1", "0", "300"}},
		{arrow.FixedWidthTypes.DayTimeInterval, []string{`{"days":-1,"milliseconds":9}`, `{"days":1,"milliseconds":-9}`, `{"days":1,"milliseconds":9}`}},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, []string{`{"months":0,"days":1,"nanoseconds":-1}`, `{"months":0,"days":1,"nanoseconds":1}`, `{"months":1,"days":0,"nanoseconds":0}`}},
		{arrow.BinaryTypes.String, texts},
		{arrow.BinaryTypes.LargeString, texts},
		{arrow.BinaryTypes.StringView, texts},
		{arrow.BinaryTypes.Binary, base64s},
		{arrow.BinaryTypes.LargeBinary, base64s},
		{arrow.BinaryTypes.BinaryView, base64s},
		{&arrow.FixedSizeBinaryType{ByteWidth: 3}, []string{"AAAB", "AQAA", "/wAA"}},
	}
)

// Kinds says which types Random.Type may draw, beyond those that can be keys.
type Kinds struct{ Maps, Unions bool }

// Type draws a type that nests up to depth deep. All its fields are nullable.
func (r Random) Type(depth int, kinds Kinds) arrow.DataType {
	if depth == 0 || r.IntN(3) == 0 {
		return leaves[r.IntN(len(leaves))].t
	}
	child := func() arrow.DataType { return r.Type(depth-1, kinds) }
	fields := func() []arrow.Field {
		list := make([]arrow.Field, 1+r.IntN(3))
		for i := range list {
			list[i] = arrow.Field{Name: fmt.Sprint("f", i), Type: child(), Nullable: true}
		}
		return list
	}
	switch r.IntN(11) {
	case 0:
		return arrow.ListOf(child())
	case 1:
		return arrow.LargeListOf(child())
	case 2:
		return arrow.ListViewOf(child())
	case 3:
		return arrow.LargeListViewOf(child())
	case 4:
		return arrow.FixedSizeListOf(int32(1+r.IntN(3)), child())
	case 5:
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: r.Type(depth-1, Kinds{})}
	case 6:
		return arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, r.Type(0, kinds))
	case 7:
		if kinds.Maps {
			return arrow.MapOf(arrow.BinaryTypes.String, child())
		}
	case 8:
		members := fields()
		if kinds.Unions {
			return arrow.UnionOf([]arrow.UnionMode{arrow.SparseMode, arrow.DenseMode}[r.IntN(2)], members, []arrow.UnionTypeCode{5, 2, 7}[:len(members)])
		}
	}
	return arrow.StructOf(fields()...)
}

// Array draws n rows of a type from Type, on Go's heap.
func (r Random) Array(t arrow.DataType, n int) (arrow.Array, []Rank) {
	data, ranks := r.data(t, n, true)
	return array.MakeFromData(data), ranks
}

// data draws a slice of a longer array, some of whose rows it then marks null.
func (r Random) data(t arrow.DataType, n int, nullable bool) (arrow.ArrayData, []Rank) {
	before := r.IntN(2) * r.IntN(11)
	rows := before + n + r.IntN(3)
	data, ranks := r.full(t, rows)
	if id := t.ID(); nullable && r.IntN(3) > 0 && id != arrow.NULL && id != arrow.RUN_END_ENCODED && !arrow.IsUnion(id) {
		bitmap, nulls := make([]byte, rows/8+1), 0
		for row := range rows {
			if r.IntN(4) > 0 {
				bitutil.SetBit(bitmap, row)
			} else {
				ranks[row] = nil
				nulls++
			}
		}
		data.Buffers()[0] = memory.NewBufferBytes(bitmap)
		data.SetNullN(nulls)
	}
	return array.NewSliceData(data, int64(before), int64(before+n)), ranks[before : before+n]
}

func buffer[T int8 | int16 | int32 | int64](values []int) *memory.Buffer {
	typed := make([]T, len(values))
	for i, v := range values {
		typed[i] = T(v)
	}
	return memory.NewBufferBytes(arrow.GetBytes(typed))
}

// full draws rows that are not null at the top, unless an encoding makes them so.
func (r Random) full(t arrow.DataType, rows int) (*array.Data, []Rank) {
	ranks, buffers := make([]Rank, rows), []*memory.Buffer{nil}
	var children []arrow.ArrayData
	child := func(f arrow.Field, n int) []Rank {
		data, ranks := r.data(f.Type, n, f.Nullable)
		children = append(children, data)
		return ranks
	}
	picks := func(from []Rank) []int {
		picked := make([]int, rows)
		for row := range picked {
			picked[row] = r.IntN(len(from))
			ranks[row] = from[picked[row]]
		}
		return picked
	}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		entries := child(arrow.Field{Type: t.ValueType, Nullable: true}, 1+r.IntN(40))
		buffers = append(buffers, buffer[int16](picks(entries)))
		return array.NewDataWithDictionary(t, rows, buffers, 0, 0, children[0].(*array.Data)), ranks
	case *arrow.RunEndEncodedType:
		var ends []int
		for end := 0; end < rows; ends = append(ends, end) {
			end += 1 + r.IntN(4)
		}
		children = append(children, array.NewData(t.RunEnds(), len(ends), []*memory.Buffer{nil, buffer[int32](ends)}, nil, 0, 0))
		values := child(arrow.Field{Type: t.Encoded(), Nullable: true}, len(ends))
		for row := range ranks {
			run, _ := slices.BinarySearch(ends, row+1)
			ranks[row] = values[run]
		}
	case arrow.UnionType:
		codes, items := make([]int, rows), make([]int, rows)
		for row := range codes {
			codes[row], items[row] = int(t.TypeCodes()[r.IntN(t.NumFields())]), row
		}
		for _, f := range t.Fields() {
			child(f, rows)
		}
		buffers = append(buffers, buffer[int8](codes))
		if t.Mode() == arrow.DenseMode {
			buffers = append(buffers, buffer[int32](items))
		}
	case *arrow.StructType:
		for _, f := range t.Fields() {
			for row, rank := range child(f, rows) {
				fields, _ := ranks[row].([]Rank)
				ranks[row] = append(fields, rank)
			}
		}
	case *arrow.FixedSizeListType:
		items := child(t.ElemField(), rows*int(t.Len()))
		for row := range ranks {
			ranks[row] = items[row*int(t.Len()):][:t.Len()]
		}
	case arrow.ListLikeType:
		offsets, sizes := []int{r.IntN(3)}, make([]int, rows)
		for row := range sizes {
			sizes[row] = r.IntN(4)
			offsets = append(offsets, offsets[row]+sizes[row])
		}
		items := child(t.ElemField(), offsets[rows]+3)
		wrap := buffer[int32]
		if t.ID() == arrow.LARGE_LIST || t.ID() == arrow.LARGE_LIST_VIEW {
			wrap = buffer[int64]
		}
		if t.ID() == arrow.LIST_VIEW || t.ID() == arrow.LARGE_LIST_VIEW {
			r.Shuffle(len(offsets), func(i, j int) { offsets[i], offsets[j] = offsets[j], offsets[i] })
			buffers = append(buffers, wrap(offsets[:rows]), wrap(sizes))
		} else {
			buffers = append(buffers, wrap(offsets))
		}
		for row := range ranks {
			ranks[row] = items[offsets[row]:][:sizes[row]]
		}
	default:
		return r.flat(t, ranks), ranks
	}
	return array.NewData(t, rows, buffers, children, 0, 0), ranks
}

func (r Random) flat(t arrow.DataType, ranks []Rank) *array.Data {
	values := leaves[slices.IndexFunc(leaves, func(l leaf) bool { return arrow.TypeEqual(l.t, t) })].values
	b := array.NewBuilder(memory.DefaultAllocator, t)
	for row := range ranks {
		rank := r.IntN(len(values))
		text := values[rank]
		if arrow.IsFloating(t.ID()) {
			equal := strings.Split(text, "=")
			text = equal[r.IntN(len(equal))]
		}
		if err := b.AppendValueFromString(text); err != nil {
			panic(err)
		}
		if t.ID() != arrow.NULL {
			ranks[row] = rank
		}
	}
	return b.NewArray().Data().(*array.Data)
}
