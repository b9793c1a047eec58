"""Range frames, against DuckDB's."""

import datetime
import decimal
import math
import random
from collections.abc import Callable
from typing import NamedTuple

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import wasmudf

NANOS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}
NANOS |= {"d": 24 * NANOS["h"], "w": 7 * 24 * NANOS["h"]}
INTEGERS = [getattr(pa, f"{sign}int{bits}")() for sign in ("", "u") for bits in (8, 16, 32, 64)]
TIMES = [pa.date32(), *map(pa.timestamp, ("s", "ms", "us", "ns")), pa.timestamp("us", "Europe/Oslo")]
KINDS = [*INTEGERS, pa.float32(), pa.float64(), pa.decimal128(9, 2), pa.decimal128(30, 10), *TIMES, pa.string()]


@pytest.fixture(scope="module")
def m(conformance_wasm):
    with wasmudf.load(conformance_wasm) as module:
        yield module


class Order(NamedTuple):
    """How to draw a column to order by, and offsets from it."""

    draw_value: Callable
    draw_offset: Callable
    """It gives the offset's size, its text, and its magnitude in SQL."""
    sql: str = "t"
    """What DuckDB orders by."""


def integers(kind, rng):
    low = -(2 ** (kind.bit_width - 1)) if pa.types.is_signed_integer(kind) else 0
    high = low + 2**kind.bit_width - 1

    def offset():
        size = rng.choice([-1, 1]) * (rng.randrange(20) + rng.choice([0, 0, 0, (high - low) // 2, high - low - 10]))
        size = max(min(size, 2**63 - 1), 1 - 2**63)
        return size, str(size), str(abs(size))

    values = [low, high - 30, (low + high) // 2 - 15]
    # In the column's own type, DuckDB would overflow.
    return Order(lambda: rng.choice(values) + rng.randint(0, 30), offset, "t::hugeint")


def floats(rng):
    def value():
        odd = [math.nan, math.inf, -math.inf, -0.0, 3e38, -3e38]
        return rng.choice(odd) if rng.random() < 0.2 else rng.randint(-60, 60) / 10

    def offset():
        size = rng.randint(-30, 30) / 10
        return size, str(size), str(abs(size))

    return Order(value, offset)


def decimals(kind, rng):
    def offset():
        size = decimal.Decimal(rng.randint(-30, 30)).scaleb(-rng.choice([0, kind.scale - 1, kind.scale]))
        return size, f"{size:f}", f"{abs(size):f}"

    def value():
        digits = rng.choice([0, 0, 10**kind.precision - 61, 61 - 10**kind.precision]) + rng.randint(-60, 60)
        return decimal.Decimal(f"{digits}e-{kind.scale}")

    return Order(value, offset, f"t::decimal(38, {kind.scale})")


def times(kind, rng):
    tick = NANOS[getattr(kind, "unit", "d")]
    # DuckDB's intervals have no nanoseconds, so there it orders by their count.
    by_count = tick == 1
    units = [unit for unit, nanos in NANOS.items() if nanos >= tick]

    def offset():
        count, unit = rng.randint(-9, 9), rng.choice(units)
        size = count * NANOS[unit]
        return size, f"{count}{unit}", str(abs(size)) if by_count else f"to_microseconds({abs(size) // 1000})"

    def value():
        return sum(rng.randint(-6, 6) * NANOS[unit] for unit in rng.sample(units, rng.randint(1, 2))) // tick

    return Order(value, offset, "epoch_ns(t)" if by_count else "t")


def order_of(kind, rng):
    if kind in INTEGERS:
        return integers(kind, rng)
    if kind in TIMES:
        return times(kind, rng)
    if pa.types.is_string(kind):
        return Order(lambda: "".join(rng.choices("aB é", k=rng.randrange(4))), lambda: (0, "0", "0"))
    return floats(rng) if pa.types.is_floating(kind) else decimals(kind, rng)


def draw_frame(order, rng):
    """Gives the frame as the option's text, and in SQL."""
    ends = sorted([order.draw_offset(), order.draw_offset()])
    texts, sql = [], []
    for (size, text, magnitude), side in zip(ends, ("preceding", "following"), strict=True):
        if rng.random() < 0.2:
            text, bound = "unbounded", f"unbounded {side}"
        elif size == 0 or rng.random() < 0.3 and ends[0][0] <= 0 <= ends[1][0]:
            text, bound = "0", "current row"
        else:
            bound = f"{magnitude} {'preceding' if size < 0 else 'following'}"
        texts.append(text)
        sql.append(bound)
    return ":".join(texts), " and ".join(sql)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_random_frames_equal_duckdbs(m, kind):
    rng = random.Random(str(kind))
    order = order_of(kind, rng)
    database = duckdb.connect(config={"threads": 1})
    database.execute("set TimeZone = 'UTC'")
    for rows in [1, 2, *[8, 40, 150] * 8, 4000]:
        data = pa.table(
            {
                "row": range(rows),
                "id": [rng.choice([0, 0, 0, 0, 1, None]) for _ in range(rows)],
                "t": pa.array([None if rng.random() < 0.1 else order.draw_value() for _ in range(rows)], kind),
                # The sum of such numbers tells which rows it is of.
                "n": pa.array([None if rng.random() < 0.1 else rng.getrandbits(48) for _ in range(rows)], pa.int64()),
            }
        )
        (text, bounds), descending = draw_frame(order, rng), rng.random() < 0.5
        database.register("data", data)
        want = database.execute(f"""
            select coalesce(sum(n) over (
                partition by id order by {order.sql} {"desc nulls last" if descending else "nulls first"}
                range between {bounds}), 0)
            from data order by row""").fetchall()
        options = {"group_by": "id", "order_by": "t:desc" if descending else "t", "range": text, "keep": "row"}
        got = m.run(data, "total(n)", "checked_sum(n)", **options).read_all().sort_by("row")
        for name in ("total", "checked_sum"):
            assert got[name].to_pylist() == [total for (total,) in want], (name, rows, options)


@pytest.mark.parametrize(
    ("values", "pair", "want"),
    [
        (pa.array([1, 2, 4]), (-1, None), [7, 7, 4]),
        (pa.array([0, 1, 2**53 + 1]), ("unbounded", -(2**53) - 1), [0, 0, 1]),
        (pa.array([0, 1e-7, 3e-7]), (-1e-7, 0.0), [1, 3, 4]),
        (pa.array(map(decimal.Decimal, ["0.1", "0.2", "100.2"])), (0.1, decimal.Decimal("1E+2")), [2, 4, 0]),
        (pa.array([0, 7, 15], pa.date32()), (datetime.timedelta(days=-7), 0), [1, 3, 4]),
        (pa.array([0, 1001, 2003], pa.timestamp("ns")), (pd.Timedelta(-1001), datetime.timedelta()), [1, 3, 4]),
        (pa.array([0, 60, 121], pa.timestamp("s")), (0, "1m"), [3, 2, 4]),
    ],
)
def test_a_pair_is_a_range(m, values, pair, want):
    got = m.run(pa.table({"t": values, "n": [1, 2, 4]}), "total(n)", order_by="t", range=pair)
    assert got.read_all()["total"].to_pylist() == want


@pytest.mark.parametrize("wrong", [(1, 2, 3), (True, 2), (math.nan, 0), (datetime.timedelta(-1), 0), 5, ""])
def test_a_wrong_range_is_refused(m, wrong):
    with pytest.raises(wasmudf.UsageError, match="range"):
        m.run(pa.table({"t": [1]}), "total(t)", order_by="t", range=wrong)
