"""Draws the calls of a job, and how its rows are grouped."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from .job import OVERFLOWING, ROUNDED, Call, Constant, Expression, Query
from .kinds import DECIMAL, FLOAT, Kind

MERGEABLE = ("average", "checked_sum", "dot", "joined", "most_common", "residues")
PLAIN = ("mean", "median", "total", "first", "weighted_mean")
SHAPES = {
    "aggregate": 36,
    "frame": 12,
    "range": 16,
    "scalar": 12,
    "split_words": 4,
    "identity": 4,
    "keep_positive": 2,
    "center": 3,
    "head": 3,
    "reconcile": 5,
    "distinct_pages": 3,
}
_MOST_IN_WIDE_FRAMES = 1500
"""The work for a window is the sum of its frames' lengths."""


def _argument(rng: Random, wanted: str, depth: int, may_fail: bool) -> Expression:
    """The columns `a` and `b` hold whole numbers, `v` and `w` fractions, and `page` text."""
    if depth and rng.random() < 0.3:
        return _scalar(rng, wanted if rng.random() < 0.7 else "integer", depth - 1, may_fail)
    return rng.choice({"integer": ["a", "b"], "float": ["v", "w", "v", "a"], "text": ["page"]}[wanted])


def _scalar(rng: Random, gives: str, depth: int, may_fail: bool) -> Call:
    first = _argument(rng, gives, depth, may_fail)
    if gives == "text":
        return Call("greet", (first,))
    second = _argument(rng, gives, depth, may_fail)
    if gives == "float":
        return Call("add", (first, rng.choice([second, second, Constant(-0.5), Constant(3)])))
    function = rng.choice(["gcd", "gcd", "safe_div", "safe_div", "running_total"])
    if function == "running_total":
        return Call(function, (rng.choice("ab"),))
    if rng.random() < 0.3 or (function == "safe_div" and not may_fail):
        second = Constant(rng.choice([-3, 2, 12]))
    return Call(function, (first, second))


def _aggregate(rng: Random, function: str) -> Call:
    if function in ("joined", "most_common"):
        separator = [Constant(rng.choice(["|", "", ", "]))] * (function == "joined")
        return Call(function, (_argument(rng, "text", 2, False), *separator))
    wanted = "integer" if function in ("checked_sum", "residues", "total", "first") else "float"
    count = 2 if function in ("dot", "weighted_mean") else 1
    return Call(function, tuple(_argument(rng, wanted, 2, False) for _ in range(count)))


def _unit(rng: Random, kind: Kind) -> Any:
    """A step of a range over the kind, or 0 if only ties count."""
    if kind.python in (date, datetime):
        return timedelta(days=1) if kind.python is date else timedelta(minutes=rng.choice([20, 30]))
    return {FLOAT: rng.choice([0.25, 0.375]), DECIMAL: Decimal("0.25")}.get(kind, int(kind.python is int))


def _window(rng: Random, unit: Any, wide: bool) -> tuple[Any, Any]:
    reach = rng.choice([3, 20, 300] if wide else [3, 20])
    first, last = sorted(rng.choice([0, rng.randint(-reach, reach), rng.randint(-reach, reach)]) for _ in range(2))
    return tuple(None if wide and rng.random() < 0.25 else offset * unit for offset in (first, last))


def draw_query(rng: Random, shape: str, kinds: dict[str, Kind], rows: int) -> Query:
    query = Query(shape)
    keys = [name for name in ("k1", "k2", "k3", "p", "q") if name in kinds]
    if shape in ("aggregate", "frame", "range", "center", "head") and rng.random() < (
        0.3 if shape == "aggregate" else 0.7
    ):
        query.order = [(name, rng.random() < 0.4) for name in rng.sample(["t", "k3"], rng.choice([1, 1, 2]))]
    if shape == "scalar":
        query.null_on_error = rng.random() < 0.3
        may_fail = query.null_on_error or rng.random() < 0.1
        calls = [_scalar(rng, rng.choice(["integer", "float", "text"]), 3, may_fail) for _ in range(rng.randint(1, 4))]
        if not may_fail and rng.random() < 0.05:
            calls.append(Call("gcd", ("v", "a")))  # a fraction is no integer
    elif shape in ("aggregate", "frame", "range"):
        query.keys = rng.sample(keys, rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))
        functions = rng.choice([MERGEABLE, MERGEABLE[:3], MERGEABLE[:2], PLAIN, MERGEABLE + PLAIN, MERGEABLE + PLAIN])
        if shape == "range" and rows > _MOST_IN_WIDE_FRAMES:  # ties make frames long, however short their reach
            functions = [name for name in functions if name not in ("joined", "most_common", "residues")]
        calls = [_aggregate(rng, function) for function in rng.choices(functions, k=rng.randint(1, 4))]
        if rng.random() < 0.15:
            calls.insert(rng.randint(0, len(calls)), OVERFLOWING)
            query.null_on_error = rng.random() < 0.8
        if rng.random() < 0.15:
            calls.append(ROUNDED)
        if shape == "frame":
            query.window = _window(rng, 1, rows <= _MOST_IN_WIDE_FRAMES)
        if shape == "range":
            query.order = [("t", rng.random() < 0.4)]
            query.window = _window(rng, _unit(rng, kinds["t"]), rows <= _MOST_IN_WIDE_FRAMES)
    else:
        arguments = {"split_words": (_argument(rng, "text", 2, False),), "head": (Constant(rng.choice([1, 3, 100])),)}
        query.keys = {"center": ["id"], "head": ["id"], "reconcile": ["id"], "distinct_pages": ["user"]}.get(shape, [])
        query.calls = {"": Call(shape, arguments.get(shape, ()))}
        return query
    query.calls = {f"r{i}": call for i, call in enumerate(calls)}
    return query


def mentioned(expression: Expression) -> list[str]:
    """The columns and functions in an expression."""
    if isinstance(expression, Call):
        return [expression.function, *(name for argument in expression.arguments for name in mentioned(argument))]
    return [expression] if isinstance(expression, str) else []
