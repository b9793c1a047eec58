"""Mergeable aggregates, which apply runs before the shuffle, and range frames."""

import datetime
import decimal
import random

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import Window
from pyspark.sql import functions as f

import wasmudf
from wasmudf.spark._carry import carrier, pack, unpack

LEAVES = [
    *((pa.uint64(), 2**64 - 1), (pa.bool_(), True), (pa.timestamp("ns", "UTC"), 7), (pa.null(), None)),
    *((pa.string(), "é"), (pa.binary(3), b"abc"), (pa.binary(4), b"abcd"), (pa.binary(0), b"")),
    *((pa.decimal128(9, 2), decimal.Decimal("1.25")), (pa.struct([]), {})),
]


@pytest.fixture(scope="module")
def m(spark, conformance_wasm):
    return wasmudf.spark.load(spark, conformance_wasm)


@pytest.fixture(scope="module")
def df(spark):
    columns = {"k": f.nullif(f.col("id") % 4, f.lit(3)), "s": f.col("id").cast("string")}
    return spark.range(60, numPartitions=3).withColumns(columns)


def ordered(df):
    return sorted(df.collect(), key=repr)


def test_apply_aggregates_on_both_sides_of_the_shuffle(m, df):
    got = m.apply(df, "checked_sum(gcd(id, 0)) as n", "average(id)", "most_common(k)", group_by="k")
    before, after = got._jdf.queryExecution().executedPlan().toString().split("Exchange")
    assert "MapInArrow" in before and "MapInArrow" in after
    assert ordered(got) == ordered(df.groupBy("k").agg(f.sum("id"), f.avg("id"), f.first("k").cast("string")))


def test_without_keys_partials_merge_in_the_order_of_their_partitions(m, df):
    assert m.apply(df, "joined(s, ' ')").collect() == [(" ".join(map(str, range(60))),)]
    assert m.apply(df.where("id = 59"), "joined(s, ' ')").collect() == [("59",)]
    assert m.apply(df.where("id < 0"), "joined(s, ' ')").collect() == []


def test_partials_of_any_type_cross_unchanged(spark, odd_wasm, df):
    got = wasmudf.spark.load(spark, odd_wasm).apply(df, "intact(id)", group_by="k")
    assert [row.intact for row in got.collect()] == [15] * 4


def draw_type(rng, depth):
    """Gives a type, and a function that draws one of its values or a null."""
    shape = rng.randrange(5) if depth else 0
    if shape == 0:
        kind, value = rng.choice(LEAVES)
        return kind, lambda: rng.choice([None, value, value])
    (item, draw), (other, draw_other), size = draw_type(rng, depth - 1), draw_type(rng, 0), rng.randrange(3)
    kind, whole = [
        (pa.list_(item), lambda: [draw() for _ in range(rng.randrange(3))]),
        (pa.list_(item, size), lambda: [draw() for _ in range(size)]),
        (pa.map_(pa.uint8(), item), lambda: [(key, draw()) for key in range(rng.randrange(3))]),
        (pa.struct({"a": item, "b": other}), lambda: {"a": draw(), "b": draw_other()}),
    ][shape - 1]
    return kind, lambda: rng.choice([None, whole(), whole()])


def test_random_types_are_unpacked_as_they_were():
    rng = random.Random(1)
    for _ in range(1000):
        kind, draw = draw_type(rng, 4)
        values = pa.array([draw() for _ in range(5)], kind)[1:]
        packed = pack(values)
        packed.validate(full=True)
        rebuilt = pa.array([None, *packed.to_pylist()], carrier(kind))[1:]
        assert unpack(rebuilt, kind).equals(values), kind


def test_an_error_before_or_after_the_shuffle(spark, m):
    # Key 0 overflows within a partition, and key 1 when two are merged.
    n = f"if(id in (0, 1, 2, 4), {2**62}, 1) n"
    df = spark.range(6, numPartitions=2).selectExpr("element_at(array(0, 0, 1, 0, 1, 2), int(id) + 1) k", n)
    got = ordered(m.apply(df, "checked_sum(n) as s", "residues(n)", group_by="k", on_error="null"))
    assert got == [(0, None, "overflow", 2, None), (1, None, "overflow", 1, None), (2, 1, None, 1, None)]
    for key in (0, 1):
        with pytest.raises(PySparkException, match=f"FunctionError.*k={key}.*overflow"):
            m.apply(df.where(f"k = {key}"), "checked_sum(n)", group_by="k").collect()


def test_spellings_of_a_key_meet(spark, m):
    df = spark.range(6, numPartitions=3).selectExpr(
        "element_at(array('a', 'b', 'B', 'c', 'A', 'a'), int(id) + 1) collate utf8_lcase k",
        "array(k) ks",
        "element_at(array(0d, double('nan'), -0d), int(id) % 3 + 1) z",
        "id",
    )
    assert ordered(m.apply(df, "checked_sum(id)", group_by="k")) == [("A", 9), ("B", 3), ("c", 3)]
    assert ordered(m.apply(df, "checked_sum(id)", group_by="ks")) == [(["A"], 9), (["B"], 3), (["c"], 3)]
    assert sorted(row[1] for row in m.apply(df, "checked_sum(id)", group_by="z").collect()) == [5, 10]


def test_columns_and_sql(spark, m, df):
    want = ordered(df.groupBy("k").agg(f.avg("id")))
    assert ordered(df.groupBy("k").agg(m.average("id"))) == want
    m.register("average", prefix="m_")
    assert ordered(spark.sql("select k, m_average(id) from {df} group by k", df=df)) == want
    before = Window.partitionBy("k").orderBy("id").rowsBetween(-2, -1)
    got = df.where("id < 12 and k = 0").select(m.joined("s", "+").over(before))
    assert ordered(got) == [("",), ("0",), ("0+4",)]


def test_a_range_equals_sparks(spark, m, df):
    timed = df.selectExpr("k", "id", "timestamp_seconds(nullif(id div 8, 2) * 3600) t")
    got = m.apply(timed, "checked_sum(id)", group_by="k", order_by="t:desc", range=(datetime.timedelta(hours=-2), 0))
    want = "sum(id) over (partition by k order by t desc range between interval 2 hours preceding and current row)"
    assert ordered(got) == ordered(timed.selectExpr("*", want))


def test_a_range_follows_a_collation_and_cannot_measure_it(spark, m):
    df = spark.sql("select s collate utf8_lcase s, n from values ('a', 1), ('B', 2), ('A', 4) t(s, n)")
    assert ordered(m.apply(df, "total(n)", order_by="s", range=(None, 0))) == [("A", 4, 5), ("B", 2, 7), ("a", 1, 5)]
    for rows in (df, df.withColumn("s", f.make_ym_interval("n"))):
        with pytest.raises(wasmudf.UsageError, match="only have 0 and unbounded"):
            m.apply(rows, "total(n)", order_by="s", range=(-1, 0))
