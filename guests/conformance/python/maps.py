from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from wasmudf.guest import Batch, Rows, export


@export(schema=lambda columns: columns)
def identity(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Gives back its input, whatever the schema."""
    return batches


@dataclass
class Reading:
    id: int | None
    v: float | None


@export
def keep_positive(rows: Iterator[Reading]) -> Iterator[Reading]:
    """Keeps the rows whose v is above 0."""
    return (row for row in rows if row.v is not None and row.v > 0)


@dataclass
class Sample:
    v: float | None


@export
def center(id: int | None, rows: Rows[Sample]) -> list[Reading]:
    """Subtracts the group's mean from each value."""
    values = [row.v for row in rows if row.v is not None]
    mean = sum(values) / max(len(values), 1)
    return [Reading(id, None if row.v is None else row.v - mean) for row in rows]


@export
def head(id: int | None, rows: Iterator[Sample], n: int) -> Iterator[Reading]:
    """Gives the first n rows of each group."""
    return (Reading(id, row.v) for row in islice(rows, max(n, 0)))


@dataclass
class Balance:
    id: int | None
    left_rows: int
    right_rows: int
    diff: float


@export
def reconcile(id: int | None, left: Iterator[Sample], right: Iterator[Sample]) -> Iterator[Balance]:
    """Counts the rows on each side, and subtracts the right sum from the left."""
    left_rows, left_sum = tally(left)
    right_rows, right_sum = tally(right)
    yield Balance(id, left_rows, right_rows, left_sum - right_sum)


def tally(rows: Iterator[Sample]) -> tuple[int, float]:
    count, total = 0, 0.0
    for row in rows:
        count += 1
        total += row.v or 0
    return count, total


class Word(NamedTuple):
    pos: int
    word: str


@export
def split_words(text: str) -> Iterator[Word]:
    """Gives a row for each word. Only spaces part words."""
    for pos, word in enumerate(filter(None, text.split(" "))):
        yield Word(pos, word)
