"""The benchmarks."""

import shutil
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

import build
import expected
import scenarios
from cases import Case, Entry, Suite
from jobs import datasets, mergeable
from results import ARROW_UDF, GUESTS, NATIVE, NATIVE_PYTHON, PYSPARK, PYTHON_GUESTS, Sample
from scenarios import Scenario, arguments, in_batches
from sides import Host, time_pyspark, time_pyspark_scalar, time_python_loop

BATCH_ROWS = 8_192


def streams(
    host: Host,
    name: str,
    data: pa.Table,
    want: pa.Table,
    variant: str = "",
    guests: tuple[str, ...] = GUESTS,
    **job: Any,
) -> list[Entry]:
    """An entry for each guest and engine, which takes an Arrow stream to an Arrow stream."""
    job["input"] = host.write(name, data)
    warm_up = {**job, "input": host.write(f"{name}-warm-up", data[:2]), "initial": "", "profile": ""}

    def sample(guest: str) -> Sample:
        host.ask(guest, warm_up)
        return host.time_job(guest, job, want)

    return [Entry(guest, partial(sample, guest), variant) for guest in guests]


def row_case(spec: Scenario, udf: str, with_initial: bool, host: Host) -> Case:
    data = scenarios.make_table(spec)
    initial = scenarios.make_initial_state(spec) if with_initial else None
    want = want_of_peer = data
    if udf == "count":
        want_of_peer = expected.counts(data) if initial is None else expected.counts(initial, data)
        want = want_of_peer.sort_by("key")  # a guest gives both of a key's counts together
    call = f"{udf}_{spec.row_type}{'_init' if with_initial else ''}()"
    initial_file = "" if initial is None else host.write("initial", initial)
    peer = Entry(PYSPARK, partial(time_pyspark, udf, data, initial, want_of_peer), slow=True)
    job: dict[str, Any] = {"call": call, "group_by": ["key"], "initial": initial_file}
    ours = streams(host, "input", data, want, guests=GUESTS + PYTHON_GUESTS, **job)
    return Case(data.num_rows, [peer, *ours])


def rows() -> Suite:
    for name, spec in scenarios.ROWS.items():
        for udf in ("count", "identity", "rebuild"):
            yield f"{name}/{udf}", partial(row_case, spec, udf, False)
            yield f"{name}/{udf}_init", partial(row_case, spec, udf, True)


def vector_case(spec: Scenario, udf: str, host: Host) -> Case:
    data = scenarios.make_table(spec)
    a, b = arguments(data, pa.int32() if udf == "add" else pa.float64())
    call, group_by = f"{udf}({a}, {b}) as result", ["key"]
    if udf == "add":
        want = want_of_peer = expected.sums(data, a, b)
        group_by = []
    elif udf == "weighted_mean":
        want = expected.weighted_means(data, a, b)
        want_of_peer = want.select(["result"])  # Spark's JVM adds the keys
    else:
        want = want_of_peer = expected.centred(data, a)
        call = f"{udf}('{a}')"
    peer = Entry(PYSPARK, partial(time_pyspark, udf, data, None, want_of_peer))
    return Case(data.num_rows, [peer, *streams(host, "input", data, want, call=call, group_by=group_by)])


def vector() -> Suite:
    shapes = {"weighted_mean": scenarios.GROUPED, "subtract_mean": scenarios.GROUPED, "add": scenarios.SCALAR}
    for udf, specs in shapes.items():
        for name, spec in specs.items():
            yield f"{name}/{udf}", partial(vector_case, spec, udf)


def scalar_case(name: str, host: Host) -> Case:
    data = scenarios.scalar_arguments(name)
    want = time_python_loop(name, data)[1]
    call = f"{name}({', '.join(data.column_names)}) as result"
    peers = [
        Entry(PYSPARK, partial(time_pyspark_scalar, name, data, want)),
        Entry(NATIVE_PYTHON, lambda: time_python_loop(name, data)[0]),
    ]
    return Case(data.num_rows, [*peers, *streams(host, "input", data, want, guests=PYTHON_GUESTS, call=call)])


def scalars() -> Suite:
    for name in scenarios.SCALAR_ARGUMENTS:
        yield name, partial(scalar_case, name)


def one_batch(host: Host, call: str, data: pa.Table, want: pa.Table, calls: int) -> list[Entry]:
    """Entries for a native loop and for the embedding API. `calls` make one timed turn."""
    job = {"call": call, "input": host.write("input", data), "calls": calls}
    loop = Entry(NATIVE, partial(host.time_job, "go-wasmtime", {**job, "mode": "native"}, want))
    return [loop, *(Entry(guest, partial(host.time_job, guest, {**job, "mode": "eval"}, want)) for guest in GUESTS)]


def call_case(host: Host) -> Case:
    i = np.arange(1_024, dtype=np.int32)
    data = pa.table({"a": i, "b": 2 * i})
    ours = one_batch(host, "gcd32(a, b)", data, expected.gcds(data), calls=500)
    return Case(data.num_rows, [Entry(ARROW_UDF, host.time_arrow_udf), *ours])


def call() -> Suite:
    yield "gcd32", call_case


def random_pairs(rows: int) -> pa.Table:
    a, b = np.random.RandomState(42).randint(2**63 - 1, size=(2, rows), dtype=np.int64)
    return in_batches(pa.table({"a": a, "b": b}), BATCH_ROWS)


def gcd_case(host: Host) -> Case:
    data = random_pairs(BATCH_ROWS)
    return Case(data.num_rows, one_batch(host, "gcd64(a, b)", data, expected.gcds(data), calls=5))


def hash_case(host: Host) -> Case:
    rng = np.random.RandomState(42)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    data = pa.table({"text": ["".join(rng.choice(letters, size)) for size in rng.randint(8, 25, BATCH_ROWS)]})
    return Case(data.num_rows, one_batch(host, "hash(text)", data, expected.hashes(data), calls=50))


def native() -> Suite:
    yield "gcd64", gcd_case
    yield "hash", hash_case


def groups_case(host: Host) -> Case:
    count = 10_000_000
    values = np.random.RandomState(42).randint(1000, size=count, dtype=np.int64)
    entries = []
    for variant, keys in {"one_group": np.zeros(count, np.int64), "groups_of_one": np.arange(count)}.items():
        data = in_batches(pa.table({"key": keys, "v": values}), BATCH_ROWS)
        want = expected.totals(data)
        entries += streams(host, variant, data, want, variant, call="total(v) as result", group_by=["key"])
    return Case(count, entries)


def groups() -> Suite:
    yield "total", groups_case


def workers_case(host: Host) -> Case:
    data = random_pairs(256 * BATCH_ROWS)
    want = expected.gcds(data)
    entries = []
    for variant, count in {"one_worker": 1, "two_workers": 2}.items():
        entries += streams(host, variant, data, want, variant, call="gcd64(a, b) as result", workers=count)
    return Case(data.num_rows, entries)


def workers() -> Suite:
    yield "gcd64", workers_case


def startup_case(host: Host) -> Case:
    data = random_pairs(100)
    want, path, call = expected.gcds(data), host.write("input", data), "gcd64(a, b) as result"

    def process(guest: str, variant: str) -> Sample:
        language, engine = guest.split("-")
        module = build.guest_folder(language) if variant == "cached_folder" else build.guest(language)
        args = [str(module), path, "-f", call, "--keep=", "--engine", engine]
        cache = host.scratch / f"cache-{guest}"
        if variant == "uncached":
            shutil.rmtree(cache, ignore_errors=True)
        elif not cache.exists():
            host.time_command(args, cache, want)
        return host.time_command(args, cache, want)

    entries = [
        Entry(guest, partial(process, guest, variant), variant, slow=variant == "uncached")
        for guest in GUESTS
        for variant in ("uncached", "cached", "cached_folder")
    ]
    return Case(data.num_rows, entries + streams(host, "small", data, want, "new_instance", call=call, fresh=True))


def startup() -> Suite:
    yield "gcd64", startup_case


SUITES = {
    suite.__name__: suite
    for suite in (datasets, mergeable, rows, vector, scalars, call, native, groups, workers, startup)
}
