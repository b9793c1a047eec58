import datetime
import decimal
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import Window
from pyspark.sql import functions as f
from sessions import one_batch, setting

import wasmudf


@pytest.fixture(scope="module")
def m(spark, conformance_wasm):
    return wasmudf.spark.load(spark, conformance_wasm)


@pytest.fixture(scope="module")
def odd(spark, odd_wasm):
    return wasmudf.spark.load(spark, odd_wasm, memory="64MiB", timeout="2s")


@pytest.fixture(scope="module")
def df(spark):
    rows = [(1, 1, 1.0, 12, "ada"), (1, 2, 3.0, 18, None), (2, 3, None, None, "bo"), (1, 4, 8.0, 7, "a b")]
    return spark.createDataFrame(rows, "id long, t int, v double, n long, name string").coalesce(1)


def test_scalar_columns(m, df):
    got = df.select(m.gcd("n", 6), m.greet(m.greet("name")), m.safe_div(b=f.col("t"), a="n"), m.running_total("n"))
    assert [field.dataType.simpleString() for field in got.schema] == ["bigint", "string", "bigint", "bigint"]
    assert got.columns[0] == "gcd(n, 6)"
    assert got.collect() == [
        (6, "hello, hello, ada", 12, 12),
        (6, "hello, hello, stranger", 9, 30),
        (None, "hello, hello, bo", None, None),
        (1, "hello, hello, a b", 1, 37),
    ]


def test_aggregate_and_window_columns(m, df):
    assert sorted(df.groupBy("id").agg(m.weighted_mean("v", "t"), m.median("v")).collect()) == [
        (1, pytest.approx(39 / 7), 3.0),
        (2, 0.0, None),
    ]
    before = Window.partitionBy("id").orderBy("t").rowsBetween(-2, -1)
    got = df.select("t", m.mean("v").over(before), m.total("n").over(Window.partitionBy("id")))
    assert sorted(got.collect()) == [(1, None, 37), (2, 1.0, 37), (3, None, 0), (4, 2.0, 37)]


def test_sql(spark, m, odd, df):
    assert {"w_gcd", "w_total", "w_running_total", "w_split_words"} <= set(m.register(prefix="w_"))
    odd.register("misbehave")
    df.createOrReplaceTempView("rows")
    assert spark.sql("select w_total(w_safe_div(b => 2, a => n)) from rows").first() == (18,)
    assert spark.sql("select w_running_total(t) from rows").collect() == [(1,), (3,), (6,), (10,)]
    words = spark.sql("select t, word from rows, lateral w_split_words(name)")
    assert sorted(words.collect()) == [(1, "ada"), (3, "bo"), (4, "a"), (4, "b")]
    for name, reason in {"identity": "no fixed result", "reconcile": "two tables", "sessionize": "state"}.items():
        with pytest.raises(wasmudf.UsageError, match=f"{reason}.*; use apply"):
            m.register(name)


def test_nested_types_and_local_time(spark, odd, tmp_path, monkeypatch):
    """These two ways pass rows as Python values. The times are in the hour that New York repeats."""
    monkeypatch.setitem(spark.sparkContext.environment, "TZ", "America/New_York")
    orders = spark.sql("""
        select timestamp'2024-11-03 06:30:00.000001Z' at, map('a', 1L, 'b', 2L) counts,
            array(named_struct('name', 'x', 'at', timestamp'2024-11-03 05:30:00Z'), null,
                named_struct('name', null, 'at', null)) items,
            x'00ff' cls""")
    assert orders.select(f.udf(lambda at: at.hour, "int")("at")).first() == (1,)
    odd.register("unpack")
    lateral = spark.sql("select u.* from {o}, lateral unpack(at, counts, cls => cls, items => items) u", o=orders)
    assert lateral.toArrow().to_pylist() == orders.toArrow().to_pylist()

    orders.write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema(orders.schema).parquet(str(tmp_path / "in")).withColumn("k", f.lit(1))
    one_batch(odd.apply(stream, "relay()", group_by="k"), tmp_path / "checkpoint", tmp_path / "out")
    assert spark.read.parquet(str(tmp_path / "out")).toArrow().to_pylist() == orders.toArrow().to_pylist()


def test_constants(spark, odd, df):
    assert df.select(odd.label("t", prefix="it's ")).first() == ("it's 1",)
    odd.register("label")
    df.createOrReplaceTempView("rows")
    assert spark.sql("select label(t, '#') from rows").first() == ("#1",)
    with pytest.raises(PySparkException, match="changes from row to row"):
        spark.sql("select label(t, name) from rows").collect()


def test_mistakes_are_found_on_the_driver(spark, m, df):
    stream = spark.readStream.format("rate").load().toDF("ts", "n")
    collated = stream.select(f.collate(f.col("n").cast("string"), "UTF8_LCASE").alias("user"))
    far = datetime.datetime(2200, 1, 1)
    for mistake, text in {
        lambda: m.apply(stream, "total(n)"): "foreachBatch",
        lambda: m.apply(stream, "sessionize()", group_by="n", processing_time=far): "in the future",
        lambda: m.gcd("n"): "do not fit gcd",
        lambda: m.center(): "use apply",
        lambda: m.apply(df, "total(x)"): 'no column "x"',
        lambda: m.apply(df, "total(n"): "at character 8",
        lambda: m.gcd("n", "t", on_error="skip"): "on_error must be",
        lambda: m.apply(df.withColumn("j", f.make_interval(days="t")), "gcd(n, t)"): "column 'j'.*interval",
        lambda: m.apply(df.withColumn("j", f.make_ym_interval("t")), "gcd(n, j)"): "column 'j'.*year-month",
        lambda: m.apply(df.withColumn("j", f.parse_json("name")), "total(n)", group_by="j"): "column 'j'.*variant",
        lambda: m.apply(collated, "running_count()", group_by="user"): "column 'user'.*UTF8_BINARY",
    }.items():
        with pytest.raises(wasmudf.UsageError, match=text):
            mistake()
    with pytest.raises(AttributeError, match="it has .*gcd"):
        m.gdc("n", "t")


def test_a_failure_fails_the_task_with_its_message(odd, df):
    for how, text in {"panic": "FunctionError.*as asked", "grow": "MemoryLimitError", "spin": "TimeLimitError"}.items():
        with pytest.raises(PySparkException, match=text):
            df.select(odd.misbehave(f.lit(how), "n")).collect()
    assert df.select(odd.misbehave(f.lit("no"), "n")).first() == (12,)


def test_a_worker_keeps_its_host_from_task_to_task(spark, odd):
    starts = spark.range(0, 24, numPartitions=24).select(odd.instance()).distinct().count()
    assert starts < 12


def test_keys_that_a_cast_joins_meet(spark, m):
    rows = [(key, 1.0) for key in ("1", "10", "01", "2", "+1", "001")]
    df = spark.createDataFrame(rows, "id string, v double").repartition(3)
    assert sorted(row.id for row in m.apply(df, "head(1)", group_by="id").collect()) == [1, 2, 10]


def test_keys_that_spark_cannot_cast_meet(spark, odd):
    halves = spark.createDataFrame([(1 + i / 100_000,) for i in range(8)] + [(2.0,)], "k double")
    assert sorted(row.rows for row in odd.apply(halves, "half()", group_by="k").collect()) == [1, 8]
    spells = spark.createDataFrame([("90m",), ("2h",), ("1h30m",), ("1.5h",), ("5400s",)], "k string")
    assert sorted(row.rows for row in odd.apply(spells, "spell()", group_by="k").collect()) == [1, 4]


def test_keys_and_order_follow_their_collation(spark, m):
    rows = spark.sql(
        "select k collate utf8_lcase k, n from values ('a', 1), ('B', 2), ('A', 3), ('b', 4), ('c', 5) t(k, n)"
    )
    totals = m.apply(rows, "total(n)", group_by="k")
    assert totals.schema["k"].dataType == rows.schema["k"].dataType
    assert sorted(totals.collect()) == [("A", 4), ("B", 6), ("c", 5)]
    nested = m.apply(rows.withColumn("k", f.array("k")), "total(n)", group_by="k")
    assert sorted(nested.collect()) == [(["A"], 4), (["B"], 6), (["c"], 5)]
    each = m.apply(rows, "total(n)", group_by="k", frame=(None, None))
    assert sorted(each.collect()) == [("A", 3, 4), ("B", 2, 6), ("a", 1, 4), ("b", 4, 6), ("c", 5, 5)]
    assert m.apply(rows, "first(n)", order_by=["k", "n"]).collect() == [(1,)]
    counts = m.apply(rows, "running_count()", group_by="k", initial_state=rows.where("n = 1").toDF("k", "count"))
    assert sorted(counts.collect()) == [("A", 3), ("B", 2), ("c", 1)]


def test_the_optimiser_leaves_volatile_functions_alone(spark, m, odd):
    values = spark.range(1, 6, numPartitions=1).toDF("v")
    m.register("running_total", prefix="w_")
    for totals in (
        values.select("v", m.running_total("v")),
        spark.sql("select v, w_running_total(v) from {values}", values=values),
        m.apply(values, "running_total(v)"),
    ):
        assert totals.filter("v > 3").collect() == [(4, 10), (5, 15)]

    many = spark.range(200, numPartitions=1)
    odd.register("noise")
    for drawn in (many.select(odd.noise("id").alias("x")), spark.sql("select noise(id) x from {many}", many=many)):
        assert max(row.x for row in drawn.filter("x < 0.5").collect()) < 0.5
    # A deterministic WITH would be copied to each of its uses.
    twice = "with t as (select * from {t}) select count(*) from t a join t b on a.noise = b.noise and a.id = b.id"
    assert spark.sql(twice, t=odd.apply(many, "noise(id)")).collect() == [(200,)]


def test_pure_functions_serve_in_joins_and_aggregates(spark, m):
    a, b = spark.range(1, 5).toDF("a"), spark.range(1, 3).toDF("b")
    assert a.join(b, m.gcd("a", 2) == f.col("b")).agg(f.sum(m.gcd("a", "b"))).collect() == [(6,)]


def test_a_column_can_give_null_for_an_error(spark, m, odd):
    rows = spark.sql("select * from values (6, 3), (1, 0) t(a, b)").coalesce(1)
    m.register("safe_div", "split_words", prefix="try_", on_error="null")
    got = rows.select(
        f.when(f.col("b") != 0, m.safe_div("a", "b", on_error="null")),
        f.expr("try_safe_div(a, b)"),
        odd.check(on_error=f.lit(True)),
        odd.check(f.col("b") != 0, on_error="null"),
    )
    assert got.collect() == [(2, 2, True, True), (None, None, True, None)]
    assert spark.sql("select * from try_split_words('a')").collect() == [(0, "a")]


def test_any_name_is_a_name(spark, m):
    names = ["a.b", "c`d", "A.B", "twice", "twice"]
    rows = spark.sql("select 12, 18, 1, 2, 3").toDF(*names)
    assert rows.toDF(*names[:2], "x", "y", "z").select(m.gcd("a.b", "c`d"), m.gcd("`c``d`", 4)).collect() == [(6, 2)]
    got = m.apply(rows, 'gcd("a.b", "c`d") as "e.f"')
    assert (got.columns, got.collect()) == ([*names, "e.f"], [(12, 18, 1, 2, 3, 6)])
    assert m.apply(rows, 'total("c`d")', group_by="a.b").collect() == [(12, 18)]


def test_numbers_meet_as_a_boolean_key(spark, odd):
    numbers = spark.range(-5, 5).toDF("k")
    assert sorted(odd.apply(numbers, "size()", group_by="k").collect()) == [(False, 1), (True, 9)]


def test_many_batches_and_partitions(spark, m):
    left = spark.range(0, 60_000, numPartitions=3).select((f.col("id") % 7).alias("id"), f.lit(1.0).alias("v"))
    right = spark.range(0, 45_000, numPartitions=2).select(
        (f.col("id") % 9).cast("int").alias("k"), f.lit(2.0).alias("v")
    )
    got = m.apply(left, "reconcile()", group_by="id", right=right, right_group_by="k")
    assert got.agg(f.count("*"), f.sum("left_rows"), f.sum("right_rows"), f.sum("diff")).first() == (
        9,
        60_000,
        45_000,
        -30_000,
    )


def test_a_stateful_function_over_a_batch(spark, m):
    clicks = spark.createDataFrame([("ada",), ("bo",), ("ada",)], "user string")
    initial = spark.createDataFrame([("ada", 5), ("cy", 1), ("ada", 1)], "user string, count long")
    got = m.apply(clicks, "running_count()", group_by="user", initial_state=initial)
    assert sorted(got.collect()) == [("ada", 8), ("bo", 1)]


def test_types_pass_through_a_stream(spark, odd, tmp_path):
    """A key's state is found again whatever its bits, and values come back as they went in."""
    schema = "k double, at timestamp, day date, price decimal(9,2), tags array<string>"
    at = datetime.datetime(2024, 3, 1, 12, 0, 0, 123456)
    rest = (at, datetime.date(1969, 1, 2), decimal.Decimal("1.25"), ["a", "b"])
    nan = float("nan")
    for keys in ([0.0, nan, nan], [-0.0, nan, 1.0]):
        spark.createDataFrame([(k, *rest) for k in keys], schema).coalesce(1).write.mode("append").parquet(
            str(tmp_path / "in")
        )
        stream = spark.readStream.schema(schema).parquet(str(tmp_path / "in"))
        one_batch(odd.apply(stream, "numbered()", group_by="k"), tmp_path / "checkpoint", tmp_path / "out")
    got = spark.read.parquet(str(tmp_path / "out")).orderBy("k", "number").collect()
    assert [(str(abs(row.k)), row.number) for row in got] == [
        ("0.0", 1),
        ("0.0", 2),
        ("1.0", 1),
        ("nan", 1),
        ("nan", 2),
        ("nan", 3),
    ]
    assert {str((row.at, row.day, row.price, row.tags)) for row in got} == {str(rest)}


def test_a_large_module_runs_in_a_stream(spark, conformance_wasm, tmp_path):
    """PySpark broadcasts what is over 1 MiB. The padding is a custom section of 2 MiB, without a name."""
    padding = b"\0\x80\x80\x80\x01\0" + random.Random(1).randbytes(2**21 - 1)
    large = wasmudf.spark.load(spark, conformance_wasm.read_bytes() + padding)
    spark.sql("select 'ada' user").write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema("user string").parquet(str(tmp_path / "in"))
    one_batch(large.apply(stream, "running_count()", group_by="user"), tmp_path / "checkpoint", tmp_path / "out")
    assert spark.read.parquet(str(tmp_path / "out")).collect() == [("ada", 1)]


def test_a_key_is_not_called_twice_in_a_micro_batch(spark, m, tmp_path):
    spark.createDataFrame([("ada",)] * 5, "user string").coalesce(1).write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema("user string").parquet(str(tmp_path / "in"))
    initial = spark.sql("select 'ada' user, 10 count, make_interval(1) unused")
    counts = m.apply(stream, "running_count()", group_by="user", initial_state=initial)
    limit = "spark.sql.execution.arrow.maxRecordsPerBatch"
    cuts = not pyspark.__version__.startswith("4.1.")
    if cuts:
        with setting(spark, limit, "2"), pytest.raises(PySparkException, match=f"set {limit} to -1"):
            one_batch(counts, tmp_path / "checkpoint", tmp_path / "out")
    with setting(spark, limit, "-1" if cuts else "2"):
        one_batch(counts, tmp_path / "checkpoint", tmp_path / "out")
    assert spark.read.parquet(str(tmp_path / "out")).collect() == [("ada", 15)]


def test_spark_holds_the_state_and_frees_it(spark, m, tmp_path):
    """With Spark's own clock, a visit of 2024 ends at once, and one far ahead stays."""
    rows = [("ada", datetime.datetime(2024, 3, 1)), ("bo", datetime.datetime(2200, 1, 1))]
    spark.createDataFrame(rows, "user string, ts timestamp").write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema("user string, ts timestamp").parquet(str(tmp_path / "in"))
    one_batch(
        m.apply(stream, "sessionize()", group_by="user", processing_time="now"),
        tmp_path / "checkpoint",
        tmp_path / "out",
    )
    assert [row.user for row in spark.read.parquet(str(tmp_path / "out")).collect()] == ["ada"]
    for option in ({"stateVarName": "wasmudf"}, {"readRegisteredTimers": True}):
        stored = spark.read.format("statestore").options(**option).load(str(tmp_path / "checkpoint"))
        assert [row.key[0] for row in stored.collect()] == ["bo"]


@pytest.mark.parametrize("master", ["local-cluster[2,1,1024]", "connect"])
def test_other_deployments(master, conformance_wasm, odd_wasm, tmp_path):
    wasm = shutil.copy(conformance_wasm, tmp_path)
    # Executors' work folders go under SPARK_HOME, so that is a folder of links.
    home = tmp_path / "home"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    (home / "RELEASE").touch()
    environment = os.environ | {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13"}
    program = Path(__file__).with_name("sessions.py")
    command = [sys.executable, program, master, wasm, odd_wasm]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=600)
