"""The functions in testdata/pyspark_udfs, in PySpark's own worker and in the sandbox.

The worker's zone is New York's and the session's is Kolkata's, so that taking one for the other shows.
"""

import importlib
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from pyspark import cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql import functions as f

import wasmudf

PROJECT = Path(__file__).parent / "testdata" / "pyspark_udfs"

COLUMNS = {
    "text": [
        "'Ada  Lovelace'",
        r"""' Crème brûlée, "STRAßE, 1" İ 😀\n'""",
        "'to a.b+c@Mail.example.org, to x@y.io'",
        "''",
        r"'$-1,234.50\u0000'",
    ],
    "url": ["'https://Example.org:8443/a?q=1&q=%C3%A9&e='", "'http://10.0.0.1/'", "'http://[2001:4860::1]'", "''", "'a b'"],
    "doc": [
        """'{"id": 9007199254740993, "tags": ["a", null], "user": {"name": "é", "geo": {"lat": 1e-7}}}'""",
        """'{"tags": [], "user": null}'""",
        "'[1]'",
        "'{'",
        """'{"user": "bo"}'""",
    ],
    "spelt": ["'2024-02-29'", "'31/12/1969'", "'Mar 10, 2024'", "'2024-07-01T12:00:00.5+05:45'", "'2023-02-29'"],
    "data": ["x'00ff10'", "x''", "x'c3'", "cast('text' as binary)", "x'5a'"],
    "n": ["79927398713", "0", "7", "-9223372036854775808", "9223372036854775807"],
    "x": ["1.5d", "-0.0d", "double('nan')", "double('-inf')", "1e-300d"],
    "amount": [f"cast({amount} as decimal(12,4))" for amount in ("19.995", "0", "-0.0001", "99999999.9999", "2.5")],
    "day": [f"date'{day}'" for day in ("2000-02-29", "1969-12-31", "2021-01-03", "1583-01-01", "9999-12-31")],
    # One is in the first of the two hours that New York repeats.
    "at": [
        f"timestamp'{at}Z'"
        for at in ("2024-03-10 07:00:00", "2024-11-03 05:30:00.000001", "1969-12-31 23:59:59.5", "1950-06-01 02:00:00", "2100-07-01 00:00:00")
    ],
    "clock": [
        f"timestamp_ntz'{at}'"
        for at in ("2024-03-09 02:30:00", "2024-11-03 01:30:00", "1970-01-01 00:00:00", "1900-02-28 23:59:59.999999", "2024-02-28 12:00:00")
    ],
    "span": [f"interval '{span}' day to second" for span in ("1 02:03:04.5", "0 0:0:0", "-0 0:0:0.000001", "36500 0:0:0", "-1 12:0:0")],
    "values": ["array(3d, 4d)", "array()", "array(1d, null, -2.5d)", "array(0d)", "array(null)"],
    "counts": ["map('a', 1)", "map()", "map('', null)", "map('é', -2147483648)", "map('b', 0)"],
    "purchase": [
        f"named_struct('customer', {customer}, 'placed', timestamp'2024-06-01 03:00:00Z', 'items', {items})"
        for item in ["named_struct('sku', 'a', 'price', 19.99, 'quantity', 3)"]
        for customer, items in [
            ("'Zoë'", f"array({item}, {item})"),
            ("null", f"array(null, {item})"),
            ("''", "array()"),
            ("'bo'", "null"),
            ("'cy'", "array(null)"),
        ]
    ],
}  # fmt: skip

# Each is an expression in which a column's name stands for the column.
SCALARS = """
slug(text); initials(text); casefolded(text); word_count(text); length(text); backwards(text); is_missing(x)
is_missing(lit(None)); email_domains(text); mask_emails(text); similarity(text, url); shorten(text)
shorten(text, lit(4)); shorten(text, ending=lit("..")); joined(text, n, x, amount, day); joined()
labelled(text, n, x, amount, day, at, span, values, counts, purchase); labelled(n, data, sep=lit("/")); padded(spelt)
number_name(n); stable_id(url); version(); csv_cells(text); url_parts(url); is_private(url); sha256(text)
to_base64(data); checksum(data); scrambled(data); json_field(doc, lit("user")); flatten_json(doc); parse_event(doc)
row_to_json(purchase); parse_date(spelt); parse_any_time(spelt); age(day); month_end(day); iso_week(day)
local_text(at); local_text(clock); local_hour(at); start_of_day(at); epoch_seconds(at); from_epoch(n); in_tokyo(at)
clock_as_utc(clock); a_day_later(clock); since(at, clock); minutes(span); with_tax(amount); parse_amount(text)
third(amount); money(amount); ratio(x, n); bucket(x); luhn(n); unit_vector(values); median(values); top_words(text)
inverted(counts); pairs(values); described(data, amount, at, clock, span, counts, purchase); order_total(purchase)
extent(values); split_name(text); length(slug(text))
"""
TABLES = [
    "Words(text)",
    "Grams(spelt)",
    "Grams(spelt, n => 9)",
    "days_before(day, 2)",
    "JsonEntries(doc)",
    "OrderLines(purchase)",
    "Unpivot(n, day, amount)",
]
CLICKS = [
    [("ada", 0, "home", 5), ("ada", 20, "cart", None), ("bo", 10, None, -7), (None, 15, "home", 1), ("ada", 30, "home", 1)],
    [("ada", 45, "logout", 2), ("cy", 200, "home", 3)],
    [("bo", 400, "cart", 4), ("bo", 401, "cart", 4)],
]  # fmt: skip


@pytest.fixture(scope="module")
def real(spark):
    """A udf takes its default for useArrow from the session, and the worker's environment when it is first called."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(spark.sparkContext.environment, "TZ", "America/New_York")
        patch.syspath_prepend(PROJECT)
        modules = [importlib.import_module(name) for name in ("scalars", "tables", "processors")]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        yield SimpleNamespace(**{name: value for module in modules for name, value in vars(module).items()})


@pytest.fixture(scope="module")
def m(spark, interpreter):
    return wasmudf.spark.load(spark, PROJECT)


@pytest.fixture(scope="module")
def df(spark):
    """The last row is all nulls."""
    arrays = [f"try_element_at(array({', '.join(values)}), id) `{name}`" for name, values in COLUMNS.items()]
    return spark.range(1, 7, numPartitions=1).selectExpr("int(id) id").selectExpr("id", *arrays).localCheckpoint()


def as_text(frames):
    """Joins the results of several calls, so that one query gives them all."""
    first, *rest = (
        frame.select(
            f.lit(f"{name}: {frame.schema.simpleString()}").alias("call"), f.to_json(f.struct("*")).alias("row")
        )
        for name, frame in frames.items()
    )
    for frame in rest:
        first = first.union(frame)
    return first


def by_call(texts: DataFrame):
    """The order of rows, and of a map's entries, does not count."""
    rows = {}
    for call, row in texts.collect():
        rows.setdefault(call, []).append(json.dumps(json.loads(row, parse_float=str), sort_keys=True))
    return {call: sorted(some) for call, some in rows.items()}


def scalar_answers(df, functions):
    names = {**functions, **{name: f.col(name) for name in COLUMNS}, "lit": f.lit}
    calls = [call.strip() for call in SCALARS.strip().replace("\n", ";").split(";")]
    result = df.select([eval(call, names).alias(f"c{i}") for i, call in enumerate(calls)])
    columns = zip(*result.collect(), strict=True)
    return {
        call: (field.dataType.simpleString(), ["NaN" if value != value else value for value in values])  # noqa: PLR0124
        for call, field, values in zip(calls, result.schema, columns, strict=True)
    }


def real_table_answers(spark, df, real):
    for name in {call.partition("(")[0] for call in TABLES} | {"RunningTotal"}:
        spark.udtf.register(name, getattr(real, name))
    frames = {call: spark.sql(f"select id, t.* from {{df}}, lateral {call} t", df=df) for call in TABLES}
    frames["total"] = spark.sql("select * from RunningTotal(table(select id, amount from {df}))", df=df)
    return by_call(as_text(frames))


def processor_answers(spark, folder, transform):
    """`transform` applies a processor, which is named as in udfs.py."""
    for batch, clicks in enumerate(CLICKS):
        lines = [
            dict(zip(("user", "ts", "page", "cents"), (u, 1_700_000_000 + s, p, c), strict=True))
            for u, s, p, c in clicks
        ]
        file = folder / "in" / f"{batch}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(map(json.dumps, lines)))
        os.utime(file, (batch + 1, batch + 1))  # which is the order of the micro-batches
    schema = "user string, ts timestamp, page string, cents long"
    stream = spark.readStream.schema(schema).option("maxFilesPerTrigger", 1).json(str(folder / "in"))
    opening = spark.sql("select * from values ('ada', 100L), ('dee', 9L) t(user, opening)")
    frames = {name: transform(name, stream, None) for name in ("visits", "sessions", "page_counts")}
    frames["balance"] = transform("balance", stream, opening)
    writer = as_text(frames).writeStream.option("checkpointLocation", str(folder / "checkpoint"))
    writer.trigger(availableNow=True).format("parquet").start(str(folder / "out")).awaitTermination()
    # A time to live needs processing time, with which a stream never ends.
    lasting = transform("first_seen", spark.read.schema(schema).json(str(folder / "in")), None)
    return by_call(spark.read.parquet(str(folder / "out")).union(as_text({"first_seen": lasting})))


def real_transform(real):
    def transform(name, rows, initial):
        processor = getattr(real, name.title().replace("_", ""))()
        rows, mode = (
            (rows.withWatermark("ts", "10 seconds"), "EventTime") if rows.isStreaming else (rows, "ProcessingTime")
        )
        initial = initial and initial.groupBy("user")
        return rows.groupBy("user").transformWithState(processor, processor.OUTPUT, "append", mode, initial)

    return transform


def test_scalars(df, real, m):
    assert scalar_answers(df, {name: m[name] for name in m.functions}) == scalar_answers(df, vars(real))


def test_table_functions(spark, df, real, m):
    frames = {call: m.apply(df, call, keep="id") for call in TABLES}
    frames["total"] = m.apply(df.select("id", "amount"), "RunningTotal()")
    want = real_table_answers(spark, df, real)
    assert len(want) == len(frames)
    assert by_call(as_text(frames)) == want


def test_processors(spark, real, m, tmp_path):
    def transform(name, rows, initial):
        time = {"event_time": "ts", "watermark_delay": "10s"} if rows.isStreaming else {"processing_time": "now"}
        return m.apply(rows, f"{name}()", group_by="user", initial_state=initial, **time)

    want = processor_answers(spark, tmp_path / "real", real_transform(real))
    assert len(want) == 5
    assert processor_answers(spark, tmp_path / "ours", transform) == want
