"""Writes a dataset's files with PyArrow, DuckDB and Polars."""

from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from .job import Dataset, File


def array(values: list[Any], stored: pa.DataType) -> pa.Array:
    if pa.types.is_run_end_encoded(stored):
        return pc.run_end_encode(pa.array(values, stored.value_type))
    if pa.types.is_dictionary(stored):
        return pa.array(values, stored.value_type).dictionary_encode()
    if pa.types.is_integer(stored):
        values = [value if value is None else int(value) for value in values]
    return pa.array(values, stored)


def stored_table(data: Dataset, file: File) -> pa.Table:
    rows = slice(file.rows.start, file.rows.stop)
    return pa.table({name: array(data.columns[name][rows], stored) for name, stored in file.types.items()})


def _pyarrow(table: pa.Table, format: str, file: File, path: Path) -> None:
    if format == "parquet":
        pyarrow.parquet.write_table(table, path, **file.options)
    elif format in ("csv", "tsv"):
        with path.open("wb") as sink:
            pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(**file.options))
    else:
        start = pa.ipc.new_file if format == "arrow" else pa.ipc.new_stream
        options = pa.ipc.IpcWriteOptions(compression=file.options["compression"])
        with start(str(path), table.schema, options=options) as writer:
            writer.write_table(table, max_chunksize=file.options["piece"])


def _duckdb(table: pa.Table, format: str, file: File, path: Path) -> None:
    options = {"format": {"tsv": "csv", "jsonl": "json"}.get(format, format), "compression": "none", **file.options}
    listed = ", ".join(f"{name} '{value}'" for name, value in options.items())
    with duckdb.cursor() as cursor:
        cursor.register("source", table)
        cursor.execute(f"COPY source TO '{path}' ({listed})")


def _polars(table: pa.Table, format: str, file: File, path: Path) -> None:
    frame = pl.DataFrame(table)
    with path.open("wb") as sink:
        if format == "parquet":
            frame.write_parquet(sink, **file.options)
        elif format == "jsonl":
            frame.write_ndjson(sink)
        elif format in ("csv", "tsv"):
            frame.write_csv(sink, separator=file.options["delimiter"], line_terminator="\r\n")
        else:
            write = frame.write_ipc if format == "arrow" else frame.write_ipc_stream
            write(sink, compression=file.options["compression"] or "uncompressed")


def write(data: Dataset, folder: Path) -> list[str]:
    """Gives the inputs that name the files."""
    for file in data.files:
        path = folder / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        writer = {"pyarrow": _pyarrow, "duckdb": _duckdb, "polars": _polars}[file.writer]
        writer(stored_table(data, file), data.format, file, path)
        content = path.read_bytes()
        with pa.output_stream(path) as sink:  # compresses by the extension
            sink.write(content.decode().encode(data.encoding) if data.encoding else content)
    (folder / "_SUCCESS").touch()
    if data.layout in ("folder", "hive"):
        return [str(folder)]
    if data.layout == "pattern":
        return [str(folder / "**" / "part-[0-9]*")]
    return [str(folder / file.path) for file in data.files]
