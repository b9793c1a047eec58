"""Table functions and grouped maps in SQL."""

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as f
from sessions import setting

import wasmudf
from wasmudf.spark._evaluator import Evaluator
from wasmudf.spark._partitions import partitions_udtf
from wasmudf.spark._zones import SessionZone


@pytest.fixture(scope="module")
def m(spark, conformance_wasm, odd_wasm):
    module, odd = (wasmudf.spark.load(spark, wasm) for wasm in (conformance_wasm, odd_wasm))
    odd.register("repeat", "ends", "count", "read_group", prefix="t_")
    odd.register("repeat", "ends", prefix="try_", on_error="null")
    module.register(prefix="t_")
    return module


@pytest.fixture
def rows(spark, m):
    return lambda query, **frames: sorted(spark.sql(query, **frames).collect(), key=repr)


def test_a_table_function_gives_the_same_in_each_form(spark, rows):
    texts = spark.sql("select * from values (1, 'a b'), (2, null), (3, ''), (4, 'c') t(id, s)").coalesce(1)
    words = [(1, 0, "a"), (1, 1, "b"), (4, 0, "c")]
    assert rows("select id, pos, word from {t}, lateral t_split_words(s)", t=texts) == words
    assert rows("select id, pos, word from {t}, lateral inline(t_split_words(text => s))", t=texts) == words
    assert rows("select * from t_split_words(table(select s from {t}))", t=texts) == [(0, "a"), (0, "c"), (1, "b")]


def test_a_table_function_takes_many_batches(spark, rows):
    numbers = spark.range(25_000, numPartitions=2).select("id", (f.col("id") % 3).alias("times"))
    want = rows("select sum(times), sum(times * id) from {t}", t=numbers)
    assert rows("select count(*), sum(n) from t_repeat(table({t}))", t=numbers) == want
    assert rows("select count_if(n = id), sum(n) from {t}, lateral inline(t_repeat(id, times))", t=numbers) == want


def test_a_table_functions_errors(spark, rows):
    numbers = spark.sql("select * from values (7, 2), (-1, 2) t(id, times)").coalesce(1)
    assert rows("select id, inline(try_repeat(id, times)) from {t}", t=numbers) == [(-1, None), (7, 7), (7, 7)]
    assert rows("select * from try_repeat(table({t}))", t=numbers) == [(7,), (7,), (None,)]
    with pytest.raises(PySparkException, match="FunctionError.*below zero"):
        rows("select inline(t_repeat(id, times)) from {t}", t=numbers)
    with pytest.raises(PySparkException, match="a column for each argument of split_words"):
        rows("select * from t_split_words(table({t}))", t=numbers)


def test_a_grouped_map_equals_apply(spark, m, rows):
    """Small groups share a run, and the large one spans Spark's batches."""
    key = f.when(f.col("id") % 3 > 0, (f.col("id") % 700).cast("int"))
    df = spark.range(3000, numPartitions=3).select(
        f.lit("unused").alias("s"), (f.col("id") * 7 % 3001).alias("v"), key.alias("id")
    )
    with setting(spark, "spark.sql.execution.arrow.maxRecordsPerBatch", "300"):
        centered = rows("select * from t_center(table({t}) partition by id)", t=df)
        heads = rows("select * from t_head(table({t}) partition by id order by (v desc), n => 2)", t=df)
    assert centered == sorted(m.apply(df, "center()", group_by="id").collect(), key=repr)
    assert heads == sorted(m.apply(df, "head(2)", group_by="id", order_by="v:desc").collect(), key=repr)
    assert rows("select * from t_center(table({t}) partition by id)", t=df.where("v < 0")) == []


def test_small_groups_share_a_run(m, monkeypatch):
    """It stands in for Spark, as a worker's runs cannot be counted from here."""
    runs, start = [], Evaluator.start
    monkeypatch.setattr(Evaluator, "start", lambda *args: runs.append(args) or start(*args))
    call = Evaluator(m._parcel, SessionZone(m._spark), m.functions["center"], "fail")
    partition, got = partitions_udtf(call).func, []
    batch = pa.record_batch({"id": range(1000), "v": [1.0] * 1000})
    for i in range(1000):
        instance = partition()
        instance.eval(batch.slice(i, 1))
        got += instance.terminate()
    assert pa.Table.from_batches(got)["id"].to_pylist() == list(range(1000))
    assert len(runs) <= 10


def test_each_partition_is_a_group(spark, rows):
    df = spark.range(400).selectExpr("id % 2 id", "id div 4 part", "double(id) v")
    assert rows("select distinct v from t_center(table({t}) partition by (id, part))", t=df) == [(-1,), (1,)]
    assert rows("select * from t_count(table({t}) partition by (true))", t=df) == [(400,)]
    assert rows("select * from t_count(table({t}) partition by id)", t=df) == [(200,), (200,)]
    assert rows("select count(*) from t_keep_positive(table({t}))", t=df) == [(399,)]


def test_row_fields_are_read_in_the_sessions_zone(spark, rows):
    df = spark.sql("select * from values (0d, '2024-3-2'), (-0d, '2024-3-1') t(k, at)")
    got = "select string(first), string(last) from try_ends(table({t}) partition by k order by at)"
    assert rows(got, t=df) == [("2024-03-01 00:00:00", "2024-03-02 00:00:00")]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ("t_center(table(select 1 id, 2d v from range(4)))", r"PARTITION BY \(id\)"),
        ("t_center(table(select id, 2d v from range(4)) partition by v)", r"PARTITION BY \(id\)"),
        ("t_center(table(select 1 k, 2d v) partition by k)", "one column named 'id'"),
        ("t_center(table(select 1 id, 2d w) partition by id)", "one column named 'v'"),
        ("t_center(table(select '01' id, 2d v) partition by id)", "cast the TABLE's column 'id'"),
        ("t_ends(table(select double('nan') k, now() at) partition by k)", "NaN; use apply"),
        ("t_read_group(table(select 'a' collate utf8_lcase name) partition by name)", "'name' has a collation"),
        ("t_count(table(select array('a' collate unicode_ci) k) partition by k)", "'k' has a collation"),
        ("t_head(table(select 1 id, 2d v) partition by id)", "do not fit head"),
        ("t_center(1)", "must be a TABLE"),
    ],
)
def test_what_would_give_wrong_groups_is_refused(rows, call, text):
    with pytest.raises(PySparkException, match=text):
        rows(f"select * from {call}")
