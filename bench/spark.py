"""Times whole Spark jobs with wasmudf and with PySpark's own UDFs. Needs the wasmudf package and Java."""

import argparse
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import wasmudf
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.pandas.functions import arrow_udf

ROWS, GROUPS = 2_000_000, 200_000
MERGE_ROWS, MERGE_GROUPS = 10_000_000, 1_000
GUEST = Path(__file__).resolve().parents[1] / "guests/conformance/go"


def weighted_mean(v: pa.Array, w: pa.Array) -> float:
    return float(np.dot(v.to_numpy(), w.to_numpy()) / pc.sum(w).as_py())


def euclid(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


def compare(jobs: dict[str, Callable[[], DataFrame]], want: tuple[int, float], repeats: int) -> None:
    """Each job ends in a count and a sum of its column r. The first is the one to compare with."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            ((count, total),) = job().agg(f.count("r"), f.sum("r")).collect()
            best[name] = min(best[name], time.perf_counter() - start)
            if count != want[0] or not math.isclose(total, want[1], rel_tol=1e-9):
                sys.exit(f"{name} gave {count} rows that sum to {total}, want {want}")
    for name, seconds in best.items():
        print(f"| {name} | {seconds:.2f} s | {next(iter(best.values())) / seconds:.1f}× |", flush=True)


def by_row(spark: SparkSession, m: "wasmudf.spark.SparkModule", bits: int, repeats: int) -> None:
    def integer(seed: int) -> Column:
        return f.shiftrightunsigned(f.xxhash64("id", f.lit(seed)), 64 - bits)

    df = spark.range(ROWS, numPartitions=2).select(integer(1).alias("a"), integer(2).alias("b")).cache()
    a, b = (column.to_numpy() for column in df.toArrow().columns)
    built_in = f.udf(lambda a, b: math.gcd(a, b), "long")
    jobs: dict[str, Callable[[], DataFrame]] = {
        f"{bits} bits, `udf` with Euclid's loop": lambda: df.select(f.udf(euclid, "long")("a", "b").alias("r")),
        f"{bits} bits, `udf` with `math.gcd`": lambda: df.select(built_in("a", "b").alias("r")),
        f"{bits} bits, `m.gcd`": lambda: df.select(m.gcd("a", "b").alias("r")),
    }
    compare(jobs, (ROWS, np.gcd(a, b).sum()), repeats)


def by_group(spark: SparkSession, m: "wasmudf.spark.SparkModule", repeats: int) -> None:
    columns = {"key": f.col("id") % GROUPS, "v": f.rand(1), "w": f.rand(2)}
    df = spark.range(ROWS, numPartitions=2).withColumns(columns).cache()
    key, v, w = (column.to_numpy() for column in df.select(*columns).toArrow().columns)

    mean = arrow_udf(weighted_mean, "double")  # type: ignore[call-overload, unused-ignore]
    grouped: dict[str, Callable[[], DataFrame]] = {
        "`groupBy().agg(arrow_udf)`": lambda: df.groupBy("key").agg(mean("v", "w").alias("r")),
        "`m.apply`": lambda: m.apply(df, "weighted_mean(v, w) as r", group_by="key"),
    }
    compare(grouped, (GROUPS, (np.bincount(key, v * w) / np.bincount(key, w)).sum()), repeats)


def by_merging(spark: SparkSession, m: "wasmudf.spark.SparkModule", rows: int, repeats: int) -> None:
    columns = {"key": f.pmod(f.xxhash64("id"), f.lit(MERGE_GROUPS)), "n": f.col("id")}
    df = spark.range(rows, numPartitions=2).withColumns(columns).select(*columns).cache()
    jobs: dict[str, Callable[[], DataFrame]] = {
        "`m.apply`, iterator aggregate": lambda: m.apply(df, "total(n) as r", group_by="key"),
        "`m.apply`, mergeable aggregate": lambda: m.apply(df, "checked_sum(n) as r", group_by="key"),
    }
    compare(jobs, (df.select("key").distinct().count(), rows * (rows - 1) // 2), repeats)
    df.unpersist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parts = ["groups", "merge", "rows"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--merge-rows", type=int, default=MERGE_ROWS)
    options = parser.parse_args()
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    spark = SparkSession.builder.master("local[2]").config(map=dict(settings)).getOrCreate()
    m = wasmudf.spark.load(spark, GUEST)

    if "groups" in options.only:
        by_group(spark, m, options.repeats)
    if "merge" in options.only:
        by_merging(spark, m, options.merge_rows, options.repeats)
    if "rows" in options.only:
        for bits in (63, 30):
            by_row(spark, m, bits, options.repeats)


if __name__ == "__main__":
    main()
