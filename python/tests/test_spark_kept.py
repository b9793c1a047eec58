"""A column that apply carries comes back with its values, type and meaning."""

import pytest
from pyspark.errors import PySparkException
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as f
from sessions import setting

import wasmudf

COLUMNS = {
    "collated": "'Ada' collate utf8_lcase",
    "days": "interval '3' day",
    "minutes": "interval '1:30' hour to minute",
    "years": "interval '2' year",
    "months": "interval '-1-2' year to month",
    "clock": "cast('12:30:00.25' as time(3))",
    "local": "timestamp_ntz'0001-01-01 00:00:00'",
    "nothing": "null",
    "nested": "array(named_struct('a.b', 'x' collate unicode_ci, 'y', interval '5' month, 't', timestamp'2024-03-01'), null)",
    "mapped": "map('k', array(interval '1' hour))",
}
UNORDERED = {"json": """parse_json('{"a": [1, "b"]}')""", "jsons": "array(parse_json('1'))"}
NOT_UTF8 = {"bad": "cast(x'61ff' as string)", "bads": "array(cast(x'ff' as string))", "marked": "'\ufffd61'"}


@pytest.fixture(scope="module")
def m(spark, conformance_wasm):
    return wasmudf.spark.load(spark, conformance_wasm)


def frame(spark, columns):
    vector = spark.createDataFrame([(12, Vectors.dense(1.0, 2.0))], ["n", "vector"]).coalesce(1)
    df = vector.selectExpr("*", *(f"{value} as {name}" for name, value in columns.items()))
    return df.withMetadata("collated", {"comment": "a name", "rank": 1})


def assert_kept(got, df, names):
    def described(rows):
        texts = rows.select([f.hex(f.col(name).cast("string")) for name in names]).collect()
        return [(rows.schema[name].dataType, rows.schema[name].metadata) for name in names], texts

    assert described(got) == described(df)


def test_a_scalar_keeps_every_type(spark, m):
    df = frame(spark, COLUMNS | UNORDERED | NOT_UTF8)
    got = m.apply(df, "gcd(n, 8)")
    assert_kept(got, df, df.columns)
    assert got.filter("collated = 'ADA'").count() == 1


def test_identity_keeps_every_type(spark, m):
    df = frame(spark, COLUMNS | UNORDERED)
    assert_kept(m.apply(df, "identity()"), df, df.columns)
    with pytest.raises(PySparkException, match='column "bad".*not valid UTF-8'):
        m.apply(spark.sql(f"select {NOT_UTF8['bad']} bad"), "identity()").collect()


@pytest.mark.parametrize("call", ["total(n)", "checked_sum(n)"])
def test_an_aggregate_keeps_its_keys(spark, m, call):
    df = frame(spark, COLUMNS | NOT_UTF8)
    keys = [name for name in df.columns if name not in ("n", "mapped")]
    assert_kept(m.apply(df, call, group_by=keys), df, keys)


def test_keys_that_are_not_utf8_mix_with_others(spark, m):
    df = spark.range(20).selectExpr("if(id % 2 = 0, string(unhex(hex(128 + id))), concat('é', id)) k", "id")
    assert sorted(row.total for row in m.apply(df, "total(id)", group_by="k").select("total").collect()) == [*range(20)]


@pytest.mark.parametrize("as_types", ["false", "true"])
def test_lengths_of_text_are_kept(spark, m, as_types):
    with setting(spark, "spark.sql.preserveCharVarcharTypeInfo", as_types):
        spark.sql("create table sized (n int, c char(3) comment 'a code', v varchar(5)) using parquet")
        try:
            spark.sql("insert into sized values (1, 'a', 'b')")
            df = spark.table("sized")
            got = m.apply(df, "gcd(n, 8)")
            assert got.schema[:3] == df.schema
            assert got.collect() == [(1, "a  ", "b", 1)]
        finally:
            spark.sql("drop table sized")


def test_an_unused_column_cannot_fail_a_run(spark, m):
    df = spark.sql("select make_interval(1) i, raise_error('read') e, cast(x'ff' as string) s, 1 id, 2.0d v")
    assert m.apply(df, "gcd(12, 8)", keep=[]).collect() == [(4,)]
    assert m.apply(df, "reconcile()", group_by="id", right=df).collect() == [(1, 1, 1, 0.0)]
