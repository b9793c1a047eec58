"""Draws rows, and the files that hold them."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise
from random import Random
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from . import kinds as k
from .job import TEXT_FORMATS, Columns, Dataset, File
from .model import key_ranks
from .write import array

_WRITERS = {
    "parquet": ["pyarrow", "pyarrow", "duckdb", "polars"],
    "arrow": ["pyarrow", "pyarrow", "polars"],
    "arrows": ["pyarrow", "pyarrow", "polars"],
    "csv": ["pyarrow", "duckdb", "polars"],
    "tsv": ["pyarrow", "duckdb", "polars"],
    "jsonl": ["duckdb", "polars"],
}
_GROUPING = ("k1", "k2", "k3", "t")
_PARTITIONS = ("p", "q")


@dataclass
class Storage:
    """What is settled before the query, as it limits the kinds of the columns."""

    format: str
    layout: str
    writers: list[str]
    kinds: dict[str, k.Kind]


def draw_storage(rng: Random, layouts: list[str]) -> Storage:
    format = rng.choice(["parquet"] * 5 + ["arrow", "arrows", "csv", "csv", "tsv", "jsonl"])
    layout = rng.choice(layouts)
    writers = rng.choice([_WRITERS[format], [rng.choice(_WRITERS[format])]])
    whole, fractions = [k.INTEGER, k.INTEGER, k.WHOLE_FLOAT], [k.FLOAT, k.FLOAT, k.INTEGER]
    ordered = [k.INTEGER, k.INTEGER, k.FLOAT, k.FLOAT, k.TEXT, k.DATE, k.TIMESTAMP, k.INSTANT, k.EXTREME]
    keys = [k.TEXT, k.TEXT, k.TEXT, k.INTEGER, k.BOOL]
    if format not in TEXT_FORMATS:
        whole += [k.WHOLE_DECIMAL, k.WHOLE_TEXT]
        fractions += [k.DECIMAL, k.FLOAT_TEXT]
        # Writers change units each in their own way, and a dataset cannot mix units.
        ordered += [k.DECIMAL, k.UNSIGNED, *(k.OTHER_UNITS if len(writers) == 1 else ())]
        keys += [k.ODD_TEXT, k.BINARY, k.LIST, k.STRUCT, k.TIME if len(writers) == 1 else k.DATE]
    choices = {
        "row": [k.INTEGER],
        **dict.fromkeys(("k1", "k2", "k3"), ordered + keys),
        "t": ordered,
        **dict.fromkeys(("id", "a", "b"), whole),
        **dict.fromkeys(("v", "w"), fractions),
        "page": [k.TEXT, k.TEXT, k.TEXT, k.INTEGER],
        "user": [k.TEXT],
        "heavy": [k.HEAVY],
        "cargo": [k.TEXT if format in ("csv", "tsv") else k.NEST],
        **dict.fromkeys(_PARTITIONS[: rng.randint(1, 2) * (layout == "hive")], (k.INTEGER, k.TEXT, k.DATE)),
    }
    return Storage(format, layout, writers, {name: rng.choice(kinds) for name, kinds in choices.items()})


def _values(rng: Random, name: str, storage: Storage, rows: int, nullable: bool, spread: bool) -> list[Any]:
    kind = storage.kinds[name]
    if name in _PARTITIONS:
        reach = rng.choice([0, 1, 2])
    elif name in (*_GROUPING, "id", "user", "page"):
        reach = 4 * rows if spread else rng.choice([0, 1, 3, 10, rows // 20, rows // 3, 4 * rows])
    else:
        reach = rng.choice([3, 100, 1000])
    numbers = rng.choices(range(-reach, reach + 1), k=rows)
    pattern = rng.random() if name not in ("a", "b") and not spread else 1
    if pattern < 0.2:  # skew
        numbers = [n if rng.random() < 0.2 else 1 for n in numbers]
    elif pattern < 0.3:  # runs
        numbers = [numbers[i // 50] for i in range(rows)]
    elif pattern < 0.4:
        numbers.sort(reverse=pattern < 0.35)
    pool = {n: kind.nth(n) for n in set(numbers)}
    values = [pool[n] for n in numbers]
    odd: list[Any] = [None] * nullable
    if kind is k.FLOAT and name in _GROUPING and storage.format != "jsonl":  # Polars writes null for NaN there
        # In text, -0.0 beside 0.0 would be two spellings, and so two keys.
        odd += [math.nan, math.inf, -math.inf] + [-math.nan, -0.0, 0.0] * (storage.format not in TEXT_FORMATS)
    share = rng.choice([0, 0, 0.02, 0.3] if spread else [0, 0, 0.02, 0.3, 0.9]) if odd else 0
    # The first row stays, as a text file takes its types from the values.
    for row in rng.sample(range(1, rows), int(share * (rows - 1))) if rows else ():
        values[row] = rng.choice(odd)
    return values


def _stored_type(rng: Random, kind: k.Kind, values: list[Any], format: str, writer: str) -> pa.DataType:
    stored = rng.choice(kind.types)
    if format in TEXT_FORMATS or (pa.types.is_decimal(stored) and stored.bit_width != 128 and writer != "pyarrow"):
        return kind.types[0]
    try:
        array(values, stored)
    except (pa.ArrowInvalid, OverflowError):
        return kind.types[0]
    if format != "parquet" and writer == "pyarrow" and stored == kind.types[0] and not pa.types.is_nested(stored):
        return rng.choice([stored, stored, pa.run_end_encoded(pa.int32(), stored), pa.dictionary(pa.int32(), stored)])
    return stored


def _parquet_encoding(rng: Random, stored: pa.DataType) -> str:
    if pa.types.is_integer(stored) or pa.types.is_temporal(stored):
        return rng.choice(["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"])
    if stored in (pa.string(), pa.large_string(), pa.binary()):
        return rng.choice(["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
    if pa.types.is_decimal(stored):
        return rng.choice(["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"])
    return rng.choice(["PLAIN", "BYTE_STREAM_SPLIT"]) if pa.types.is_floating(stored) else "PLAIN"


def _options(rng: Random, format: str, writer: str, types: dict[str, pa.DataType], rows: int) -> dict[str, Any]:
    """The writer's own keywords."""
    piece = rng.choice([rows // 40, rows // 7, rows // 2, rows]) + 1
    if format == "parquet":
        codec = rng.choice(
            ["snappy", "zstd", "gzip", "brotli", "lz4", "none" if writer == "pyarrow" else "uncompressed"]
        )
        options: dict[str, Any] = {"compression": codec, "row_group_size": piece}
        if writer == "duckdb":
            return options | {"parquet_version": rng.choice(["v1", "v2"])}
        options["data_page_size"] = rng.choice([64, 1000, 1 << 20])
        if writer == "polars":
            return options
        flat = [name for name, stored in types.items() if not pa.types.is_nested(stored)]
        direct = [name for name in flat if not pa.types.is_dictionary(types[name]) and rng.random() < 0.5]
        return options | {
            "use_dictionary": [name for name in types if name not in direct],
            "column_encoding": {name: _parquet_encoding(rng, types[name]) for name in direct},
            "dictionary_pagesize_limit": rng.choice([100, 1 << 20]),  # past it, a column goes on without
            "write_batch_size": rng.choice([7, 100, 1024]),
            "data_page_version": rng.choice(["1.0", "2.0"]),
            "write_page_checksum": rng.random() < 0.3,
            "store_decimal_as_integer": not any(pa.types.is_decimal(types[name]) for name in direct),
        }
    if format in ("arrow", "arrows"):
        return {"compression": rng.choice([None, "lz4", "zstd"]), "piece": piece}
    return {"delimiter": "\t" if format == "tsv" else rng.choice(",,,;|")} if format != "jsonl" else {}


def _folder(columns: Columns, row: int) -> str:
    values = {name: columns[name][row] for name in _PARTITIONS if name in columns}
    texts = {name: "__HIVE_DEFAULT_PARTITION__" if v is None else quote(str(v), safe="") for name, v in values.items()}
    return "".join(f"{name}={text}/" for name, text in texts.items())


def _reorder(columns: Columns, ranks: list[Any]) -> Columns:
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    return {name: values if name == "row" else [values[i] for i in order] for name, values in columns.items()}


def _stretches(rng: Random, storage: Storage, columns: Columns) -> list[tuple[str, range]]:
    """Divides the rows among files, and gives each one's folder."""
    stretches = []
    for folder, group in groupby(columns["row"], lambda row: _folder(columns, row)) if columns["row"] else [("", [])]:
        rows = list(group)
        start, end = (rows[0], rows[-1] + 1) if rows else (0, 0)
        count = {"file": 0, "stdin": 0, "hive": rng.randint(0, 1)}.get(storage.layout, rng.randint(1, 5))
        cuts = sorted([start, end, *(rng.randint(start, end) for _ in range(count))])
        stretches += [(folder, range(a, b)) for a, b in pairwise(cuts) if a < b or storage.format not in TEXT_FORMATS]
    return stretches


def draw_dataset(
    rng: Random,
    storage: Storage,
    names: list[str],
    rows: int,
    *,
    sort_by: list[str],
    full: list[str],
    spread: list[str],
) -> Dataset:
    """The columns in `full` have no nulls, and those in `spread` hardly repeat."""
    format = storage.format
    kinds = {name: kind for name, kind in storage.kinds.items() if name in ("row", *names, *_PARTITIONS)}
    columns = {
        name: list(range(rows))
        if name == "row"
        else _values(rng, name, storage, rows, name not in full, name in spread)
        for name in kinds
    }
    if sort_by:
        declared = {"id": [v if v is None else int(v) for v in columns["id"]]} if "id" in sort_by else {}
        columns = _reorder(columns, key_ranks(columns | declared, sort_by))
    if storage.layout == "hive":
        columns = _reorder(columns, [_folder(columns, row).split("/") for row in range(rows)])
    packing = rng.choice(["", "", "", ".gz", ".zst"]) if format in (*TEXT_FORMATS, "arrows") else ""
    repeats = format not in TEXT_FORMATS and rng.random() < 0.2  # the files have their folders' columns too
    files: list[File] = []
    for folder, stretch in _stretches(rng, storage, columns):
        writer, own = rng.choice(storage.writers), [name for name in kinds if repeats or name not in _PARTITIONS]
        if files and rng.random() < 0.3:
            rng.shuffle(own)
        if files and len(own) > 2 and rng.random() < 0.2:
            lacking = rng.choice([name for name in own if name != "row"])
            values = columns[lacking]
            if lacking not in (*sort_by, *full, *_PARTITIONS) and any(
                v not in (None, "") for v in values[: stretch.start]
            ):
                own.remove(lacking)
                values[stretch.start : stretch.stop] = [None] * len(stretch)
        types = {n: _stored_type(rng, kinds[n], columns[n][stretch.start : stretch.stop], format, writer) for n in own}
        if not files:  # integers become floats or decimals only beside a file that has those
            types |= {n: kinds[n].types[0] for n in own if kinds[n] in (k.WHOLE_FLOAT, k.WHOLE_DECIMAL)}
        path = f"{folder}part-{len(files):03}.{format}{packing}"
        files.append(File(path, stretch, types, writer, _options(rng, format, writer, types, len(stretch))))
    encodings = ["utf-8"] * 5 + ["utf-8-sig", "utf-16", "utf-16be", "windows-1252", "shift_jis"]
    return Dataset(
        kinds, columns, format, storage.layout, rng.choice(encodings) if format in TEXT_FORMATS else "", files
    )
