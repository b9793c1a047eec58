"""What a guest is told when it is bound on Spark: which arguments were passed, and the zones."""

import base64
import datetime
import io
import time
import zoneinfo

import pytest
from conftest import build
from pyspark.errors import PySparkException
from pyspark.sql import functions as f
from sessions import setting

import wasmudf
from wasmudf.spark._local_zone import local_zone


@pytest.fixture(scope="module")
def m(spark, tmp_path_factory):
    return wasmudf.spark.load(spark, build("handlers/testdata/request", tmp_path_factory))


@pytest.fixture
def df(spark, monkeypatch):
    monkeypatch.setitem(spark.sparkContext.environment, "TZ", "America/New_York")
    return spark.sql("select 1L x, 'a' s")


def passed(row):
    return [text.partition(" session=")[0] for text in row]


def test_optional_and_repeated_arguments(spark, m, df):
    assert (m.functions["many"].optional, m.functions["many"].repeated) == (("sep",), "cols")
    columns = [m.nothing(), m.defaults("x", c=1), m.defaults(1, None), m.many("x", "s", sep="x", n=3), m.many(n=4)]
    want = ["()", "(a:l c:g)", "(a:i b:n)", "(cols:u cols:u sep:l) n=3", "() n=4"]
    assert passed(df.select(*columns, m.streamed("x", "s")).first()) == [*want, "(cols:l cols:u)"]

    calls = ["defaults(c => x, a => s)", "many(x, defaults(x), n => 3)", "streamed()"]
    assert passed(m.apply(df, *calls, keep=[]).first()) == ["(s:u c:g)", "(cols:u cols:u) n=3", "()"]

    m.register("anything", "defaults", "many", "streamed", "rows", prefix="r_")
    query = """select r_defaults(x, c => x), r_many(s, s, n => 3), r_streamed(x), a.text, b.text
        from {df}, lateral r_rows(s, c => x) a, lateral inline(r_rows(x, s)) b"""
    want = ["(a:l c:g)", "(cols:u cols:u) n=3", "(cols:l)", "(a:u c:g)", "(a:l b:u)"]
    assert passed(spark.sql(query, df=df).first()) == want
    with pytest.raises(PySparkException, match="in SQL, anything needs an argument"):
        spark.sql("select r_anything()").collect()
    for args, keywords in [((), {"b": "x"}), (("x",) * 4, {}), (("x", "x"), {"b": "x"})]:
        with pytest.raises(wasmudf.UsageError, match="do not fit"):
            m.defaults(*args, **keywords)
    with pytest.raises(wasmudf.UsageError, match="do not fit"):
        m.many(cols="s", n=1)


def test_the_zones_are_those_of_the_task(spark, m, df):
    local, column = " local=EST5EDT,M3.2.0,M11.1.0", m.nothing()
    assert df.select(column).first() == ("() session=Asia/Kolkata" + local,)
    with setting(spark, "spark.sql.session.timeZone", "GMT-3"):
        got = m.apply(df.withColumn("column", column), "nothing()", keep="column")
        hour = f.udf(lambda at: at.hour, "int", useArrow=False)(f.expr("timestamp'2024-01-01 12:00:00Z'"))
        assert got.select("*", hour).first() == (*["() session=-03:00" + local] * 2, 7)


@pytest.mark.parametrize(
    "tz", ["", "UTC", "no/such", "Europe/Paris", ":Asia/Kolkata", "UTC+3", "AAA-1BBB,M3.5.0,M10.5.0/3", "AAA5BBB"]
)
def test_the_local_zone_is_the_c_library_s(tz):
    moments = [1_704_067_200, 1_719_792_000]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", tz)
        time.tzset()
        rules, want = base64.b64decode(local_zone()), [time.localtime(at).tm_gmtoff for at in moments]
    time.tzset()
    assert bool(rules) == any(want)
    zone = zoneinfo.ZoneInfo.from_file(io.BytesIO(rules)) if rules else datetime.timezone.utc
    assert [datetime.datetime.fromtimestamp(at, zone).utcoffset().total_seconds() for at in moments] == want
