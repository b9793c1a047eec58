"""Each type, in and out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, TypedDict
from uuid import UUID

import numpy as np
from wasmudf.guest import (
    Arrow,
    AsBytes,
    Batch,
    Column,
    Context,
    Field,
    Float32,
    Int8,
    Interval,
    ListState,
    MapState,
    NaiveDatetime,
    Name,
    Precision,
    UInt64,
    ValueState,
    export,
)


@export
def shown(v: Any | None) -> str:
    return repr(v)


@export(schema=lambda columns: columns)
def rebuilt(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    return rows


@export(schema=lambda columns: columns)
def in_slices(batches: Iterator[Batch]) -> Iterator[Batch]:
    for batch in batches:
        yield from (batch[:1], batch[1:2].take(range(len(batch[1:2]))), batch[2:])


@dataclass(frozen=True)
class Point:
    x: Int8
    y: list[str | None] | None = None


class Swapped(NamedTuple):
    y: list[str]
    x: int


class Keyed(TypedDict):
    k: Literal["a", "b"]


def evaluator(hint):
    """Makes a function that gives the value of a Python expression as this type."""

    def evaluate(text):
        return eval(text)

    evaluate.__annotations__ = {"text": str, "return": hint}
    return evaluate


as_int8 = export(evaluator(Int8))
as_uint64 = export(evaluator(UInt64))
as_float = export(evaluator(float))
as_float32 = export(evaluator(Float32))
as_bool = export(evaluator(bool))
as_text = export(evaluator(str))
as_decimal = export(evaluator(Annotated[Decimal, Precision(5, 2)]))
as_date = export(evaluator(date))
as_instant = export(evaluator(Annotated[datetime, Arrow("tsm:UTC")] | None))
as_naive = export(evaluator(Annotated[datetime, Arrow("tsn:")]))
as_pair = export(evaluator(Annotated[list[int | None], Arrow("+w:2")]))
as_point = export(evaluator(Point))
as_map = export(evaluator(dict[str, Point]))


@export
def column_of(v: Column[float], text: str) -> Column[int]:
    return eval(text)


@export
def about_column(v: Column[Any], text: str) -> str:
    return str(eval(text))


kept = []


@export
def first_view(v: Iterator[Column[int]]) -> int:
    """Reads an array after its batch, its group and its column have gone."""
    kept.extend(np.asarray(column) for column in v)
    return int(kept[0][0])


@export(schema=lambda columns, name: [*columns, Field.of(name, Float32)])
def halved(key: None, group: Batch, name: str) -> Batch:
    return Batch({name: group["v"].to_numpy().astype(np.float32) / 2, **group})


@export
def varying(a: int, b: int = 2, c: int = 3, *more: Any, last: str = "z") -> str:
    return repr((a, b, c, more, last))


@dataclass(slots=True)
class Everything:
    flags: tuple[bool, ...]
    nothing: None
    big: UInt64
    amount: Annotated[Decimal, Precision(76, 3)]
    times: dict[date, time | None]
    clock: NaiveDatetime
    at: Annotated[datetime, Arrow("tsu:Europe/Oslo")]
    span: timedelta
    gap: Interval
    id: UUID
    pair: Annotated[list[Point | None], Arrow("+w:2")]
    tags: frozenset[bytes]
    keyed: Annotated[Keyed, Name("a key")]
    ratio: Annotated[Fraction, AsBytes(lambda ratio: str(ratio).encode(), lambda raw: Fraction(raw.decode()))]


EVERYTHING = Everything(
    (True, False),
    None,
    2**64 - 1,
    Decimal("-" + "9" * 73 + ".999"),
    {date.min: time.max, date.max: None},
    datetime.max,
    datetime(1969, 12, 31, 23, 59, 59, 1, UTC),
    timedelta(microseconds=-1),
    Interval(-1, 2, -3),
    UUID(int=2**127 + 1),
    [None, Point(-128, ["é" * 20000, None])],
    frozenset([b"", b"\0"]),
    {"k": "b"},
    Fraction(1, 3),
)


class Step(NamedTuple):
    code: str


class Answer(NamedTuple):
    answer: str


@export
class Stateful:
    """Evaluates each row's expression."""

    value = ValueState["Everything"]()
    count = ValueState[Int8]()
    items = ListState[int]()
    entries = MapState[str, Everything]()

    def rows(self, ctx: Context, key: int, rows: Iterator[Step]) -> Iterator[Answer]:
        for row in rows:
            try:
                yield Answer(str(eval(row.code, {**globals(), "self": self, "ctx": ctx})))
            except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
                yield Answer(f"{type(error).__name__}: {error}")
