package python_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/state"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

var nullOnError = handlers.Plan{NullOnError: true}

// Python's own repr shows what arrived, so that no fault can cancel out on the way back.
func TestEveryTypeArrivesAndComesBack(t *testing.T) {
	e, p, f := load(t, runtime.Limits{}), arrow.PrimitiveTypes, arrow.FixedWidthTypes
	nines := strings.Repeat("9", 76)
	for _, c := range []struct {
		dt                          arrow.DataType
		first, second, shown, other string
	}{
		{arrow.Null, `null`, `null`, "None", "None"},
		{f.Boolean, `true`, `false`, "True", "False"},
		{p.Int8, `-128`, `127`, "-128", "127"},
		{p.Int16, `-32768`, `32767`, "-32768", "32767"},
		{p.Int32, `-2147483648`, `2147483647`, "-2147483648", "2147483647"},
		{p.Int64, `"-9223372036854775808"`, `"9223372036854775807"`, "-9223372036854775808", "9223372036854775807"},
		{p.Uint8, `255`, `0`, "255", "0"},
		{p.Uint32, `4294967295`, `1`, "4294967295", "1"},
		{p.Uint64, `"18446744073709551615"`, `0`, "18446744073709551615", "0"},
		{f.Float16, `65504`, `-0.5`, "65504.0", "-0.5"},
		{p.Float32, `0.1`, `"-Inf"`, "0.10000000149011612", "-inf"},
		{p.Float64, `5e-324`, `"NaN"`, "5e-324", "nan"},
		{text, `"é😀\u0000"`, `""`, `'é😀\x00'`, "''"},
		{arrow.BinaryTypes.Binary, `"/wA="`, `""`, `b'\xff\x00'`, "b''"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `"/wA="`, `"YWI="`, `b'\xff\x00'`, "b'ab'"},
		{&arrow.Decimal32Type{Precision: 9, Scale: 9}, `"-0.000000001"`, `"0"`, "Decimal('-1E-9')", "Decimal('0E-9')"},
		{&arrow.Decimal128Type{Precision: 20, Scale: 2}, `"-42949672.96"`, `"1.50"`, "Decimal('-42949672.96')", "Decimal('1.50')"},
		{&arrow.Decimal256Type{Precision: 76}, `"-` + nines + `"`, `"1000000000"`, "Decimal('-" + nines + "')", "Decimal('1000000000')"},
		{f.Date32, `-719162`, `2932896`, "datetime.date(1, 1, 1)", "datetime.date(9999, 12, 31)"},
		{f.Date64, `-86400000`, `0`, "datetime.date(1969, 12, 31)", "datetime.date(1970, 1, 1)"},
		{f.Time32s, `86399`, `0`, "datetime.time(23, 59, 59)", "datetime.time(0, 0)"},
		{f.Time64ns, `1000`, `0`, "datetime.time(0, 0, 0, 1)", "datetime.time(0, 0)"},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, `-1`, `951782400000000`, "datetime.datetime(1969, 12, 31, 23, 59, 59, 999999)", "datetime.datetime(2000, 2, 29, 0, 0)"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "Europe/Oslo"}, `1729989000`, `1729992600`,
			"datetime.datetime(2024, 10, 27, 2, 30, tzinfo=zoneinfo.ZoneInfo(key='Europe/Oslo'))",
			"datetime.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo(key='Europe/Oslo'))"},
		{&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "-00:30"}, `0`, `null`,
			"datetime.datetime(1969, 12, 31, 23, 30, tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=84600)))", "None"},
		{f.Duration_ms, `-1`, `0`, "datetime.timedelta(days=-1, seconds=86399, microseconds=999000)", "datetime.timedelta(0)"},
		{f.DayTimeInterval, `{"days": -1, "milliseconds": -2}`, `null`, "Interval(months=0, days=-1, nanoseconds=-2000000)", "None"},
		{f.MonthDayNanoInterval, `{"months": 1, "days": 2, "nanoseconds": 3}`, `null`, "Interval(months=1, days=2, nanoseconds=3)", "None"},
		{arrow.ListOf(arrow.ListOf(f.Boolean)), `[[true, null], null, []]`, `[]`, "[[True, None], None, []]", "[]"},
		{arrow.FixedSizeListOf(2, text), `["a", null]`, `["", "b"]`, "['a', None]", "['', 'b']"},
		{arrow.MapOf(text, arrow.ListOf(p.Int8)), `[{"key": "b", "value": [1]}, {"key": "a", "value": null}]`, `[]`, "{'b': [1], 'a': None}", "{}"},
		{arrow.StructOf(arrow.Field{Name: "a b", Type: text}, arrow.Field{Name: "c", Type: arrow.StructOf(), Nullable: true}),
			`{"a b": "x", "c": {}}`, `{"a b": "", "c": null}`, "{'a b': 'x', 'c': {}}", "{'a b': '', 'c': None}"},
	} {
		three := c.first + ", null, " + c.second
		input := testkit.Batch(t, "v", column(t, c.dt, "["+strings.Repeat(three+", ", 6)+three+"]"))
		wantRows(t, c.dt.String(), e.answers("shown(v)", nullOnError, input)[:3], c.shown, "None", c.other)
		want, err := testkit.Rows(testkit.Slices(input))
		testkit.Must(t, err)
		for _, call := range []string{"rebuilt()", "in_slices()"} {
			got, err := e.run(call, handlers.Plan{}, input)
			testkit.Must(t, err)
			wantRows(t, call+" of "+c.dt.String(), got, want...)
		}
	}
}

func TestInputThatPythonCannotHoldIsItsRowsError(t *testing.T) {
	e, f := load(t, runtime.Limits{}), arrow.FixedWidthTypes
	for _, c := range []struct {
		dt          arrow.DataType
		value, want string
	}{
		{f.Timestamp_ns, `1`, "ValueError: v: the timestamp[ns, UTC] value 1 is finer than Python's microseconds"},
		{f.Date32, `2932897`, "ValueError: v: the date32 value 2932897 is outside Python's range"},
		{f.Duration_s, `86400000000000`, "ValueError: v: the duration[s] value 86400000000000 is outside Python's range"},
		{arrow.MapOf(text, text), `[{"key": "a", "value": "1"}, {"key": "a", "value": "2"}]`, "ValueError: v: the map has the key 'a' twice"},
	} {
		input := testkit.Batch(t, "v", column(t, c.dt, "["+c.value+", null]"))
		wantRows(t, c.dt.String(), e.answers("shown(v)", nullOnError, input), c.want, "None")
	}
}

// Each function evaluates an expression. All of a function's rows share a batch, so an error must leave nothing behind.
func TestResultsFitOrAreErrors(t *testing.T) {
	e := load(t, runtime.Limits{})
	for name, pairs := range map[string][]string{
		"as_int8": {
			"-128", "-128", "np.int64(127)", "127",
			"128", "ValueError: result: 128 does not fit int8",
			"2**64", "ValueError: result: 18446744073709551616 does not fit int8",
			"1.0", "TypeError: result: expected int8, but got float",
			"True", "TypeError: result: expected int8, but got bool",
			"None", "TypeError: result: expected int8, but got None",
		},
		"as_uint64": {
			"-1", "ValueError: result: -1 does not fit uint64", "2**64 - 1", "18446744073709551615",
			"2**64", "ValueError: result: 18446744073709551616 does not fit uint64",
		},
		"as_float": {
			"3", "3", "np.float32(0.5)", "0.5",
			"2**53 + 1", "ValueError: result: 9007199254740993 does not fit float64",
			"Decimal(1)", "TypeError: result: expected float64, but got decimal.Decimal",
		},
		"as_float32": {"1e39", "ValueError: result: 1e+39 does not fit float32", "0.1", "0.1"},
		"as_bool":    {"np.True_", "true", "1", "TypeError: result: expected bool, but got int", "False", "false"},
		"as_text": {
			"b'a'", "TypeError: result: expected string, but got bytes", "np.str_('a')", "a",
			`'\ud800'`, `UnicodeEncodeError: 'utf-8' codec can't encode character '\ud800' in position 0: surrogates not allowed, in result`,
		},
		"as_decimal": {
			"Decimal('-999.99000')", `"-999.99"`, "Decimal('1.2E+2')", `"120"`, "Decimal('0E-99')", `"0"`, "7", `"7"`, "Decimal('0.01')", `"0.01"`,
			"Decimal('0.001')", "ValueError: result: 0.001 does not fit decimal(5, 2)",
			"Decimal('1.005')", "ValueError: result: 1.005 does not fit decimal(5, 2)",
			"1000", "ValueError: result: 1000 does not fit decimal(5, 2)",
			"Decimal('NaN')", "ValueError: result: NaN does not fit decimal(5, 2)",
			"0.5", "TypeError: result: expected decimal(5, 2), but got float",
		},
		"as_date": {
			"np.datetime64('2024-02-29')", `"2024-02-29"`,
			"datetime(2024, 1, 1)", "TypeError: result: expected date32, but got datetime.datetime",
			"np.datetime64('2024-02-29T01')", "ValueError: 2024-02-29T01 does not fit date32, in result",
		},
		"as_instant": {
			"datetime.fromisoformat('2024-01-01T00:00+01:00')", `"2023-12-31T23:00:00Z"`,
			"np.datetime64('2024-01-01', 'ns')", `"2024-01-01T00:00:00Z"`, "np.datetime64('NaT')", "null",
			"datetime(2024, 1, 1)", "ValueError: result: 2024-01-01 00:00:00 has no zone, but timestamp[ms, UTC] has one",
			"EVERYTHING.at", "ValueError: result: 1969-12-31 23:59:59.000001+00:00 does not fit timestamp[ms, UTC]",
		},
		"as_naive": {"datetime(2263, 1, 1)", "ValueError: result: 2263-01-01 00:00:00 does not fit timestamp[ns]"},
		"as_pair": {
			"[None, 'a']", "TypeError: result[]: expected int64, but got str", "range(2)", "[0,1]", "{8, 1}", "[1,8]", "{8: 0, 1: 0}.keys()", "[8,1]",
			"[1]", "ValueError: result: 1 items do not fit list<int64>[2]", "np.arange(2)", "[0,1]",
			"'ab'", "TypeError: result: expected list<int64>[2], but got str", "np.ma.array([1, 2], mask=[1, 0])", "[null,2]",
		},
		"as_point": {
			"Point(1, [None, 2])", "TypeError: result.y[]: expected string, but got int", "Point(1, ['a'])", `{1,["a"]}`,
			"(2, None)", "{2,null}", "{'x': 3}", "{3,null}", "Swapped(['b'], 4)", `{4,["b"]}`,
			"[1]", "ValueError: result: 1 values do not fit struct<x: int8, y: list<string>>",
			"{'x': 1, 'z': 2}", "ValueError: result: {'x': 1, 'z': 2} has a key that is not in struct<x: int8, y: list<string>>",
			"Step('a')", "TypeError: expected the fields x, y, but Step has code, in result",
			"5", "TypeError: result: the int has no field 'x'",
		},
		"as_map": {
			"{'a': Point(1), 'b': Point(300)}", "ValueError: result[value].x: 300 does not fit int8", "{'c': Point(2)}", `[{"c",{2,null}}]`,
			"{None: Point(1)}", "TypeError: result[key]: expected string, but got None",
		},
	} {
		inputs, want := unzip(pairs)
		wantRows(t, name, e.answers(name+"(v)", nullOnError, testkit.Batch(t, "v", texts(t, inputs...))), want...)
	}
}

func TestColumnsAndNumPy(t *testing.T) {
	e := load(t, runtime.Limits{})
	numbers := testkit.Batch(t, "v", column(t, int64s, "[1, null, 3]"))
	for expression, want := range map[string][]string{
		"v.to_numpy(fill=7).astype(np.int32)":                    {"1", "7", "3"},
		"np.repeat(v.to_numpy(5), 2).astype(np.int64)[::2]":      {"1", "5", "3"},
		"np.ma.array(v.to_numpy(0), np.int64, mask=v.is_null())": {"1", "null", "3"},
		"[None if x is None else int(x) ** 40 for x in v]":       {"1", "null", "ValueError: result: 12157665459056928801 does not fit int64"},
		"v": {"TypeError: result: expected int64, but got float", "null", "TypeError: result: expected int64, but got float"},
	} {
		wantRows(t, expression, e.answers("column_of(v, '"+expression+"')", nullOnError, numbers), want...)
	}
	for _, c := range []struct {
		dt                       arrow.DataType
		values, expression, want string
	}{
		{int64s, "[1, 2]", "np.shares_memory(v, v[1:]), np.asarray(v).flags.writeable, np.asarray(v).dtype.name, memoryview(v)[1]", "(True, False, 'int64', 2)"},
		{int64s, "[1, null, 3]", "v[::-1], v[-1], v.null_count, v[2:].null_count, np.sum(v[2:]).item(), list(v.non_null())", "(Column([3, None, 1]), 3, 1, 0, 3, [1, 3])"},
		{int64s, "[1, null]", "np.asarray(v)", "ValueError: 1 of the column's values are None, which NumPy cannot hold: " +
			"use to_numpy(fill=...) and is_null() (at values.py:98), in about_column"},
		{arrow.FixedWidthTypes.Timestamp_ns, "[1]", "np.asarray(v)", "['1970-01-01T00:00:00.000000001']"},
		{arrow.FixedWidthTypes.Date32, "[1]", "np.asarray(v)", "['1970-01-02']"},
		{arrow.FixedWidthTypes.Boolean, "[false, null]", "v.to_numpy(True)", "[False  True]"},
		{text, `["a", null]`, "np.asarray(v)", "['a' None]"},
	} {
		input := testkit.Batch(t, "v", column(t, c.dt, c.values))
		wantRows(t, c.expression, e.answers("about_column(v, '"+c.expression+"')", nullOnError, input), c.want)
	}

	input := testkit.Batch(t, "v", column(t, int64s, "[5, 6, 7, 8]"))
	wantRows(t, "first_view", e.answers("first_view(v)", handlers.Plan{GroupBy: []string{"v"}, BatchRows: 1}, input), "5", "5", "5", "5")
	wantRows(t, "halved", e.answers("halved('half')", handlers.Plan{}, input), "2.5", "3", "3.5", "4")
}

func TestDefaultsAndRepeatedArguments(t *testing.T) {
	e := load(t, runtime.Limits{})
	for call, want := range map[string]string{
		"varying(v)":                            "(1, 2, 3, (), 'z')",
		"varying(v, c => 9)":                    "(1, 2, 9, (), 'z')",
		"varying(v, 8, 9, 'a', v, last => 'y')": "(1, 8, 9, ('a', 1), 'y')",
	} {
		wantRows(t, call, e.answers(call, nullOnError, testkit.Batch(t, "v", column(t, int64s, "[1]"))), want)
	}
}

// With a row in each batch, every value passes through the host, which checks its encoding.
func TestState(t *testing.T) {
	e := load(t, runtime.Limits{})
	steps, want := unzip([]string{
		"self.value.get(), bool(self.value), bool(self.items), list(self.entries)", "(None, False, False, [])",
		"self.value.set(EVERYTHING), self.entries.__setitem__('é', EVERYTHING), self.count.set(1)", "(None, None, None)",
		"self.value.get() == EVERYTHING, dict(self.entries.items()) == {'é': EVERYTHING}", "(True, True)",
		"self.count.set(128)", "ValueError: count: 128 does not fit int8",
		"self.count.get(), self.count.clear(), self.count.get(7)", "(1, None, 7)",
		"self.count.exists()", "False",
		"self.items.extend(range(3000)), self.items.extend(self.items), sum(self.items)", "(None, None, 8997000)",
		"[self.items.clear() for _ in self.items], list(self.items)", "([None], [])",
		"[self.entries.__setitem__(k, EVERYTHING) for k in 'abc'] and 'a' in self.entries", "True",
		"[(k, self.entries.discard('b'))[0] for k in self.entries]", "['a', 'c', 'é']",
		"self.entries['b']", "KeyError: 'b'",
		"setattr(self, 'items', [])", "AttributeError: a state variable cannot be assigned to: use its methods, such as set() and clear()",
		"ValueState[int]().get()", "RuntimeError: a state variable must be declared in the body of the exported class, and used through self",
		"ctx.timers()", "RuntimeError: timers need a method `timer` in the exported class",
	})
	keys := column(t, int64s, "["+strings.Repeat("1, ", len(steps))+"2]")
	input := testkit.Batch(t, "k,code", keys, texts(t, append(steps, steps[0])...))
	for _, rows := range []int{1, 0} {
		plan := handlers.Plan{GroupBy: []string{"k"}, BatchRows: rows, State: handlers.State{Store: state.Memory()}}
		wantRows(t, "stateful", e.answers("stateful()", plan, input), append(want, want[0])...)
	}
}
