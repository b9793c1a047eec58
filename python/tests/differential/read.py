"""Reads the command's output without wasmudf's help."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from .job import Columns


class Text(str):
    """A value that its format gives no type."""


def _text(value: Any) -> Any:
    return Text(value) if isinstance(value, str) else value


def _file(path: Path, names: list[str]) -> Columns:
    format = path.name.split(".")[1]
    with pa.input_stream(path) as source:  # decompresses by the extension
        content = source.read_buffer()
    if format == "parquet":
        return pyarrow.parquet.ParquetFile(pa.BufferReader(content)).read().to_pydict()
    if format in ("arrow", "arrows"):
        table = (pa.ipc.open_file if format == "arrow" else pa.ipc.open_stream)(content).read_all()
        table.validate(full=True)
        return table.to_pydict()
    if format == "jsonl":
        rows = [json.loads(line, parse_float=Text) for line in content.to_pybytes().splitlines()]
        return {name: [_text(row[name]) for row in rows] for name in (rows[0] if rows else names)}
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(block_size=content.size + 1),
        pyarrow.csv.ParseOptions(
            delimiter="\t" if format == "tsv" else ",", newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return {name: list(map(_text, values)) for name, values in table.to_pydict().items()}


def read(path: Path, names: list[str]) -> Columns:
    """Reads a file or a partitioned folder. `names` are the columns that are expected."""
    if path.is_file():
        return _file(path, names)
    whole: Columns = {}
    for file in sorted(found for found in path.rglob("*") if found.is_file()):
        columns = _file(file, names)
        rows = len(next(iter(columns.values())))
        for folder in file.relative_to(path).parts[:-1]:
            name, _, text = folder.partition("=")
            columns[name] = [None if text == "__HIVE_DEFAULT_PARTITION__" else Text(unquote(text))] * rows
        for name, values in columns.items():
            whole.setdefault(name, []).extend(values)
    return whole
