"""The Arrow field that a type hint stands for."""

from __future__ import annotations

import collections.abc
import dataclasses
import inspect
import re
import sys
import typing
from datetime import date, datetime, time, timedelta
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from ._errors import DeclarationError
from ._field import Field
from ._types import Arrow, AsBytes, Interval, Name

_TEMPORAL = r"td[Dm]|t[tD][smun]|ts[smun]:.*"

# Each class's usual format, and those that Arrow() may give it.
_CLASSES: dict[object, tuple[str, str]] = {
    NoneType: ("n", "n"),
    bool: ("b", "b"),
    int: ("l", "[csilCSIL]|" + _TEMPORAL),
    float: ("g", "[efg]"),
    str: ("u", "u"),
    bytes: ("z", r"z|w:[1-9]\d*"),
    date: ("tdD", "td[Dm]"),
    time: ("ttu", "tt[smun]"),
    datetime: ("tsu:UTC", "ts[smun]:.*"),
    timedelta: ("tDu", "tD[smun]"),
    Interval: ("tin", "ti[MDn]"),
}
# With what makes each of a list, or of a dict.
_LISTS = {list: None, collections.abc.Sequence: None, tuple: tuple, set: set, frozenset: frozenset}
_MAPS = {dict: None, collections.abc.Mapping: None, collections.Counter: collections.Counter}


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        if not isinstance(owner, type):
            return typing.get_type_hints(owner, include_extras=True)
        return {name: hint for base in reversed(owner.__mro__) for name, hint in _own_hints(base).items()}
    except (NameError, AttributeError, SyntaxError, TypeError) as error:
        raise DeclarationError(
            f"its type hints cannot be read: {error}; what they name must be a global of their module at run time"
        ) from None


def _own_hints(cls: type) -> dict[str, Any]:
    # Left to itself, get_type_hints would hide the module's globals from a lambda within a hint.
    scope = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    nested = {name: value for name, value in vars(cls).items() if name not in scope and isinstance(value, type)}
    holder = type(cls.__name__, (), {"__annotations__": inspect.get_annotations(cls)})
    return typing.get_type_hints(holder, scope, nested, include_extras=True)


def unwrap(hint: Any) -> tuple[Any, list[object], bool]:
    """Takes off what is around a type. It gives that, the marks of Annotated, and whether None is allowed."""
    marks: list[object] = []
    nullable = False
    while True:
        origin, args = get_origin(hint), get_args(hint)
        if origin is Annotated:
            hint, marks = args[0], [*args[1:], *marks]
        elif origin in (Union, UnionType) and len(args) == 2 and NoneType in args:
            hint, nullable = args[args[0] is NoneType], True
        elif origin is Literal and len(classes := set(map(type, args)) - {NoneType}) == 1:
            hint, nullable = classes.pop(), nullable or None in args
        elif getattr(origin, "_name", "") in ("Final", "Required", "NotRequired", "ReadOnly"):
            hint = args[0]
        elif type(hint).__name__ == "TypeAliasType":
            hint = hint.__value__
        elif isinstance(hint, typing.NewType):
            hint = hint.__supertype__
        else:
            return NoneType if hint is None else hint, marks, nullable


def spelled(hint: object) -> str:
    return hint.__name__ if type(hint) is type else str(hint)


def is_record(cls: object) -> bool:
    if not isinstance(cls, type) or cls is Interval:
        return False
    return (
        hasattr(cls, "__dataclass_fields__")
        or typing.is_typeddict(cls)
        or issubclass(cls, tuple)
        and hasattr(cls, "_fields")
    )


def field_of(hint: object, name: str = "", *, restored: bool = False, within: tuple[object, ...] = ()) -> Field:
    """`restored` says that the values were the function's own, so their __post_init__ has run."""
    if any(hint is outer for outer in within):
        raise DeclarationError(f"{spelled(hint)} holds itself, which an Arrow type cannot")
    cls, marks, nullable = unwrap(hint)
    last = {base: mark for mark in marks for base in (Arrow, AsBytes, Name) if isinstance(mark, base)}
    if isinstance(as_bytes := last.get(AsBytes), AsBytes):
        field = Field("", "z")._formed(decode=as_bytes._from_bytes, encode=as_bytes._to_bytes)
    else:
        field, allowed = _plain_field(cls, restored, (*within, hint))
        if isinstance(arrow := last.get(Arrow), Arrow):
            if not re.fullmatch(allowed, arrow._format):
                raise DeclarationError(f"{spelled(cls)} cannot have the Arrow format {arrow._format!r}")
            field = field._with(format=arrow._format)
        if not field.format:
            raise DeclarationError("a Decimal needs its digits and scale, as in Annotated[Decimal, Precision(10, 2)]")
    if isinstance(renamed := last.get(Name), Name):
        field, name = field._formed(attribute=name), renamed._name
    return field._with(name=name, nullable=nullable or field.format == "n")


def _plain_field(cls: Any, restored: bool, within: tuple[object, ...]) -> tuple[Field, str]:
    """Also gives the pattern of its other formats."""

    def inner(hint: object, name: str) -> Field:
        return field_of(hint, name, restored=restored, within=within)

    origin, args = get_origin(cls), get_args(cls)
    if isinstance(cls, type) and cls in _CLASSES:
        usual, allowed = _CLASSES[cls]
        return Field("", usual)._formed(cls=cls), allowed
    if cls is getattr(sys.modules.get("decimal"), "Decimal", None):
        return Field("", ""), r"d:\d+,-?\d+(,\d+)?"
    if cls is getattr(sys.modules.get("uuid"), "UUID", None):
        return Field(
            "", "w:16", metadata={"ARROW:extension:name": "arrow.uuid", "ARROW:extension:metadata": ""}
        ), "w:16"
    if origin in _LISTS and args and (origin is not tuple or args[1:] == (...,)):
        return Field("", "+l", children=[inner(args[0], "item")])._formed(decode=_LISTS[origin]), r"\+l|\+w:[1-9]\d*"
    if origin in _MAPS and args:
        key, value = inner(args[0], "key"), inner(args[1] if args[1:] else int, "value")
        if key.nullable:
            raise DeclarationError("the keys of a map cannot be None")
        return Field("", "+m", children=[Field("entries", "+s", False, [key, value])])._formed(
            decode=_MAPS[origin]
        ), r"\+m"
    if is_record(cls):
        return _record(cls, inner, restored), r"\+s"
    raise DeclarationError(f"{spelled(cls)} has no Arrow type: {_remedy(cls)}")


def _record(cls: Any, inner: collections.abc.Callable[[object, str], Field], restored: bool) -> Field:
    hints, children = hints_of(cls), []
    if hasattr(cls, "__dataclass_fields__"):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        names = list(getattr(cls, "_fields", hints))
    for name in names:
        try:
            if name not in hints:
                raise DeclarationError("it needs a type hint")
            children.append(inner(hints[name], name))
        except DeclarationError as error:
            raise DeclarationError(f"field {cls.__name__}.{name}: {error}") from None
    decode = _finished if hasattr(cls, "__post_init__") and not restored else None
    return Field("", "+s", children=children)._formed(cls=dict if typing.is_typeddict(cls) else cls, decode=decode)


def _finished(record: Any) -> object:
    record.__post_init__()
    return record


def _remedy(cls: Any) -> str:
    origin = get_origin(cls) or cls
    if origin in (Union, UnionType):
        return "choose one type, with or without `| None`"
    if origin is tuple:
        return "use a NamedTuple or a dataclass, or tuple[T, ...] for a list"
    if isinstance(origin, type) and (origin in _LISTS or origin in _MAPS):
        return "say what it holds, as in list[int] or dict[str, float]"
    if cls in (Any, object):
        return "only a whole argument can be of any type"
    return "use a plain type, a list, a dict or a dataclass, or keep it as bytes with Annotated[T, AsBytes(dump, load)]"
