"""The functions that PySpark's worker and the Python guest both run."""

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from pyspark.sql import Row


def count(key: tuple[Any, ...], rows: Iterator[Row]) -> Iterator[Row]:
    yield Row(key=key[0], n=sum(1 for _ in rows))


def identity(_key: tuple[Any, ...], rows: Iterator[Row]) -> Iterator[Row]:
    return rows


def rebuild(_key: tuple[Any, ...], rows: Iterator[Row]) -> Iterator[Row]:
    return (Row(**row.asDict()) for row in rows)


def plus_one(n: int) -> int:
    return n + 1


def euclid(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


WORD = re.compile(r"[a-z]+")


def words(text: str) -> int:
    return len(WORD.findall(text))


def json_field(text: str) -> str:
    return str(json.loads(text)["user"]["name"])


def weekday(text: str) -> int:
    return datetime.strptime(text, "%Y-%m-%d").weekday()


def with_tax(text: str) -> str:
    return str((Decimal(text) * Decimal("1.19")).quantize(Decimal("0.01")))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


# Each scalar's result, in Spark's words.
SCALARS: dict[Any, str] = {
    plus_one: "long",
    euclid: "long",
    words: "long",
    json_field: "string",
    weekday: "long",
    with_tax: "string",
    sha256: "string",
}
