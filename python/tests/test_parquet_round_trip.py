"""Each tool writes every type that it has to Parquet, and reads what a scalar call has carried as it read its own file.

The types share files, which is quick. A test names every column that differs.
"""

import datetime as dt
import json
import subprocess
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_zones
from conftest import REPOSITORY

import wasmudf

FLOATS = [-0.0, 0.0, float("nan"), float("-inf"), 1.5]
TEXTS = ["", "é\0🦆", "longer than twelve bytes"]
BYTES = [b"", b"\xff\0", b"longer than twelve bytes"]
ROWS = 6


def padded(values):
    return [*values, *[None] * (ROWS - len(values))]


def edges(bits, signed):
    return [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] if signed else [0, 2**bits - 1]


@pytest.fixture
def carry(conformance_wasm, tmp_path):
    def carry(source, call="gcd(id, 8)"):
        out = tmp_path / f"carried-{len(list(tmp_path.iterdir()))}.parquet"
        command = [wasmudf._host.PROGRAM, "run", conformance_wasm, source, "-f", call, "-o", out]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return str(out)

    return carry


def assert_same(got, want):
    """Takes the type and values of each column."""
    got = {name: column for name, column in got.items() if name != "gcd"}
    assert list(got) == list(want)
    assert {name: (got[name], want[name]) for name in want if got[name] != want[name]} == {}
    print(len(want) - 1, "columns are equal")


# PyArrow


def arrow_columns():
    big = Decimal(10**38 - 1)
    flat = {
        pa.null(): [],
        pa.bool_(): [True, False],
        **{pa.type_for_alias(f"{u}int{bits}"): edges(bits, not u) for bits in (8, 16, 32, 64) for u in ("", "u")},
        **{t: FLOATS for t in (pa.float16(), pa.float32(), pa.float64())},
        pa.decimal32(9, 2): [Decimal("-9999999.99")],
        pa.decimal64(18, 0): [Decimal(10**18 - 1)],
        pa.decimal128(5, 5): [Decimal("-0.00001")],
        pa.decimal128(38, 0): [big],
        pa.decimal256(10, 1): [Decimal("-0.1")],
        pa.decimal256(76, 0): [Decimal(1 - 10**76)],
        **{t: TEXTS for t in (pa.string(), pa.large_string(), pa.string_view())},
        **{t: BYTES for t in (pa.binary(), pa.large_binary(), pa.binary_view())},
        pa.binary(3): [b"\0\xff\0"],
        **{t: [dt.date.min, dt.date.max] for t in (pa.date32(), pa.date64())},
        **{t: [0, 86399] for t in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))},
        **{
            pa.timestamp(unit, zone): [-1, 253402300799]
            for unit in ("s", "ms", "us", "ns")
            for zone in (None, "UTC", "Europe/Oslo", "+05:30")
        },
        **{pa.duration(unit): edges(64, True) for unit in ("s", "ms", "us", "ns")},
    }
    columns = {str(t): pa.array(padded(values), t) for t, values in flat.items()}
    indices = padded([2, 0, 2])
    for index in (pa.int8(), pa.uint16(), pa.int32(), pa.int64()):
        for values in (pa.array(TEXTS), pa.array(TEXTS, pa.large_string()), pa.array(BYTES), pa.array([3, 1, 2])):
            coded = pa.DictionaryArray.from_arrays(pa.array(indices, index), values, ordered=index == pa.int8())
            columns[str(coded.type)] = coded
    for t, values in {
        pa.uuid(): [uuid.UUID(int=2**127 + 1).bytes],
        pa.json_(): ['{"a": 1}'],
        pa.json_(pa.large_string()): ["[]"],
        pa.bool8(): [0, 7],
        pa.opaque(pa.binary(), "shape", "vendor"): BYTES,
        pa.fixed_shape_tensor(pa.int8(), [1, 2]): [[1, 2]] * ROWS,
    }.items():
        columns[f"{t} of {t.storage_type}"] = pa.ExtensionArray.from_storage(
            t, pa.array(padded(values), t.storage_type)
        )
    nulls = pa.array([False, True] * (ROWS // 2))
    offsets = pa.array([0, 2, 2, 2, 2, ROWS, ROWS], pa.int32())
    for name, a in list(columns.items()):
        columns[f"list of {name}"] = pa.ListArray.from_arrays(offsets, a, mask=nulls)
        if "view" not in name:  # PyArrow cannot write those
            columns[f"struct of {name}"] = pa.StructArray.from_arrays([a], ["a"], mask=nulls)
        columns[f"map of {name}"] = pa.MapArray.from_arrays(offsets, pa.array(range(ROWS)), a, mask=nulls)
    item = pa.field("item", pa.duration("s"), metadata={"unit": "of work"})
    for t in (pa.large_list(item), pa.list_view(item), pa.large_list_view(item)):
        columns[str(t)] = pa.array(padded([[1, None], [], None, [2]]), t)
    columns["fixed list"] = pa.array([[1, None]] * ROWS, pa.list_(item, 2))
    columns["sorted map"] = pa.array(padded([[("a", 1)]]), pa.map_(pa.string(), pa.int8(), keys_sorted=True))
    columns["no categories"] = pa.array(padded([]), pa.dictionary(pa.int8(), pa.string()))
    columns["no items"] = pa.array(padded([[]]), pa.list_(pa.dictionary(pa.int8(), pa.string())))
    return {"id": pa.array(range(ROWS)), **columns}


def read_arrow(path):
    table = pq.ParquetFile(path).read()
    return {
        f.name: (f, f.metadata or {}, c.to_string(window=99, container_window=99))
        for f, c in zip(table.schema, table.columns, strict=True)
    }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"store_schema": False, "store_decimal_as_integer": True, "data_page_version": "2.0"},
        {"use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False},
        {"version": "1.0", "coerce_timestamps": "ms", "allow_truncated_timestamps": True},
    ],
    ids=["default", "no stored schema", "INT96", "version 1"],
)
def test_pyarrow(carry, tmp_path, options):
    columns = arrow_columns()
    if options.get("use_deprecated_int96_timestamps"):  # it reads the year 9999 of its own file as 1816
        columns = {name: a for name, a in columns.items() if "timestamp[s" not in name}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet", **options)
    assert_same(read_arrow(carry(tmp_path / "in.parquet")), read_arrow(tmp_path / "in.parquet"))


# pandas


def pandas_frame():
    times = pd.Series(padded(["1969-12-31 23:59:59", "2262-01-01 00:00:00"]), dtype="datetime64[s]")
    columns = {
        **{
            f"{u}int{bits}": np.array(edges(bits, not u) * 3, f"{u}int{bits}")
            for bits in (8, 16, 32, 64)
            for u in ("", "u")
        },
        **{
            f"{u}Int{bits}": pd.array(padded(edges(bits, not u)), f"{u}Int{bits}")
            for bits in (8, 16, 32, 64)
            for u in ("", "U")
        },
        **{t: pd.Series(padded(FLOATS), dtype=t) for t in ("float16", "float32", "float64", "Float32", "Float64")},
        **{t: pd.Series(padded([True, False]), dtype=t) for t in ("bool", "boolean", "bool[pyarrow]")},
        **{t: pd.Series(padded(TEXTS), dtype=t) for t in ("str", "string", "string[python]", "object", "category")},
        **{f"datetime64[{unit}]": times.dt.as_unit(unit) for unit in ("s", "ms", "us", "ns")},
        **{f"in {zone}": times.dt.tz_localize(zone) for zone in ("UTC", "Asia/Kolkata", "-03:00")},
        **{
            f"timedelta64[{unit}]": pd.to_timedelta(padded([-1, 7]), unit).as_unit(unit)
            for unit in ("s", "ms", "us", "ns")
        },
        "ordered": pd.Categorical(padded(["high", "low"]), ["low", "unused", "high"], ordered=True),
        "many categories": pd.Categorical(padded(["7"]), [str(-i + 7) for i in range(300)]),
        "numbered categories": pd.Categorical(padded([3, 1])),
        "period": pd.PeriodIndex(padded(["2024-03"]), freq="M"),
        "interval": pd.arrays.IntervalArray.from_breaks(range(ROWS + 1), closed="left"),
        "int64[pyarrow]": pd.array(padded([2**53 + 1]), "int64[pyarrow]"),
        "bytes": padded(BYTES),
        "date": padded([dt.date.min, dt.date.max]),
        "time": padded([dt.time.max]),
        "decimal": padded([Decimal("1.10")]),
        "uuid": padded([uuid.UUID(int=1)]),
        "list": padded([[1, None], []]),
        "dict": padded([{"a": dt.timedelta(1), "b": ["x"]}]),
        "none": padded([]),
    }
    return pd.DataFrame({"id": range(ROWS), **columns})


def read_pandas(path):
    frame = pd.read_parquet(path)
    categories = {name: list(c.cat.categories) for name, c in frame.select_dtypes("category").items()}
    return {name: (repr(c.dtype), categories.get(name), repr(c.index), repr(c.tolist())) for name, c in frame.items()}


@pytest.mark.parametrize("index", [None, "str", ["period", "ordered"]], ids=["range", "named", "multiple"])
def test_pandas(carry, tmp_path, index):
    frame = pandas_frame()
    (frame.set_index(index) if index else frame[::-2]).to_parquet(tmp_path / "in.parquet")
    assert_same(read_pandas(carry(tmp_path / "in.parquet")), read_pandas(tmp_path / "in.parquet"))


# Polars


def polars_frame():
    flat = [
        (pl.Null, []),
        (pl.Boolean, [True, False]),
        *[(getattr(pl, f"{u}Int{bits}"), edges(bits, not u)) for bits in (8, 16, 32, 64, 128) for u in ("", "U")],
        *[(t, FLOATS) for t in (pl.Float16, pl.Float32, pl.Float64)],
        *[(pl.Decimal(digits, 2), [Decimal("-1.10")]) for digits in (4, 18, 38)],
        (pl.String, TEXTS),
        (pl.Binary, BYTES),
        (pl.Categorical, TEXTS),
        (pl.Categorical(pl.Categories("small", physical=pl.UInt8)), TEXTS),
        (pl.Enum(["unused", *reversed(TEXTS)]), TEXTS),
        (pl.Date, [dt.date.min, dt.date.max]),
        (pl.Time, [dt.time.min, dt.time.max]),
        *[(pl.Datetime(unit, zone), [-1, 2**40]) for unit in ("ms", "us", "ns") for zone in (None, "Europe/Oslo")],
        *[(pl.Duration(unit), [-1, 2**40]) for unit in ("ms", "us", "ns")],
        (pl.Map(pl.String, pl.Duration("ms")), [{"a": dt.timedelta(1)}, {}]),
    ]
    frame = pl.DataFrame([pl.Series(f"{i} {t}", padded(values), t) for i, (t, values) in enumerate(flat)])
    extension = pl.Series(padded(TEXTS)).ext.to(pl.Extension("vendor.name", pl.String, "details"))
    nested = []
    rows = pl.Series(padded([0, 0]))
    for c in frame:
        if c.dtype == pl.Map:  # Polars cannot write one beneath a null
            nested += [c.to_frame().to_struct(f"struct of {c.name}")]
            continue
        nested += [
            c.implode().gather(rows).alias(f"list of {c.name}"),
            c.implode().list.to_array(ROWS).gather(rows).alias(f"array of {c.name}"),
            c.to_frame().to_struct(f"struct of {c.name}").shift(),
        ]
    return frame.with_columns(nested).with_columns(id=pl.int_range(ROWS), extension=extension)


def read_polars(path):
    return {c.name: (c.dtype, repr(c.to_list())) for c in pl.read_parquet(path)}


@pytest.mark.filterwarnings("ignore:Extension type")
def test_polars(carry, tmp_path):
    polars_frame().write_parquet(tmp_path / "in.parquet", row_group_size=4)
    assert_same(read_polars(carry(tmp_path / "in.parquet")), read_polars(tmp_path / "in.parquet"))


@pytest.mark.parametrize(("kind", "values"), [(pl.Int128, [1, -2, 2**100]), (pl.UInt128, [1, 256, 2**127 + 5])])
def test_polars_wide_integers_have_their_values(conformance_wasm, tmp_path, kind, values):
    """A round trip would not show that the bytes are both read and written in the wrong order."""
    pl.DataFrame({"n": pl.Series(values, dtype=kind)}).write_parquet(tmp_path / "in.parquet")
    command = [wasmudf._host.PROGRAM, "run", conformance_wasm, tmp_path / "in.parquet", "-f", "identity()"]
    assert subprocess.check_output(command, text=True).split() == ["n", *map(str, values)]


# DuckDB


def read_duckdb(path):
    rows = duckdb.sql(f"from '{path}'")
    texts = zip(*rows.select("columns(*)::varchar").fetchall(), strict=True)
    return {name: (str(t), text) for name, t, text in zip(rows.columns, rows.types, texts, strict=True)}


@pytest.mark.parametrize(
    "options", ["", "(parquet_version v2, geoparquet_version 'V2')", "(geoparquet_version 'NONE')"]
)
def test_duckdb(carry, tmp_path, options):
    # It can write neither an empty struct nor a nested variant.
    duckdb.sql(f"""
        copy (
            select row_number() over () as id, *, [columns(*)] as "list of \\0", {{a: columns(*)}} as "struct of \\0",
                map {{1: columns(*)}} as "map of \\0",
                if(bool, {{a: 1.5, b: [date '2024-03-01'], c: uuid}}::variant, int::variant) as variant
            from (
                select * exclude (empty_struct), null as nothing,
                    if(bool, '{{"a": [1]}}', null)::json as json,
                    if(bool, 'POINT (1 2)', null)::geometry('OGC:CRS83') as placed,
                    if(bool, interval '1 month 2 days 3 seconds', null) as parts
                from test_all_types()
            )
        ) to '{tmp_path}/in.parquet' {options}""")
    assert_same(read_duckdb(carry(tmp_path / "in.parquet")), read_duckdb(tmp_path / "in.parquet"))


# Spark

SPARK_TIMES = [
    "0001-01-01 00:00:00",
    "1000-03-01 00:10:00",
    "1582-10-04 23:59:59.999",
    "1582-10-15 02:00:00",
    "1880-06-15 12:00:00",
    "9999-12-31 23:59:59.999999",
]
POINT = "x'0101000000000000000000f03f0000000000000040'"
SPARK_VALUES = {
    "boolean": ["true", "false"],
    **{t: edges(bits, True) for t, bits in {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}.items()},
    **{t: ["-0.0", "0.0", "NaN", "-Infinity"] for t in ("float", "double")},
    **{f"decimal({digits}, 2)": ["-" + "9" * (digits - 2) + ".99"] for digits in (9, 18, 38)},
    **{t: ["", "é🦆"] for t in ("string", "binary", "char(3)", "varchar(3)", "string collate utf8_lcase")},
    **{t: SPARK_TIMES for t in ("date", "timestamp", "timestamp_ntz")},
    **{t: ["00:00:00", "23:59:59.999999"] for t in ("time", "time(3)")},
    "interval year": ["-2"],
    "interval year to month": ["178956970-7"],
    "interval month": ["14"],
    "interval day": ["3"],
    "interval day to second": ["-106751991 04:00:54.775808"],
    "interval hour to minute": ["25:01"],
    "interval second": ["0.000001"],
}


def spark_frame(spark, types):
    def pick(values):
        return f"get(array({', '.join(values)}), int(id))"

    flat = {t: pick(f"cast('{v}' as {t})" for v in SPARK_VALUES[t]) for t in types}
    if types is SPARK_VALUES:
        flat["variant"] = pick(["""parse_json('{"a": 1.5, "b": [null, "x"]}')""", """parse_json('{"a": 2.5}')"""])
        if spark.version >= "4.3":
            flat["void"] = "null"
            flat["geometry"] = pick([f"st_geomfromwkb({POINT}, 3857)"])
            flat["geography"] = pick([f"st_geogfromwkb({POINT})"])
            for t in ("timestamp_ltz(9)", "timestamp_ntz(9)"):
                flat[t] = pick(
                    f"cast('{v}' as {t})" for v in ("1700-01-01 00:00:00.000000001", "2262-01-01 00:00:00.999999999")
                )
    nested = {f"nested {t}": f"if(id = 5, null, array(named_struct('a', map(1, {e})), null))" for t, e in flat.items()}
    return spark.range(ROWS, numPartitions=1).selectExpr(
        "id", *(f"{e} as `{name}`" for name, e in (flat | nested).items())
    )


def read_spark(spark, path):
    frame = spark.read.parquet(str(path))
    fields = json.loads(frame._jdf.schema().json())["fields"]  # PySpark lacks some of Spark's types

    def shown(name):
        if "geo" not in name:
            return f"string(`{name}`)"
        return f"hex(st_asbinary(`{name}`{'[0].a[1]' if 'nested' in name else ''}))"

    texts = zip(
        *frame.selectExpr(*(f"{shown(f['name'])} as c{i}" for i, f in enumerate(fields))).collect(), strict=True
    )
    return {field["name"]: (field, text) for field, text in zip(fields, texts, strict=True)}


OLD_CALENDAR = {"parquet.datetimeRebaseModeInWrite": "LEGACY", "parquet.int96RebaseModeInWrite": "LEGACY"}
CALENDAR_TYPES = ["date", "timestamp", "timestamp_ntz"]


@pytest.mark.parametrize(
    ("types", "settings"),
    [
        (SPARK_VALUES, {}),
        (SPARK_VALUES, {**OLD_CALENDAR, "parquet.writeLegacyFormat": "true", "session.timeZone": "Europe/Stockholm"}),
        (
            CALENDAR_TYPES,
            {**OLD_CALENDAR, "parquet.outputTimestampType": "TIMESTAMP_MICROS", "session.timeZone": "+05:30"},
        ),
        (CALENDAR_TYPES, {**OLD_CALENDAR, "parquet.outputTimestampType": "TIMESTAMP_MILLIS"}),
        (CALENDAR_TYPES, {**OLD_CALENDAR, "session.timeZone": "GMT+8"}),
    ],
    ids=["default", "old forms", "old microseconds", "old milliseconds", "old offset"],
)
def test_spark(spark, carry, tmp_path, spark_settings, types, settings):
    spark_settings(
        {
            "codegen.wholeStage": "false",
            "codegen.factoryMode": "NO_CODEGEN",
            "timestampNanosTypes.enabled": "true",
            "preserveCharVarcharTypeInfo": "true",
            **settings,
        }
    )
    spark_frame(spark, types).write.parquet(str(tmp_path / "in"))
    (source,) = (tmp_path / "in").glob("*.parquet")
    assert_same(read_spark(spark, carry(source)), read_spark(spark, source))


@pytest.fixture
def spark_settings(spark):
    before = {}

    def change(settings):
        for key, value in settings.items():
            before.setdefault(f"spark.sql.{key}", spark.conf.get(f"spark.sql.{key}", None))
            spark.conf.set(f"spark.sql.{key}", value)

    yield change
    for key, value in before.items():
        spark.conf.unset(key) if value is None else spark.conf.set(key, value)


@pytest.mark.parametrize(
    ("value", "settings", "reason"),
    [
        ("cast(x'ff' as string)", {}, "not valid UTF-8"),
        ("timestamp'1800-01-01'", {**OLD_CALENDAR, "session.timeZone": "PST"}, "before 1900 in Spark's old calendar"),
    ],
)
def test_refusals_are_listed(spark, carry, tmp_path, spark_settings, value, settings, reason):
    spark_settings(settings)
    spark.range(1, numPartitions=1).selectExpr("id", f"{value} as odd").write.parquet(str(tmp_path / "in"))
    (source,) = (tmp_path / "in").glob("*.parquet")
    with pytest.raises(RuntimeError, match=f'column "odd".*{reason}'):
        carry(source)
    carry(source, "total(id)")
    page = (REPOSITORY / "docs/other-tools.md").read_text()
    assert reason in page.split("## What Parquet refuses")[1].split("\n#")[0]


def test_identity_keeps_types(carry, tmp_path):
    source = tmp_path / "in.parquet"
    values = (
        "uuid() u, interval 1 month i, '1'::json j, timetz '12:00:00+00' t, 'POINT (1 2)'::geometry g, 1::variant v"
    )
    duckdb.sql(f"copy (select {values}, [j] nested) to '{source}' (geoparquet_version 'NONE')")
    assert_same(read_duckdb(carry(source, "identity()")), read_duckdb(source))


def test_zones_are_sparks():
    assert (REPOSITORY / "internal/format/parquet/spark_zones.txt").read_text() == spark_zones.table()
