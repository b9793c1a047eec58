"""The Python build of the functions that every SDK implements."""

import math
from collections.abc import Iterator

from wasmudf.guest import Column, RowError, export


@export
def gcd(a: int, b: int) -> int:
    """The greatest common divisor of a and b. It is 0 if both are."""
    return math.gcd(a, b)


@export
def safe_div(a: int, b: int) -> int:
    """Divides a by b, rounding towards zero."""
    if b == 0:
        raise RowError("division by zero")
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


@export
def greet(name: str | None) -> str:
    """Says hello, even to someone with no name."""
    return f"hello, {'stranger' if name is None else name}"


@export
def add(a: Column[float], b: Column[float]) -> Column[float]:
    """The sum of a and b, or null if either is null."""
    return Column(None if x is None or y is None else x + y for x, y in zip(a, b))


@export
def running_total(v: Iterator[Column[int]]) -> Iterator[Column[int]]:
    """The sum of v so far, or null where v is null."""
    total = 0
    for batch in v:
        yield Column([None if x is None else (total := total + x) for x in batch])
