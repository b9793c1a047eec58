"""Spark sessions on loopback. A process can have only one kind, so the others run this as a program."""

import contextlib
import random
import shutil
import sys
from pathlib import Path
from unittest import mock

from pyspark import cloudpickle
from pyspark.cloudpickle import CloudPickler
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

import wasmudf

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Jobs are tiny, so compiling them well takes longer than running them.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.session.timeZone": "Asia/Kolkata",
    "spark.sql.streaming.stateStore.providerClass": "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider",
}


def start(master, folder):
    builder = SparkSession.builder.config(map={**SETTINGS, "spark.sql.warehouse.dir": str(folder / "warehouse")})
    return (builder.remote("local[2]") if master == "connect" else builder.master(master)).getOrCreate()


@contextlib.contextmanager
def setting(spark, name, value):
    before = spark.conf.get(name)
    spark.conf.set(name, value)
    try:
        yield
    finally:
        spark.conf.set(name, before)


def one_batch(df, checkpoint, output):
    """Starts a query from its checkpoint, and stops it after one micro-batch."""
    writer = df.writeStream.option("checkpointLocation", str(checkpoint)).trigger(once=True)
    writer.format("parquet").start(str(output)).awaitTermination()


def jobs_with_side_files(spark, odd_wasm, folder):
    data = folder / "side"
    data.mkdir()
    (data / "large").write_bytes(random.Random(1).randbytes(30 << 20))
    (data / "word").write_text("one")
    one = wasmudf.spark.load(spark, odd_wasm, files={".": data})
    (data / "word").write_text("two")
    two = wasmudf.spark.load(spark, odd_wasm, files={".": data})
    shutil.rmtree(data)

    with mock.patch.object(CloudPickler, "dump", autospec=True, side_effect=CloudPickler.dump) as dump:
        spark.range(2, numPartitions=2).selectExpr("'word' name").write.parquet(str(folder / "names"))
        df = spark.read.parquet(str(folder / "names"))
        assert df.select(one.read("name"), two.read("name")).collect() == [("one", "two")] * 2
        assert two.apply(df, "read_group()", group_by="name").collect() == [("two",)]
        one.register("read", "read_group", prefix="one_")
        query = "select text, one_read('word') from one_read_group(table({df}) partition by name)"
        assert spark.sql(query, df=df.selectExpr("name", "name collate unicode_ci no_key")).collect() == [
            ("one", "one")
        ]
        stream = spark.readStream.schema(df.schema).parquet(str(folder / "names"))
        one_batch(two.apply(stream, "read_stream()", group_by="name"), folder / "progress", folder / "texts")
        assert spark.read.parquet(str(folder / "texts")).collect() == [("two",)]
    sizes = [len(cloudpickle.dumps(call.args[1])) for call in dump.call_args_list]
    assert len(sizes) >= 6
    assert max(sizes) < 100_000


def job_of_each_kind(master, wasm, odd_wasm, folder):
    spark = start(master, folder)
    assert ("connect" in type(spark).__module__) == (master == "connect")
    m = wasmudf.spark.load(spark, wasm)
    wasm.unlink()  # so executors can only have it from the job
    df = spark.range(0, 100, numPartitions=4).select((f.col("id") % 2).alias("id"), f.col("id").alias("v"))

    assert df.select(f.sum(m.gcd("v", 4))).first()[0] == 200
    assert sorted(df.groupBy("id").agg(m.total("v")).collect()) == [(0, 2450), (1, 2500)]
    assert sorted(m.apply(df, "checked_sum(v)", group_by="id").collect()) == [(0, 2450), (1, 2500)]
    assert m.apply(df, "center()", group_by="id").agg(f.min("v"), f.max("v")).first() == (-49, 49)
    m.register(prefix="w_")
    assert spark.sql("select w_gcd(12, 18), word from w_split_words('a')").collect() == [(6, "a")]
    assert spark.sql("select max(v) from w_center(table({df}) partition by id)", df=df).collect() == [(49,)]

    odd = spark.sql("""
        select 'Ada' collate utf8_lcase `a.b`, interval '2' year y, timestamp'2024-03-01 00:00:00' t
    """).withMetadata("y", {"comment": "age"})
    with setting(spark, "spark.sql.session.timeZone", "PST"):
        kept = m.apply(odd, "greet(t)")
        assert [(p.dataType, p.metadata) for p in kept.schema[:3]] == [(p.dataType, p.metadata) for p in odd.schema]
        same = kept.filter("`a.b` = 'ADA'").select(m.greet("t") == f.col("greet"), m.greet("a.b"))
        assert same.collect() == [(True, "hello, Ada")]
    totals = spark.range(1, 6, numPartitions=1).select("id", m.running_total("id"))
    assert totals.filter("id > 3").collect() == [(4, 10), (5, 15)]

    for _ in range(2):
        spark.sql("select 'ada' user, now() ts").write.mode("append").parquet(str(folder / "in"))
        clicks = spark.readStream.schema("user string, ts timestamp").parquet(str(folder / "in"))
        counts = m.apply(clicks, "running_count()", group_by="user", event_time="ts", watermark_delay="1h")
        one_batch(counts, folder / "checkpoint", folder / "out")
    assert sorted(spark.read.parquet(str(folder / "out")).collect()) == [("ada", 1), ("ada", 2)]

    jobs_with_side_files(spark, odd_wasm, folder)
    if master.startswith("local-cluster"):
        assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver
    spark.stop()


if __name__ == "__main__":
    job_of_each_kind(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path.cwd())
