"""Whole jobs from an unsorted file to Parquet, beside DuckDB's built-in functions."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

import build
from cases import Case, Entry, Suite
from expected import check
from results import DUCKDB, Sample
from sides import Host

ROWS, CSV_ROWS = 10_000_000, 3_000_000
GUESTS = ("rust-wasmtime", "go-wasmtime")


@cache
def table() -> pa.Table:
    rng = np.random.default_rng(42)

    def texts(count: int, form: str) -> pa.Array:
        return pa.array([form % i for i in range(count)]).take(rng.integers(count, size=ROWS))

    return pa.table(
        {
            "region": texts(60, "region%02d"),
            "product": texts(100, "product%03d"),
            "customer": texts(80_000, "id%010d"),
            "store": rng.integers(100, size=ROWS),
            "account": rng.integers(150_000, size=ROWS),
            "quantity": rng.integers(1, 1_000, size=ROWS),
            "code": rng.integers(1, 2**31, size=ROWS),
            "price": rng.random(ROWS).round(6) * 100,
        }
    )


def sums(key: str, data: pa.Table) -> pa.Table:
    return data.group_by(key).aggregate([("quantity", "sum")]).rename_columns([key, "result"]).sort_by(key)


def weighted_means(data: pa.Table) -> pa.Table:
    weighted = data.append_column("weighted", pc.multiply(data["price"], data["quantity"]))
    totals = weighted.group_by("customer").aggregate([("weighted", "sum"), ("quantity", "sum")]).sort_by("customer")
    return pa.table(
        {"customer": totals["customer"], "result": pc.divide(totals["weighted_sum"], totals["quantity_sum"])}
    )


def medians(data: pa.Table) -> pa.Table:
    keys = ["product", "store"]
    lists = data.group_by(keys).aggregate([("price", "list")]).sort_by([(key, "ascending") for key in keys])
    return lists.select(keys).append_column("result", [[np.median(prices.values) for prices in lists["price_list"]]])


def doubles(data: pa.Table) -> pa.Table:
    return pa.table({"result": pc.multiply(data["quantity"], 2)})


def gcds(data: pa.Table) -> pa.Table:
    return data.append_column("result", [np.gcd(data["code"], data["account"])])


class Job(NamedTuple):
    call: str
    sql: str
    keys: list[str]
    want: Callable[[pa.Table], pa.Table]
    flags: tuple[str, ...] = ()
    csv: bool = False
    # The function is the mergeable form of the call's, and takes turns with that too.
    merged: bool = False


SUM = "sum(quantity)::bigint"
JOBS = {
    "sum_by_60_texts": Job("total(quantity)", SUM, ["region"], partial(sums, "region")),
    "weighted_mean_by_80000_texts": Job(
        "weighted_mean(price, quantity)", "weighted_avg(price, quantity)", ["customer"], weighted_means
    ),
    "sum_by_150000_integers": Job("total(quantity)", SUM, ["account"], partial(sums, "account")),
    "median_by_10000_pairs": Job("median(price)", "median(price)", ["product", "store"], medians),
    "one_column": Job("twice(quantity)", "quantity * 2", [], doubles, ("--keep=",)),
    "gcd_keeping_all": Job("gcd64(code, account)", "*, gcd(code, account)", [], gcds),
    "csv_sum_by_60_texts": Job("total(quantity)", SUM, ["region"], partial(sums, "region"), csv=True),
}


def input_file(host: Host, job: Job) -> tuple[Path, pa.Table]:
    """PyArrow writes it, with its defaults."""
    path, data = (
        (host.scratch / "sales.csv", table()[:CSV_ROWS]) if job.csv else (host.scratch / "sales.parquet", table())
    )
    if not path.exists():
        (pyarrow.csv.write_csv if job.csv else pq.write_table)(data, path)
    return path, data


def peak_megabytes(command: list[str], environment: dict[str, str]) -> float:
    """It is polled, as the kernel's own account of a child starts at its parent's size."""
    peak = 0
    with subprocess.Popen(command, env=environment) as process:
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(found[1])
            time.sleep(0.001)
    return peak * 1024 / 1e6


def make_case(job: Job, host: Host) -> Case:
    path, data = input_file(host, job)
    want, output, keys = job.want(data), host.scratch / "output.parquet", ", ".join(job.keys)
    compiled = host.scratch / "cache"

    def check_output(ordered: bool) -> None:
        got = pq.read_table(output)
        check(got if ordered else got.sort_by([(key, "ascending") for key in job.keys]), want)
        output.unlink()

    def arguments(guest: str, variant: str) -> list[str]:
        language, engine = guest.split("-")
        grouping = ["--group-by", ",".join(job.keys)] if job.keys else []
        call = f"{'merged_' if job.merged and not variant else ''}{job.call} as result"
        return [
            str(build.guest(language)),
            str(path),
            "-f",
            call,
            *grouping,
            *job.flags,
            "--engine",
            engine,
            "-o",
            str(output),
        ]

    @cache
    def peak(guest: str, variant: str) -> float:
        host.time_process(arguments(guest, variant), compiled)  # which may compile the guest
        command = [str(build.wasmudf()), "run", *arguments(guest, variant)]
        return peak_megabytes(command, {**os.environ, "WASMUDF_CACHE": str(compiled)})

    def ours(guest: str, variant: str) -> Sample:
        megabytes = peak(guest, variant)
        output.unlink(missing_ok=True)
        sample = host.time_process(arguments(guest, variant), compiled)
        check_output(ordered=True)
        return {**sample, "peak_megabytes": megabytes}

    def duck() -> Sample:
        import duckdb  # here, so that a run without this peer does not need it

        query = (
            f"select {keys}, {job.sql} as result from file group by all"
            if keys
            else f"select {job.sql} as result from file"
        )
        reader = "read_csv" if job.csv else "read_parquet"
        with duckdb.connect() as connection:
            cpu, start = time.process_time(), time.perf_counter()
            connection.execute(
                f"copy (with file as (from {reader}($1)) {query}) to $2 (format parquet)", [str(path), str(output)]
            )
            sample: Sample = {"wall_seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu}
        check_output(ordered=not keys)
        return sample

    variants = ("", "regrouped") if job.merged else ("",)
    entries = [Entry(guest, partial(ours, guest, variant), variant) for guest in GUESTS for variant in variants]
    return Case(data.num_rows, [Entry(DUCKDB, duck), *entries])


def datasets() -> Suite:
    for name, job in JOBS.items():
        yield name, partial(make_case, job)


def mergeable() -> Suite:
    for name, job in list(JOBS.items())[:3]:
        yield name, partial(make_case, job._replace(merged=True))
