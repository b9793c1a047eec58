"""What a module says of one function."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Function:
    """A function of a module."""

    name: str
    eval_type: str
    signature: str
    doc: str
    arguments: tuple[str, ...]
    """The names of the parameters that take columns."""
    constants: tuple[str, ...]
    """The names of those that follow, and take one value for the whole call."""
    keys: tuple[pa.DataType, ...]
    result: pa.DataType | None
    """None if it depends on the input."""


def from_manifest(entry: dict[str, Any], types: pa.StructType) -> Function:
    """`types` has the result's type, and then the keys'."""
    result, *keys = (field.type for field in types)
    return Function(
        name=entry["name"],
        eval_type=entry["eval_type"],
        signature=entry["signature"],
        doc=entry.get("doc", ""),
        arguments=tuple(field.get("name", "") for field in entry.get("args") or ()),
        constants=tuple(field.get("name", "") for field in entry.get("constants") or ()),
        keys=tuple(keys),
        result=None if entry["result"]["format"] == "*" else result,
    )
