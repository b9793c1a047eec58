"""The SDK for functions that run in the sandbox. It also works outside, for unit tests and editors."""

from ._column import Batch, Column
from ._errors import RowError
from ._export import export
from ._field import Field
from ._state import Context, ListState, MapState, ValueState
from ._types import (
    Arrow,
    AsBytes,
    Float16,
    Float32,
    Int8,
    Int16,
    Int32,
    Interval,
    NaiveDatetime,
    Name,
    Precision,
    Rows,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
)

__all__ = [
    "Arrow",
    "AsBytes",
    "Batch",
    "Column",
    "Context",
    "Field",
    "Float16",
    "Float32",
    "Int8",
    "Int16",
    "Int32",
    "Interval",
    "ListState",
    "MapState",
    "NaiveDatetime",
    "Name",
    "Precision",
    "RowError",
    "Rows",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "ValueState",
    "export",
]
