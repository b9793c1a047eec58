"""Exceptions. The test knows these line numbers."""

import sys  # noqa: F401
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from wasmudf.guest import Column, RowError, export


def pick(n):
    return "abc"[n]


def recur(n):
    return recur(n)


def wrap(error):
    try:
        raise error
    except Exception as cause:
        raise ValueError("wrapped") from cause


@export
def attempt(text: str) -> str:
    return eval(text)


class Letter(NamedTuple):
    letter: str


@export
def letters(n: int) -> Iterator[Letter]:
    for i in range(n):
        yield Letter(pick(i))


@export
def picked(v: Column[int]) -> str:
    return pick(v[0])


@export
def picked_by_key(v: int, rows: Iterator[Letter]) -> list[Letter]:
    return [Letter(pick(v))]


@dataclass
class Number:
    v: int


@export
def picked_in_turn(rows: Iterator[Number]) -> Iterator[Letter]:
    return (Letter(pick(row.v)) for row in rows)


@export
@dataclass
class Forgetful:
    n: int = 0
    total = 0

    def add(self, v: int) -> None:
        self.total += v

    def merge(self, later) -> None:
        raise RowError("unreached")

    def result(self) -> int:
        return self.total


@export
@dataclass
class Tally:
    counts: dict[str, dict[int, int]] | None = None

    def add(self, v: int) -> None:
        from collections import Counter

        self.counts = {"all": Counter([v])}

    def merge(self, later) -> None:
        raise RowError("unreached")

    def result(self) -> int:
        return 0
