"""Compares wasmudf's result with the model's, and the model's with DuckDB's."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from . import kinds, model, sql
from .job import ROUNDED, TEXT_FORMATS, Columns, Job, Refusal
from .read import Text
from .run import Runner


def _carried(job: Job, name: str) -> bool:
    return name in job.input.kinds and ("" not in job.query.calls or job.query.shape in ("identity", "split_words"))


def _parsed(job: Job, name: str, values: list[Any], expected: list[Any]) -> list[Any]:
    if _carried(job, name):
        kind = job.input.kinds[name]
    else:
        python = next((type(value) for value in expected if value is not None), str)
        kind = {int: kinds.INTEGER, float: kinds.FLOAT, str: kinds.TEXT}[python]
    values = [kind.parse(str(value)) if isinstance(value, Text) else value for value in values]
    # Text has no types: `1.0` may be written as `1`, and `page` is read as the string that a function declares.
    from_text = _carried(job, name) and job.input.format in TEXT_FORMATS and (kind.python is float or name == "page")
    if from_text:
        return [value if value is None else kind.python(value) for value in values]
    return values


def _same(got: Any, expected: Any, signed_zero: bool) -> bool:
    if isinstance(got, float) and isinstance(expected, float):
        if math.isnan(expected):
            return math.isnan(got)
        return got == expected and not (signed_zero and math.copysign(1, got) != math.copysign(1, expected))
    return isinstance(got, type(expected)) and got == expected


def compare(job: Job, who: str, got: Columns, expected: Columns) -> None:
    """Columns match by name, as a dataset's files may order them differently."""
    assert sorted(got) == sorted(expected), f"{who} gave the columns {list(got)}, and the model {list(expected)}"
    for name, values in expected.items():
        assert len(got[name]) == len(values), f"{who} gave {len(got[name])} rows, and the model {len(values)}"
        # Either zero may stand for a key, and DuckDB changes the sign of those that it sorts or writes.
        through_duckdb = (
            who == "DuckDB" or job.route == "extension" or any(f.writer == "duckdb" for f in job.input.files)
        )
        signed_zero = _carried(job, name) and job.query.shape != "aggregate" and not through_duckdb
        rounded = job.query.calls.get(name) == ROUNDED
        for row, (a, b) in enumerate(zip(got[name], values)):
            same = _same(a, b, signed_zero) or (rounded and None not in (a, b) and abs(a - b) < 1e-8)
            assert same, f"row {row}, column {name}: {who} gave {a!r:.200}, and the model {b!r:.200}"


def _by_partition(columns: Columns, keys: list[str]) -> Columns:
    ranks = list(zip(*(map(model.rank, columns[key]) for key in keys)))
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    return {name: [values[row] for row in order] for name, values in columns.items()}


def check(job: Job, runner: Runner, folder: Path) -> str:
    """Raises an exception unless all agree. It gives the outcome: `refused`, `spilled` or `ran`."""
    try:
        expected = model.result(job)
    except Refusal as predicted:
        try:
            runner.run(job, folder, [])
        except Refusal as refusal:
            assert re.search(str(predicted), str(refusal)), (
                f"the model refuses with {predicted}, and wasmudf with {refusal}"
            )
            return "refused"
        raise AssertionError(f"the model refuses with {predicted}, and wasmudf does not") from None
    compare(job, "DuckDB", sql.result(duckdb.default_connection(), job).to_pydict(), expected)
    got = runner.run(job, folder, list(expected))
    outcome = "spilled" if runner.spilled else "ran"
    if ROUNDED in job.query.calls.values() and job.route != "extension":
        (folder / "again").mkdir()
        again = runner.run(replace(job, resources=job.other_resources), folder / "again", list(expected))
        assert all(again[alias] == got[alias] for alias in job.query.calls), "other resources gave other bits"
    got = {name: _parsed(job, name, values, expected.get(name, [])) for name, values in got.items()}
    if job.partition_by:
        got, expected = _by_partition(got, job.partition_by), _by_partition(expected, job.partition_by)
    compare(job, "wasmudf", got, expected)
    return outcome


def describe(seed: int, job: Job) -> str:
    data = job.input
    return (
        f"seed {seed}: {', '.join(map(str, job.query.calls.values()))} by {job.route}, in {job.language} on {job.engine}, "
        f"over {len(data.columns['row'])} rows of {data.format} ({data.layout})\n"
        f"repeat it with: make test-differential SEED={seed} MINUTES=0"
    )
