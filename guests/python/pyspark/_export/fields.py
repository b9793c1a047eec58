"""Spark's types as fields, and the forms that PySpark gives their values."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from wasmudf.guest import _boot_zone
from wasmudf.guest._errors import DeclarationError
from wasmudf.guest._field import Field

from ..errors import ParseException
from ..sql import types as t
from ..sql._row import row_class

_FORMATS = {
    t.NullType: "n",
    t.BooleanType: "b",
    t.ByteType: "c",
    t.ShortType: "s",
    t.IntegerType: "i",
    t.LongType: "l",
    t.FloatType: "f",
    t.DoubleType: "g",
    t.StringType: "u",
    t.BinaryType: "z",
    t.DateType: "tdD",
    t.TimeType: "ttu",
    t.TimestampType: "tsu:UTC",
    t.TimestampNTZType: "tsu:",
    t.DayTimeIntervalType: "tDu",
}


def declared(kind: object, what: str) -> Field:
    """Takes a DataType or its DDL. `what` names it in errors."""
    try:
        return _field("", t.DataType.fromDDL(kind) if isinstance(kind, str) else kind, True)
    except (ParseException, DeclarationError) as error:
        raise DeclarationError(f"{what}: {error}") from None


def declared_row(kind: object, what: str) -> Field:
    field = declared(kind, what)
    if field.format != "+s":
        raise DeclarationError(f'{what} must name its fields, as in "user string, n long"')
    return field._with(nullable=False)


def _field(name: str, kind: object, nullable: bool) -> Field:
    if isinstance(kind, t.StructType):
        return Field(name, "+s", nullable, [_field(each.name, each.dataType, each.nullable) for each in kind])
    if isinstance(kind, t.ArrayType):
        return Field(name, "+l", nullable, [_field("element", kind.elementType, kind.containsNull)])
    if isinstance(kind, t.MapType):
        parts = [_field("key", kind.keyType, False), _field("value", kind.valueType, kind.valueContainsNull)]
        return Field(name, "+m", nullable, [Field("entries", "+s", False, parts)])
    if isinstance(kind, t.DecimalType):
        return Field(name, f"d:{kind.precision},{kind.scale}", nullable)
    if not isinstance(kind, t.DataType):
        raise DeclarationError(f'expected a type such as "string" or StringType(), but found {kind!r}')
    if type(kind) not in _FORMATS or isinstance(kind, t.StringType) and not kind.isUTF8BinaryCollation():
        raise DeclarationError(f"a function cannot give {kind.simpleString()}: give a plain type, and cast it")
    return Field(name, _FORMATS[type(kind)], nullable)


def _everywhere(field: Field, change: Callable[[Field], Field]) -> Field:
    return change(field._with(children=tuple(_everywhere(child, change) for child in field.children)))


def _is_instant(field: Field) -> bool:
    return field.format[:2] == "ts" and bool(field.format[4:])


def as_row(field: Field) -> Field:
    return field._formed(cls=row_class(child.name for child in field.children))


def for_function(field: Field) -> Field:
    """The form in a `udf`, a `udtf` and state: structs are Rows, and instants are local times without a zone."""

    def change(field: Field) -> Field:
        if _is_instant(field):
            return field._with(format=field.format[:4] + "UTC")._formed(decode=_to_local)
        return as_row(field) if field.format == "+s" else field

    return _everywhere(field, change)


def for_processor(field: Field, zone: str) -> Field:
    """The form within a processor's rows: structs are dicts, maps are pairs, and instants are in the session's zone."""

    def change(field: Field) -> Field:
        if _is_instant(field):
            return field._with(format=field.format[:4] + (zone or "UTC"))
        return field._formed(decode=lambda entries: list(entries.items())) if field.format == "+m" else field

    return _everywhere(field, change)


def _to_local(at: datetime) -> datetime:
    if not _boot_zone.current:
        return at.replace(tzinfo=None)
    # Unlike astimezone, this marks the second pass of a repeated hour.
    return datetime.fromtimestamp(at.replace(microsecond=0).timestamp()).replace(microsecond=at.microsecond)


def _from_local(value: object) -> object:
    return value.astimezone(UTC) if _boot_zone.current and isinstance(value, datetime) else _from_utc(value)


def _from_utc(value: object) -> object:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and value.tzinfo is None else value


class Rules(NamedTuple):
    """How PySpark reads what a function gives, which differs by the way that it is sent."""

    match: str
    """Whether a Row's fields go by position or by name."""
    instant: Callable[[object], object]
    rounding: str


ARROW = Rules("position", _from_local, "ROUND_HALF_EVEN")
PICKLE = Rules("position", _from_local, "ROUND_HALF_UP")
PROCESSOR = Rules("name", _from_utc, "ROUND_HALF_EVEN")


def for_result(field: Field, rules: Rules) -> Field:
    """A value of another type is taken where PySpark 4.3 takes it and nothing is lost."""

    def change(field: Field) -> Field:
        if field.format == "+s":
            return field._formed(loose=rules.match)
        if _is_instant(field):
            return field._formed(encode=rules.instant)
        if field.format[:2] == "d:":
            return field._formed(encode=_rounder(int(field.format.partition(",")[2]), rules.rounding))
        if field.format == "+m" and rules is PROCESSOR:
            return field._formed(coerce=lambda pairs: dict(pairs) if isinstance(pairs, list) else pairs)
        return field._formed(coerce=_COERCIONS.get(field.format))

    return _everywhere(field, change)


def _rounder(scale: int, rounding: str) -> Callable[[Any], Any]:
    from decimal import Context, Decimal

    unit, context = Decimal((0, (1,), -scale)), Context(prec=100, rounding=rounding)

    def rounded(value: Any) -> Any:
        # What is too large, or no number, is left for the SDK to refuse.
        fits = isinstance(value, Decimal) and value.is_finite() and value.adjusted() < 40
        return context.quantize(value, unit) if fits else value

    return rounded


def _is_decimal(value: object) -> bool:
    return "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal)


def _integer(value: Any) -> object:
    whole = (isinstance(value, float) or _is_decimal(value)) and float(value).is_integer() and value == int(value)
    return int(value) if whole else value


def _text(value: object) -> object:
    """An address is no value. It is what a str would give for a struct's field `title`, which is its method."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return NotImplemented if text[:1] + text[-1:] == "<>" and " at 0x" in text else text


_COERCIONS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys("csil", _integer),
    **dict.fromkeys("fg", lambda value: float(value) if _is_decimal(value) else value),
    "u": _text,
    "tdD": lambda value: value.date() if isinstance(value, datetime) else value,
}
