"""What a seed stands for: the rows, the files that hold them, the query, and how it is run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from .kinds import Kind

Columns = dict[str, list[Any]]
TEXT_FORMATS = ("csv", "tsv", "jsonl")


class Refusal(Exception):
    """A run failed, or the model says that it must. The model's text is a pattern for wasmudf's message."""


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Expression, ...] = ()

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Constant:
    value: int | float | str

    def __str__(self) -> str:
        return repr(self.value)


Expression = Call | Constant | str
"""A string is a column's name."""
OVERFLOWING = Call("checked_sum", ("heavy",))
ROUNDED = Call("average", (Call("add", ("v", Constant(0.1))),))
"""The one call whose last bits depend on the order of its sums."""


@dataclass
class Query:
    shape: str
    """`scalar`, `aggregate`, `frame`, `range`, or the name of a function that runs alone."""
    calls: dict[str, Call] = field(default_factory=dict)
    """By alias."""
    keys: list[str] = field(default_factory=list)
    order: list[tuple[str, bool]] = field(default_factory=list)
    """Each column, and whether it descends."""
    window: tuple[Any, Any] = (None, None)
    """None is unbounded. An offset of a range is a number or a timedelta."""
    keep: list[str] | None = None
    sorted: bool = False
    null_on_error: bool = False


@dataclass
class File:
    path: str
    rows: range
    types: dict[str, pa.DataType]
    """The columns that the file has, in its order."""
    writer: str
    options: dict[str, Any]


@dataclass
class Dataset:
    kinds: dict[str, Kind]
    columns: Columns
    """In the order in which wasmudf reads the rows."""
    format: str
    layout: str
    encoding: str
    files: list[File]

    def table(self) -> pa.Table:
        return pa.table({name: pa.array(values, self.kinds[name].types[0]) for name, values in self.columns.items()})


@dataclass
class Job:
    query: Query
    input: Dataset
    right: Dataset | None
    route: str
    """`command`, `python paths`, `python stream` or `extension`."""
    language: str
    engine: str
    resources: dict[str, Any]
    """Options that must not change the result."""
    other_resources: dict[str, Any]
    """For a second run, if the query has `ROUNDED`."""
    output: str
    """The name of the command's output, whose extensions give its format."""
    compression: str | None
    partition_by: list[str]
