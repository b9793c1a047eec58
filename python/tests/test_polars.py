"""Expressions: their contexts, their trips to the host, and what the optimiser may do with them."""

import math
import pickle
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import wasmudf
from wasmudf.polars import _evaluator, _types

a, b = pl.col("a"), pl.col("b")
SMALL = pl.LazyFrame({"k": [1, 1, 2, 2, 3], "a": [12, 18, 7, 9, 20], "b": [4, 0, 7, 0, 0]})
MANY = pl.select(t=pl.int_range(3000)).with_columns(k=pl.col("t") % 1000, a=pl.col("t") * 7 % 101, b=pl.col("t") % 3)


@pytest.fixture(scope="module")
def m(conformance_wasm):
    with wasmudf.polars.load(conformance_wasm) as module:
        yield module


@pytest.fixture(scope="module")
def odd(odd_wasm):
    with wasmudf.polars.load(odd_wasm, timeout=0.3, memory="64MiB") as module:
        yield module


@pytest.fixture(params=["in-memory", "streaming"])
def collect(request):
    return lambda query: query.collect(engine=request.param)


@pytest.fixture
def runs(monkeypatch):
    """Has the number of rows that each run sent to the host."""
    sent, run = [], _evaluator.Run

    def counting(pool, settings, inputs):
        ((stream, data),) = inputs.items()
        batches = list(data.batches)
        sent.append(sum(map(len, batches)))
        return run(pool, settings, {stream: data._replace(batches=batches)})

    monkeypatch.setattr(_evaluator, "Run", counting)
    return sent


def by_key(frame, value):
    return frame.group_by("k").agg(value).sort("k")


CONTEXTS = {
    "select": lambda frame, f: frame.select(f(a)),
    "with_columns": lambda frame, f: frame.with_columns(x=f(a)),
    "filter": lambda frame, f: frame.filter(f(a) > b),
    "agg": lambda frame, f: by_key(frame, f(a)),
    "agg of sorted": lambda frame, f: by_key(frame, f(a.sort_by("t", descending=True))),
    "agg of filtered": lambda frame, f: by_key(frame, f(a.filter(a > 60))),
    "agg of head": lambda frame, f: by_key(frame, f(a.head(2))),
    "agg of aggregate": lambda frame, f: by_key(frame, f(a.max())),
    "agg of mixed": lambda frame, f: by_key(frame, f(a - a.min()).sum()),
    "agg in when": lambda frame, f: by_key(frame, pl.when(a.max() > 60).then(f(a).max()).alias("x")),
    "over": lambda frame, f: frame.select(f(a).over("k")),
    "over in order": lambda frame, f: frame.select(f(a.cum_sum()).over("k", order_by="b")),
    "rolling": lambda frame, f: frame.rolling("t", period="3i").agg(f(a)),
    "rolling by key": lambda frame, f: frame.rolling("t", period="1500i", group_by="k").agg(f(a)).sort("t"),
    "rolling expression": lambda frame, f: frame.select(f(a).rolling("t", period="2i", offset="1i")),
    "dynamic with gaps": lambda frame, f: frame.group_by_dynamic("t", every="3i", period="2i").agg(f(a)),
    "lists": lambda frame, f: by_key(frame, a).select(a.list.eval(f(pl.element()))),
    "nested": lambda frame, f: by_key(frame, f(f(a) + b)),
    "nested in lists": lambda frame, f: by_key(frame, a).select(a.list.eval(f(f(pl.element()) + pl.element()))),
    "no rows": lambda frame, f: frame.clear().select(f(a)),
    "no groups": lambda frame, f: by_key(frame.clear(), f(a)),
}


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize("shape", ["scalar", "aggregate", "mergeable"])
def test_contexts_take_no_trip_for_each_group(m, context, shape, collect, runs):
    ours, theirs = {
        "scalar": (lambda x: m.safe_div(x, 2), lambda x: x // 2),
        "aggregate": (m.total, pl.Expr.sum),
        "mergeable": (m.average, pl.Expr.mean),
    }[shape]
    query = CONTEXTS[context](MANY.lazy(), ours)
    schema = query.collect_schema()
    assert not runs
    got = collect(query)
    assert got.schema == schema
    assert_frame_equal(got, collect(CONTEXTS[context](MANY.lazy(), theirs)))
    # There are 1,000 groups or more. The streaming engine makes a few batches for each thread.
    assert len(runs) <= min(8 * pl.thread_pool_size(), 500)


def test_eager_frames_and_selectors(m):
    got = SMALL.collect().group_by("k", maintain_order=True).agg(m.total(pl.col("a", "b")))
    assert got.to_dict(as_series=False) == {"k": [1, 2, 3], "a": [30, 16, 20], "b": [4, 7, 0]}


def test_one_value_is_computed_once_however_many_rows_it_is_spread_over(m, collect, runs):
    got = collect(MANY.lazy().with_columns(x=m.gcd(m.total("a"), 0)))
    assert got["x"].unique().to_list() == [MANY["a"].sum()]
    assert runs == [3000, 1]


def test_many_rows(m, collect):
    rows = pl.select(a=pl.int_range(150_000)).lazy()
    got = collect(rows.select(sum=m.total(m.safe_div("a", 1)), last=m.running_total("a").last()))
    assert got.row(0) == (150_000 * 149_999 // 2,) * 2


def test_arguments(m, odd, collect):
    got = collect(
        SMALL.select(
            named=m.safe_div(b=2, a="a"),
            twice=m.gcd("a", "a"),
            text=m.greet(pl.lit("it's")),
            constant=odd.label("k", prefix='it\'s "a", '),
            parameter=odd.check(on_error=True),
            option=odd.check(False, on_error="null"),
            counted=m.total(1),
        )
    )
    greeting = m.run(pa.table({"x": ["it's"]}), "greet(x)").read_all()["greet"][0].as_py()
    assert got.row(0) == (6, 12, greeting, 'it\'s "a", 1', True, None, 5)
    assert collect(SMALL.select(m.gcd(12, 8))).rows() == [(4,)]
    assert collect(by_key(SMALL, m.total(m.gcd(12, 8).alias("n"))))["n"].to_list() == [8, 8, 4]


@pytest.mark.parametrize("name", ["total", "wasmudf number", 'a "b", c:desc', ""])
def test_any_name_of_a_column(m, name):
    assert pl.DataFrame({name: [1, 2]}).select(m.total(name)).to_dict(as_series=False) == {name: [3]}


def test_optional_and_repeated_arguments(interpreter, tmp_path):
    (tmp_path / "udfs.py").write_text(
        "from pyspark.sql.functions import udf\n\n"
        "@udf('string')\n"
        "def show(first, second=None, *rest):\n"
        "    return repr((first, second, rest))\n"
    )
    with wasmudf.polars.load(tmp_path / "udfs.py") as m:
        got = SMALL.select(x=m.show("a"), y=m.show(second="b", first="a"), z=m.show("a", "b", "k", 5)).collect()
    assert got.row(0) == ("(12, None, ())", "(12, 4, ())", "(12, 4, (1, 5))")


def test_a_call_sees_no_row_that_an_earlier_step_has_dropped(m, collect):
    guarded, quotient = SMALL.filter(b != 0), m.safe_div("a", "b")
    assert collect(guarded.filter(quotient > 1))["a"].to_list() == [12]
    assert collect(SMALL.join(guarded.select("a"), on="a").filter(quotient > 1))["a"].to_list() == [12]
    assert collect(by_key(SMALL, m.safe_div(84, b.filter(b != 0)).alias("q")))["q"].to_list() == [[21], [12], []]


def test_a_volatile_call_is_not_merged_repeated_or_moved(odd, collect, runs):
    noise, rows = odd.noise("a"), MANY.lazy()
    for one in (noise, odd.noise(1), odd.noise(pl.lit(1, pl.Int8) + 1)):
        got = collect(rows.select(x=one, y=one))
        assert pl.concat([got["x"], got["y"]]).n_unique() == 6000
    drawn = rows.with_columns(x=noise)
    for query in (drawn.filter(b == 0), rows.join(rows.select("t"), on="t").filter(odd.noise("t") < 0.5)):
        runs.clear()
        collect(query)
        assert sum(runs) == 3000
    assert collect(drawn.filter(pl.col("x") < 0.5))["x"].max() < 0.5
    assert collect(drawn.select(same=pl.col("x") == pl.col("x") * 1))["same"].all()
    assert collect(rows.with_columns(x=odd.noise(a.max())))["x"].n_unique() == 1
    assert collect(rows.select(odd.instance())).schema == {"instance": pl.Int64}
    assert collect(rows.select(odd.instance())).height == 3000


def test_a_result_in_a_column_is_computed_once(odd, collect, runs):
    stored = SMALL.with_columns(x=odd.noise("a"))
    collect(stored.select(pl.col("x").fill_nan(0), y=pl.col("x") + 1))
    assert sum(runs) == 5


def test_an_iterator_sees_all_rows_in_order(m, collect):
    rows = pl.concat([MANY[:1000], MANY[1000:]], rechunk=False).lazy().sort("a", "t")
    for rest in (lambda q: q.filter(b == 0), lambda q: q.tail(5), lambda q: q.select(pl.col("x").sum())):
        want = collect(rest(rows.with_columns(x=a.cum_sum())))
        assert_frame_equal(collect(rest(rows.with_columns(x=m.running_total("a")))), want)
    assert collect(SMALL.select(m.running_total("a").over("k")))["a"].to_list() == [12, 30, 7, 16, 20]
    assert collect(SMALL.select(x=m.running_total(1)))["x"].to_list() == [1, 2, 3, 4, 5]
    assert collect(SMALL.rename({"k": "*"}).select(x=m.running_total(pl.nth(0))))["x"].to_list() == [1, 2, 4, 6, 9]


def test_an_iterator_of_a_single_value_gives_a_single_value(m, collect):
    nested = SMALL.with_columns(s=pl.struct(a))
    for single in (a.max(), m.total("a"), m.gcd(m.total(a + b), 0), m.total(pl.col("s").struct.field("a"))):
        for context in ("with_columns", "agg", "over"):
            want = collect(CONTEXTS[context](nested, lambda _, x=single: x.cast(pl.Int64).cum_sum()))
            assert_frame_equal(collect(CONTEXTS[context](nested, lambda _, x=single: m.running_total(x))), want)
    assert collect(by_key(SMALL, m.running_total(m.gcd("a", 0))))["a"].to_list() == [[12, 30], [7, 16], [20]]


def test_table_functions_give_lists(odd, collect):
    rows = pl.LazyFrame({"n": [1, -1, 2, 3], "times": [2, 1, 0, 1]})
    got = collect(rows.select(odd.repeat("n", "times", on_error="null")))
    assert got["n"].to_list() == [[{"n": 1}, {"n": 1}], None, [], [{"n": 3}]]
    assert collect(rows.select(odd.repeat(pl.col("n").abs(), 0)))["n"].to_list() == [[]] * 4


def test_types(m, odd, collect):
    at = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)
    order = {"at": at, "counts": {"x": 1}, "items": [{"name": "n", "at": at}, None], "cls": b"\xff"}
    item = pl.Struct({"name": pl.Categorical, "at": pl.Datetime("ms", "Asia/Tokyo")})
    kind = {"at": pl.Datetime("ns", "UTC"), "counts": pl.Map(pl.String, pl.Int8), "items": pl.List(item)}
    rows = pl.LazyFrame(
        [
            pl.Series("category", ["x", None], pl.Categorical),
            pl.Series("enum", ["x", None], pl.Enum(["y", "x"])),
            pl.Series("decimal", [Decimal("1.25"), Decimal("2.00")], pl.Decimal(9, 2)),
            pl.Series("oslo", [at, at]).dt.convert_time_zone("Europe/Oslo"),
            pl.Series("day", [date(2024, 3, 1)] * 2),
            pl.Series("order", [order, None], pl.Struct(kind | {"cls": pl.Binary})),
            pl.Series("nothing", [None, None]),
        ]
    )
    got = collect(
        rows.select(
            m.most_common(pl.col("category", "enum")),
            m.add("decimal", 1),
            odd.instant(odd.micros("oslo")),
            odd.day("day"),
            odd.same("order"),
            m.gcd("nothing", 1),
            none=m.joined(pl.col("enum").filter(False), "|"),
        )
    )
    assert got.row(0)[:-1] == ("x", "x", 2.25, at, date(2024, 3, 1), order, None)
    assert got["order"][1] is None
    assert not got["none"][0]


@pytest.mark.parametrize(
    ("values", "dtype", "want"),
    [
        (pa.array([1], pa.timestamp("s", "+05:30")), pl.Datetime("ms", "UTC"), datetime.fromtimestamp(1, timezone.utc)),
        (pa.array([[2]], pa.list_(pa.duration("s"), 1)), pl.Array(pl.Duration("ms"), 1), [timedelta(seconds=2)]),
        (pa.array([date(2024, 3, 1)], pa.date64()), pl.Date, date(2024, 3, 1)),
        (pa.array([Decimal("1.5")], pa.decimal256(20, 1)), pl.Decimal(20, 1), Decimal("1.5")),
        (pa.array([math.inf], pa.float32()), pl.Float32, math.inf),
    ],
)
def test_results_keep_their_values(m, values, dtype, want):
    function = m.functions["gcd"]
    got = _types.series(_types.hold(function, pa.chunked_array([values]), _types.held(function, values.type)))
    assert (got.dtype, got.to_list()) == (dtype, [want])


def test_results_that_polars_cannot_hold(m):
    function = m.functions["gcd"]
    for kind in (pa.decimal256(50, 2), pa.decimal128(5, -2), pa.list_(pa.month_day_nano_interval())):
        with pytest.raises(wasmudf.UsageError, match="gcd: Polars has no type for"):
            _types.held(function, kind)
    with pytest.raises(wasmudf.InputError, match="gcd: Polars cannot hold a result"):
        _types.hold(function, pa.chunked_array([[2**62]], pa.timestamp("s")), _types.held(function, pa.timestamp("s")))


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.List(pl.Struct({"x": pl.Int128})), pl.Object])
def test_columns_that_arrow_cannot_hold(m, dtype):
    with pytest.raises(wasmudf.UsageError, match='gcd: column "a": Arrow has no type for (U?Int128|Object); cast'):
        pl.LazyFrame(schema={"a": dtype}).select(m.gcd("a", 1)).collect_schema()


def test_mistakes_are_found_before_any_row_is_read(m, runs):
    with pytest.raises(wasmudf.UsageError, match=r'center \(grouped_map\) cannot .* m.run\(frame, "center\(\)"\)'):
        m.center()
    with pytest.raises(wasmudf.UsageError, match="do not fit gcd"):
        m.gcd("a")
    with pytest.raises(wasmudf.UsageError, match="a constant must be"):
        m.joined("a", b)
    with pytest.raises(AttributeError, match="no function 'gdc'; it has .*gcd"):
        m.gdc("a", "b")
    with pytest.raises(wasmudf.UsageError, match="on_error"):
        SMALL.select(m.gcd("a", "b", on_error="skip")).collect_schema()
    with pytest.raises(wasmudf.UsageError, match='gcd: column "a"'):
        SMALL.select(m.gcd(a.implode(), "b")).collect_schema()
    assert not runs


def test_errors_keep_their_class_and_the_next_query_works(m, odd, collect):
    with pytest.raises(wasmudf.FunctionError, match="safe_div: a row with a=18, b=0: division by zero"):
        collect(SMALL.head(3).select(m.safe_div("a", "b")))
    with pytest.raises(wasmudf.InputError, match='total: column "a", a row with a=3.5: '):
        collect(by_key(SMALL.head(3), m.total(a / 2)))
    with pytest.raises(wasmudf.InputError, match='total: column "row 3", a row with row 3=3.5: '):
        collect(SMALL.head(3).select(m.total((a / 2).alias("row 3"))))
    with pytest.raises(wasmudf.FunctionError, match="checked_sum: a group: .*overflow"):
        collect(by_key(SMALL, m.checked_sum(2**62)))
    kinds = {"panic": wasmudf.FunctionError, "spin": wasmudf.TimeLimitError, "grow": wasmudf.MemoryLimitError}
    for how, kind in kinds.items():
        with pytest.raises(kind):
            collect(SMALL.head(1).select(odd.misbehave(pl.lit(how), "a")))
    assert collect(SMALL.select(odd.misbehave(pl.lit("no"), "k"))).to_series().to_list() == [1, 1, 2, 2, 3]


def test_a_pickle_makes_expressions_until_it_is_closed(m):
    with pickle.loads(pickle.dumps(m)) as copy:
        assert "gcd" in dir(copy)
        total = copy["total"]("a")
        assert SMALL.select(total).collect().item() == 66
    with pytest.raises(wasmudf.UsageError, match="the module is closed"):
        SMALL.select(total).collect()
