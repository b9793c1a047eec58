"""What hints can say beyond Python's own types."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypeVar

_T = TypeVar("_T")


class Arrow:
    """Chooses a value's Arrow type by its format string, as in `Annotated[datetime, Arrow("tsm:Europe/Oslo")]`."""

    def __init__(self, format: str) -> None:
        self._format = format


class Precision(Arrow):
    """Gives a decimal's digits in all and after the point, as in `Annotated[Decimal, Precision(10, 2)]`."""

    def __init__(self, digits: int, scale: int) -> None:
        super().__init__(f"d:{digits},{scale}" + (",256" if digits > 38 else ""))


class Name:
    """Gives a field another name in Arrow, as in `order: Annotated[int, Name("order id")]`."""

    def __init__(self, name: str) -> None:
        self._name = name


class AsBytes:
    """Keeps a value of any class as binary, as in `Annotated[Sketch, AsBytes(Sketch.dump, Sketch.load)]`."""

    def __init__(self, to_bytes: Callable[[Any], bytes], from_bytes: Callable[[bytes], Any]) -> None:
        self._to_bytes, self._from_bytes = to_bytes, from_bytes


class Interval(NamedTuple):
    """A stretch of the calendar."""

    months: int = 0
    days: int = 0
    nanoseconds: int = 0


Int8 = Annotated[int, Arrow("c")]
Int16 = Annotated[int, Arrow("s")]
Int32 = Annotated[int, Arrow("i")]
UInt8 = Annotated[int, Arrow("C")]
UInt16 = Annotated[int, Arrow("S")]
UInt32 = Annotated[int, Arrow("I")]
UInt64 = Annotated[int, Arrow("L")]
Float16 = Annotated[float, Arrow("e")]
Float32 = Annotated[float, Arrow("f")]
NaiveDatetime = Annotated[datetime, Arrow("tsu:")]

WHOLE_GROUP = object()

# A plain list[T] is one value of a list column.
Rows = Annotated[list[_T], WHOLE_GROUP]
