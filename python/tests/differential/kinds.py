"""The kinds of values that a column can hold."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Kind:
    name: str
    python: type
    types: tuple[pa.DataType, ...]
    """Those that files of one dataset may mix. The first holds every value, and every writer takes it."""
    nth: Callable[[int], Any]
    """Gives a value for any integer."""
    parse: Callable[[str], Any]
    """Reads wasmudf's text."""


_WORDS = ("ab", "", "abc", "a b", "Ab", 'say "x"', "x,y;z", "two\nlines", "§ °", " pad ", "a/b=c%", "long prefix " * 4)


def _word(n: int) -> str:
    """None looks like a number, and each fits every encoding that is drawn."""
    turn, i = divmod(2 * abs(n) - (n < 0), len(_WORDS))
    return _WORDS[i] + (f"w{turn}" if turn else "")


def _odd_word(n: int) -> str:
    """UTF-16 would order these otherwise, and a zero byte could pass for padding."""
    return {2: "é" * 1000, -7: "é" * 1000 + "!"}.get(n) or _word(n // 5) + ("", "\0", "\0\0", "\uffff", "😀")[n % 5]


def _nest(n: int) -> list[Any]:
    items = [None, {"x": n, "y": None}, {"x": None, "y": _word(n)}, {"x": -n, "y": "y"}]
    return items[n % 3 : n % 5]


def _instant(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def _timestamp(unit: str, zone: timezone | None) -> Kind:
    start = datetime(1970, 1, 1, 0, 0, 7, tzinfo=zone)
    stored = pa.timestamp(unit, zone and "UTC")
    return Kind(str(stored), datetime, (stored,), lambda n: start + timedelta(minutes=30 * n), _instant)


_INTEGERS = (pa.int64(), pa.int32(), pa.int16(), pa.int8(), pa.uint32(), pa.uint16(), pa.uint8())
_FLOATS = (pa.float64(), pa.float32())
_DECIMALS = (pa.decimal128(12, 2), pa.decimal128(9, 2), pa.decimal128(30, 4), pa.decimal64(12, 2), pa.decimal256(40, 2))
_STRINGS = (pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string()))
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_LISTS = (pa.list_(pa.int64()), pa.large_list(pa.int32()))
_PAIR = pa.struct({"x": pa.int64(), "y": pa.string()})

# Fractions are quarters, so that sums are exact in any order and results can be compared to the bit.
INTEGER = Kind("integer", int, _INTEGERS, int, int)
FLOAT = Kind("float", float, _FLOATS, lambda n: n / 4, float)
DECIMAL = Kind("decimal", Decimal, _DECIMALS, lambda n: Decimal(n) / 4, Decimal)
TEXT = Kind("text", str, _STRINGS, _word, str)
BOOL = Kind("bool", bool, (pa.bool_(),), lambda n: n % 2 == 1, {"true": True, "false": False}.__getitem__)
DATE = Kind("date", date, (pa.date32(),), lambda n: date(1970, 1, 1) + timedelta(n % 200_000 - 3), date.fromisoformat)
TIMESTAMP = _timestamp("us", None)
INSTANT = _timestamp("us", timezone.utc)
OTHER_UNITS = (_timestamp("s", None), _timestamp("ms", timezone.utc), _timestamp("ns", None))

EXTREME = Kind("extreme integer", int, (pa.int64(),), lambda n: 2**63 + n if n < 0 else n - 2**63, int)
UNSIGNED = Kind("unsigned", int, (pa.uint64(),), lambda n: n % 2**64, int)
BINARY = Kind("binary", bytes, _BINARIES, lambda n: _word(n).encode("utf-16-be"), lambda t: bytes.fromhex(t[2:]))
LIST = Kind("list", list, _LISTS, lambda n: [n // 3] * (n % 3), json.loads)
STRUCT = Kind("struct", dict, (_PAIR,), lambda n: {"x": n // 3, "y": _word(n % 3)}, json.loads)

ODD_TEXT = Kind("odd text", str, _STRINGS, _odd_word, str)
TIME = Kind("time", time, (pa.time64("us"),), lambda n: time(n % 24, n // 24 % 60, 0, 250), time.fromisoformat)
NEST = Kind("list of structs with nulls", list, (pa.list_(_PAIR), pa.large_list(_PAIR)), _nest, json.loads)
# Two of the large ones overflow a sum. None is negative, so it makes no difference where a group is cut.
HEAVY = Kind("heavy", int, (pa.int64(),), lambda n: 2**62 if n % 40 == 2 else abs(n), int)

# These reach a function through a cast.
WHOLE_FLOAT = Kind("whole float", float, (*_FLOATS, pa.int16()), float, float)
WHOLE_DECIMAL = Kind("whole decimal", Decimal, (*_DECIMALS, pa.int16()), Decimal, Decimal)
WHOLE_TEXT = Kind("whole number as text", str, _STRINGS, str, str)
FLOAT_TEXT = Kind("float as text", str, _STRINGS, lambda n: str(n / 4), str)
