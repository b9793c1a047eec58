from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from wasmudf.guest import Column, RowError, export


@export
@dataclass
class Average:
    """The mean of the values that are not null, or null if there are none."""

    sum: float = 0.0
    n: int = 0

    def add(self, v: float) -> None:
        self.sum += v
        self.n += 1

    def merge(self, later: Average) -> None:
        self.sum += later.sum
        self.n += later.n

    def result(self) -> float | None:
        return self.sum / self.n if self.n else None


@export
@dataclass
class CheckedSum:
    """The sum of the values that are not null. It fails where that leaves an int64."""

    sum: int = 0

    def add(self, v: int) -> None:
        self.sum += v
        if not -(2**63) <= self.sum < 2**63:
            raise RowError("overflow")

    def merge(self, later: CheckedSum) -> None:
        self.add(later.sum)

    def result(self) -> int:
        return self.sum


@export
@dataclass
class Dot:
    """The sum of a times b over the rows that have both."""

    sum: float = 0.0

    def add(self, a: Column[float], b: Column[float]) -> None:
        products = 0.0
        for x, y in zip(a, b):
            if x is not None and y is not None:
                products += x * y
        self.sum += products

    def merge(self, later: Dot) -> None:
        self.sum += later.sum

    def result(self) -> float:
        return self.sum


@export
@dataclass
class Joined:
    """The texts that are not null, in order, with a separator between them."""

    parts: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.parts.append(text)

    def merge(self, later: Joined) -> None:
        self.parts += later.parts

    def result(self, separator: str) -> str:
        return separator.join(self.parts)


@export
@dataclass
class MostCommon:
    """The most frequent text, and of those the least. It is null if there are none."""

    counts: Counter[str] = field(default_factory=Counter)

    def add(self, text: str) -> None:
        self.counts[text] += 1

    def merge(self, later: MostCommon) -> None:
        self.counts.update(later.counts)

    def result(self) -> str | None:
        return min(self.counts, key=lambda text: (-self.counts[text], text), default=None)


@export
@dataclass
class Residues:
    """How many different low bytes the values have."""

    bits: bytes = b""

    def add(self, v: int) -> None:
        self.include(1 << (v & 0xFF))

    def merge(self, later: Residues) -> None:
        if later.bits:
            self.include(later.mask())

    def result(self) -> int:
        return self.mask().bit_count()

    def mask(self) -> int:
        return int.from_bytes(self.bits, "little")

    def include(self, mask: int) -> None:
        self.bits = (self.mask() | mask).to_bytes(32, "little")
