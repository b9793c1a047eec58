"""A named Arrow type, and the form that its values have in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

ANY = "*"

# NumPy has the same names for these.
NUMBERS = {
    "c": "int8",
    "s": "int16",
    "i": "int32",
    "l": "int64",
    "C": "uint8",
    "S": "uint16",
    "I": "uint32",
    "L": "uint64",
    "e": "float16",
    "f": "float32",
    "g": "float64",
}
UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_NAMES = {**NUMBERS, "n": "null", "b": "bool", "u": "string", "z": "binary", "tdD": "date32", "tdm": "date64"}
_TEMPORAL = {"ts": "timestamp", "tt": "time", "tD": "duration"}


class Form(NamedTuple):
    """How a field's values differ from their usual form in Python."""

    cls: type | None = None
    """For a struct: dict, which is the default; a tuple's class; or any other, whose attributes are set without
    __init__. For a date, time, timestamp or duration, int gives the number that Arrow stores."""
    decode: Callable[[Any], Any] | None = None
    """Called on the way in, on each value but None, after the usual conversion."""
    encode: Callable[[Any], Any] | None = None
    """Called on the way out, on each value but None, before the usual conversion."""
    attribute: str | None = None
    """The attribute or key that holds this field of a struct, if that is not its name."""
    loose: str = ""
    """A struct also takes a dict with other keys, and a tuple with other names: by "position", or by "name" with
    None for those that it lacks."""
    coerce: Callable[[Any], Any] | None = None
    """Called on the way out, on a value that is of another type than the field's."""


class Field:
    """A column's name and type. `format` is as in the Arrow C Data Interface."""

    __slots__ = ("_form", "children", "format", "metadata", "name", "nullable")

    def __init__(
        self,
        name: str,
        format: str,
        nullable: bool = True,
        children: Iterable[Field] = (),
        metadata: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.format, self.nullable = name, format, nullable or format == "n"
        self.children, self.metadata = tuple(children), dict(metadata or {})
        self._form = Form()

    @staticmethod
    def of(name: str, hint: object) -> Field:
        """Gives the field that a type hint stands for."""
        from ._hints import field_of

        return field_of(hint, name)

    def _with(self, **changes: Any) -> Field:
        field = object.__new__(Field)
        for key in self.__slots__:
            setattr(field, key, changes.get(key, getattr(self, key)))
        return field

    def _formed(self, **changes: Any) -> Field:
        return self._with(_form=self._form._replace(**changes))

    def _attributes(self) -> tuple[str, ...]:
        return tuple(child._form.attribute or child.name for child in self.children)

    def _parts(self) -> tuple[object, ...]:
        return self.name, self.format, self.nullable, self.children, self.metadata

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and self._parts() == other._parts()

    def __repr__(self) -> str:
        return f"Field{self._parts()}"

    def __str__(self) -> str:
        """Spells the type alone."""
        head, _, rest = self.format.partition(":")
        if head == "+s":
            return f"struct<{', '.join(f'{child.name}: {child}' for child in self.children)}>"
        if head == "+m":
            return f"map<{', '.join(map(str, self.children[0].children))}>"
        if self.children:
            return f"list<{self.children[0]}>" + (rest and f"[{rest}]")
        if head[:2] in _TEMPORAL:
            return f"{_TEMPORAL[head[:2]]}[{UNITS[head[2]]}{rest and ', ' + rest}]"
        if head in ("d", "w"):
            return f"decimal({rest.replace(',', ', ')})" if head == "d" else f"binary[{rest}]"
        return "interval" if head[:2] == "ti" else _NAMES.get(head, head)


def struct_of(children: Iterable[Field], cls: type | None = None) -> Field:
    return Field("", "+s", False, children)._formed(cls=cls)
