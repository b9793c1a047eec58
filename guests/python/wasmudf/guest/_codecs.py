"""Tells the C code how to convert a field's values."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any

from ._field import NUMBERS, Field, struct_of
from ._native import Codec
from ._types import Interval

_Hook = Callable[[Any], Any] | None

_KINDS = {"n": "null", "b": "bool", "u": "text", "z": "binary", "+l": "list", "+m": "map"}
_TEMPORAL = {"td": "date", "tt": "time", "ts": "timestamp", "tD": "duration"}
_NANOSECONDS = {"D": 86400 * 10**9, "s": 10**9, "m": 10**6, "u": 10**3, "n": 1}
_INTERVALS = {"tiM": "<i", "tiD": "<ii", "tin": "<iiq"}


def codec(field: Field, label: str) -> Codec:
    """`label` names the field in errors."""
    if field.format == "+m":
        (entries,) = field.children
        parts = [codec(part, f"{label}[{role}]") for part, role in zip(entries.children, ("key", "value"))]
        children = [_with_children(entries, label, parts, named=False)]
    elif field.format == "+s":
        children = [codec(child, f"{label}.{child.name}") for child in field.children]
    else:
        children = [codec(child, f"{label}[]") for child in field.children]
    return _with_children(field, label, children, named=field.format == "+s")


def tuple_codec(codecs: Iterable[Codec]) -> Codec:
    """Gives that of a struct whose fields stand for themselves, as arguments do."""
    children = list(codecs)
    return _with_children(struct_of([child.field for child in children], tuple), "input", children, named=True)


def _with_children(field: Field, label: str, children: list[Codec], named: bool) -> Codec:
    form, storage = field._form, _storage(field)
    decode, encode = _usual_hooks(field)
    layout = field.format + repr([(named and child.field.name, child.field.nullable) for child in children])
    layout += "".join(f"<{child.layout}>" for child in children)
    hooks = _then(decode, form.decode), _then(form.encode, encode)
    return Codec(
        field, label, layout, field.nullable, tuple(children), field._attributes(), *hooks, bool(form.loose), **storage
    )


def _storage(field: Field) -> dict[str, Any]:
    head, _, rest = field.format.partition(":")
    if head in _KINDS:
        return {"kind": _KINDS[head]}
    if head in NUMBERS:
        kind = NUMBERS[head].rstrip("0123456789")
        return {"kind": kind, "width": int(NUMBERS[head].removeprefix(kind)) // 8}
    if head == "+s":
        return {"kind": "struct", "cls": field._form.cls or dict}
    if head in ("w", "+w"):
        return {"kind": "fixed_binary" if head == "w" else "fixed_list", "width": int(rest)}
    if head in _INTERVALS:
        return {"kind": "fixed_binary", "width": struct.calcsize(_INTERVALS[head])}
    if head == "d":
        from decimal import Decimal

        precision, scale, bits, *_ = *map(int, rest.split(",")), 128
        if not 0 < precision <= {32: 9, 64: 18, 128: 38, 256: 76}.get(bits, 0) or not -128 <= scale <= 127:
            raise ValueError(f"Arrow has no {field}")
        return {"kind": "decimal", "width": bits // 8, "cls": Decimal, "precision": precision, "scale": scale}
    if head[:2] not in _TEMPORAL or head[2:] not in _NANOSECONDS:
        raise ValueError(f"{field.format!r} is not the format of an Arrow type")
    width = 4 if head in ("tdD", "tts", "ttm") else 8
    if field._form.cls is int:
        return {"kind": "int", "width": width}
    return {"kind": _TEMPORAL[head[:2]], "width": width, "unit": _NANOSECONDS[head[2]], "zoned": bool(rest)}


def _usual_hooks(field: Field) -> tuple[_Hook, _Hook]:
    """Some types pass through a simpler form, which is all that the C code knows."""
    if field.format in _INTERVALS:
        return _interval_hooks(field.format)
    if field.format == "w:16" and field.metadata.get("ARROW:extension:name") == "arrow.uuid":
        from uuid import UUID

        return (lambda raw: UUID(bytes=raw)), (lambda value: _of_class(value, UUID).bytes)
    if field.format[:2] == "ts" and field._form.cls is not int and (name := field.format[4:]) not in ("", "UTC"):
        return (lambda at: datetime.astimezone(at, zone(name))), None
    return None, None


def _interval_hooks(format: str) -> tuple[_Hook, _Hook]:
    layout = struct.Struct(_INTERVALS[format])

    def decode(raw: bytes) -> Interval:
        parts = layout.unpack(raw)
        return Interval(0, parts[0], parts[1] * 10**6) if format == "tiD" else Interval(*parts)

    def encode(value: object) -> bytes:
        months, days, nanoseconds = _of_class(value, Interval)
        parts = {"tiM": [months], "tiD": [days, nanoseconds // 10**6], "tin": [months, days, nanoseconds]}
        try:
            if decode(raw := layout.pack(*parts[format])) == value:
                return raw
        except struct.error:
            pass
        raise ValueError(f"{value} does not fit an interval of the format {format}")

    return decode, encode


def _of_class(value: object, cls: type) -> Any:
    if not isinstance(value, cls):
        raise TypeError(f"expected {cls.__name__}, but got {type(value).__name__}")
    return value


@cache
def zone(name: str) -> tzinfo:
    """Takes a name such as Europe/Oslo, or an offset such as +05:30."""
    if name[0] in "+-":
        digits = name[1:].replace(":", "")
        return timezone(int(name[0] + "1") * timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0)))
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)


def _then(first: _Hook, second: _Hook) -> _Hook:
    if not first or not second:
        return first or second
    return lambda value: None if (between := first(value)) is None else second(between)
