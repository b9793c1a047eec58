"""Draws a whole job from a seed. Any change to the drawing gives the seeds other jobs."""

from random import Random
from typing import Any

from . import kinds
from .draw_dataset import draw_dataset, draw_storage
from .draw_query import SHAPES, draw_query, mentioned
from .job import TEXT_FORMATS, Dataset, Job, Query
from .model import is_sorted

LANGUAGES = ("go", "rust", "c", "python")
ENGINES = ("wasmtime", "wazero")
ROUTES = {"command": 76, "python paths": 6, "python stream": 10, "extension": 8}
LAYOUTS = ["file", "file", "stdin", "files", "folder", "pattern", "hive", "hive"]
_KEEPING = ("scalar", "frame", "range", "split_words")
_MANY_KEYS = 700_000
"""Past half a million keys, the host groups in another way."""


def _rows(rng: Random, shape: str) -> int:
    """The larger sizes pass the places where batches and mergeable groups are cut."""
    sizes = {3: 6, 40: 20, 400: 36, 1500: 20, 12_000: 15, 150_000: 2.5, _MANY_KEYS: 0.3 * (shape == "aggregate")}
    [most] = rng.choices(list(sizes), list(sizes.values()))
    if most == _MANY_KEYS:
        return most
    most = min(most, 30_000) if shape in ("frame", "range") else most
    return rng.randint(most // 4, most)


def _resources(rng: Random, rows: int) -> dict[str, Any]:
    resources = {
        "batch_rows": rng.choice([None, None, rows // 300 + 1, rows // 20 + 2, 1000, 100_000]),
        "workers": rng.choice([None, 1, 2, 3, 7]),
        "group_memory": rng.choice([None, None, rows // 2 + 1, 4 * rows + 1, 30 * rows + 1, "1MiB"]),
    }
    return {name: value for name, value in resources.items() if value}


def _route(rng: Random, query: Query, data: Dataset, right: Dataset | None) -> str:
    [route] = rng.choices(list(ROUTES), list(ROUTES.values()))
    names = [name for call in query.calls.values() for name in mentioned(call)]
    if route == "extension":
        fits = query.shape in ("scalar", "aggregate", "frame", "range") and "running_total" not in names
        # DuckDB adds up stretches that no frame has, and those may overflow.
        fits = fits and ("heavy" not in names or query.shape == "aggregate")
        return route if fits and not query.null_on_error and not query.sorted else "command"
    needs_flags = any(d and d.encoding in ("utf-16be", "windows-1252", "shift_jis") for d in (data, right))
    return "command" if route == "python paths" and needs_flags else route


def _partition_by(rng: Random, query: Query, data: Dataset) -> list[str]:
    if query.shape not in (*_KEEPING, "aggregate", "identity") or rng.random() < 0.7:
        return []
    carried = query.keys if query.shape == "aggregate" else list(data.columns) if query.keep is None else query.keep
    fit = (kinds.INTEGER, kinds.TEXT, kinds.BOOL, kinds.DATE, kinds.EXTREME, kinds.UNSIGNED, kinds.TIMESTAMP)
    names = [n for n in carried if n != "row" and data.kinds[n] in fit and len(set(data.columns[n])) <= 8]
    return rng.sample(names, min(len(names), rng.randint(1, 2)))


def draw(seed: int) -> Job:
    rng = Random(seed)
    [shape] = rng.choices(list(SHAPES), list(SHAPES.values()))
    storage = draw_storage(rng, LAYOUTS)
    # Without rows, neither text nor folders' names have types.
    rows = max(_rows(rng, shape), storage.format in TEXT_FORMATS or storage.layout == "hive")
    query = draw_query(rng, shape, storage.kinds, rows)

    names = [*query.keys, *(name for name, _ in query.order), *(n for c in query.calls.values() for n in mentioned(c))]
    if shape in ("keep_positive", "center", "head", "reconcile"):
        names += ["id", "v"]
    full = ["user", "page"] if shape == "distinct_pages" else []
    names += full + rng.sample([name for name in storage.kinds if name not in ("row", "p", "q")], rng.randint(1, 3))
    sort_by = query.keys if rng.random() < 0.25 else []
    spread = query.keys if rows == _MANY_KEYS else []
    data = draw_dataset(rng, storage, names, rows, sort_by=sort_by, full=full, spread=spread)
    right = None
    if shape == "reconcile":
        other = draw_storage(rng, [layout for layout in LAYOUTS if layout != "stdin"])
        right = draw_dataset(rng, other, ["id", "v"], _rows(rng, shape) + 1, sort_by=sort_by, full=[], spread=[])

    if sort_by:
        # The flag is given now and then where partitions have broken the order, which must then be refused.
        in_order = all(d.layout != "hive" for d in (data, right) if d) or (
            not right and is_sorted(data.columns, sort_by)
        )
        query.sorted = rng.random() < (0.8 if in_order else 0.2)
    if shape in _KEEPING and rng.random() < 0.5:
        query.keep = rng.sample(list(data.columns), rng.randint(0, len(data.columns)))
        query.keep += ["row"] * ("row" not in query.keep and rng.random() < 0.8)

    most = max(rows, len(right.columns["row"]) if right else 0)
    output = rng.choice(
        ["parquet"] * 4 + ["arrow", "arrows", "arrows.zst", "csv", "csv.gz", "tsv", "jsonl", "jsonl.zst"]
    )
    route = _route(rng, query, data, right)
    partition_by = _partition_by(rng, query, data) if route == "command" else []
    return Job(
        query,
        data,
        right,
        route,
        language=rng.choices(LANGUAGES, [3, 3, 3, 2])[0],
        engine=rng.choice(ENGINES),
        resources=_resources(rng, most),
        other_resources=_resources(rng, most),
        output="out." + (output.partition(".")[0] if partition_by else output),
        compression=rng.choice([None, "zstd", "gzip", "brotli", "lz4", "none"]) if output == "parquet" else None,
        partition_by=partition_by,
    )
