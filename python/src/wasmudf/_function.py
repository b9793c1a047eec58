"""What a module says of one function."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa


class Traits(NamedTuple):
    """What an eval type takes and gives. The host sends it, from the table in internal/evaltype."""

    gives: str
    takes_rows: bool
    grouped: bool
    paired: bool
    whole_stream: bool
    stateful: bool
    initial: bool
    mergeable: bool
    iterator_form: str


@dataclass(frozen=True)
class Function:
    """A function of a module."""

    name: str
    eval_type: str
    signature: str
    doc: str
    arguments: tuple[str, ...]
    """The names of the parameters that take columns."""
    optional: tuple[str, ...]
    """The names of the arguments that a call may leave out."""
    repeated: str | None
    """The name of the argument that takes all further positional values, if there is one."""
    constants: tuple[str, ...]
    """The names of the parameters that follow the arguments, and take one value for the whole call."""
    keys: tuple[pa.DataType, ...]
    result: pa.DataType | None
    """None if it depends on the input."""
    volatile: bool
    """Whether a result can depend on more than the arguments, as on the clock or on earlier rows."""
    _traits: Traits = field(repr=False)
    _parameters: tuple[pa.DataType, ...] = field(repr=False)
    """The types of the arguments and then the constants. The null type stands for any."""
    _rows: tuple[pa.DataType, ...] = field(repr=False)
    """Likewise those of its rows, by stream."""
    _key_names: tuple[str, ...] = field(repr=False)
    _positional: int | None = field(default=None, repr=False)
    """Set where the parameters have been fitted to one call: those from this one on must be given by name."""


def from_manifest(entry: dict[str, Any], types: pa.StructType) -> Function:
    """`types` has those of the result, the three streams' rows, the parameters and the keys."""
    result, main, right, initial, *rest = (part.type for part in types)
    args = entry.get("args") or ()
    count = len(args) + len(entry.get("constants") or ())
    return Function(
        name=entry["name"],
        eval_type=entry["eval_type"],
        signature=entry["signature"],
        doc=entry.get("doc", ""),
        arguments=tuple(part.get("name", "") for part in args),
        optional=tuple(part["name"] for part in args if part.get("optional")),
        repeated=next((part["name"] for part in args if part.get("repeated")), None),
        constants=tuple(part.get("name", "") for part in entry.get("constants") or ()),
        keys=tuple(rest[count:]),
        result=None if entry["result"]["format"] == "*" else result,
        volatile=entry["volatile"],
        _traits=Traits(**entry["traits"]),
        _parameters=tuple(rest[:count]),
        _rows=(main, right, initial),
        _key_names=tuple(part.get("name", "") for part in entry.get("key") or ()),
    )
