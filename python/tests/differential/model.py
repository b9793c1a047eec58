"""The result of a job in plain Python, as the docs and guests/conformance/README.md define it."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from .job import Call, Columns, Constant, Expression, Job, Query, Refusal

_FAILED = object()
"""Stands for the result of a function that returned an error."""


def _integer(value: Any) -> int:
    if "." in value if isinstance(value, str) else int(value) != value:
        raise Refusal("cannot cast|not a whole number")
    return int(value)


PARAMETERS: dict[str, tuple[Callable[[Any], Any], ...]] = {
    **dict.fromkeys(("gcd", "safe_div"), (_integer, _integer)),
    **dict.fromkeys(("add", "weighted_mean", "dot"), (float, float)),
    **dict.fromkeys(("running_total", "total", "first", "checked_sum", "residues"), (_integer,)),
    **dict.fromkeys(("mean", "median", "average"), (float,)),
    **dict.fromkeys(("greet", "most_common", "split_words"), (str,)),
    "joined": (str, str),
}


def _present(values: list[Any]) -> list[Any]:
    return [value for value in values if value is not None]


def _pairs(a: list[Any], b: list[Any]) -> list[tuple[Any, Any]]:
    return [(x, y) for x, y in zip(a, b) if x is not None and y is not None]


def _mean(v: list[Any]) -> float | None:
    return sum(present) / len(present) if (present := _present(v)) else None


def _dot(a: list[Any], b: list[Any]) -> float:
    return sum((x * y for x, y in _pairs(a, b)), 0.0)


def _weighted_mean(v: list[Any], w: list[Any]) -> float:
    weight = sum(y for _, y in _pairs(v, w))
    return _dot(v, w) / weight if weight > 0 else 0.0


def _checked_sum(v: list[Any]) -> Any:
    return total if (total := sum(_present(v))) < 2**63 else _FAILED


def _most_common(texts: list[Any]) -> str | None:
    counts = Counter(_present(texts))
    return min(counts, key=lambda text: (-counts[text], text), default=None)


_AGGREGATES: dict[str, Callable[..., Any]] = {
    "mean": _mean,
    "average": _mean,
    "median": lambda v: statistics.median(present) if (present := _present(v)) else None,
    "total": lambda v: sum(_present(v)),
    "checked_sum": _checked_sum,
    "first": lambda v: v[0] if v else None,
    "weighted_mean": _weighted_mean,
    "dot": _dot,
    "joined": lambda texts, separators: separators[0].join(_present(texts)) if texts else "",
    "most_common": _most_common,
    "residues": lambda v: len({x % 256 for x in _present(v)}),
}


def _scalar(function: str, *values: Any) -> Any:
    if _FAILED in values:
        return _FAILED
    if function == "greet":
        return "hello, " + ("stranger" if values[0] is None else values[0])
    a, b = values
    if a is None or b is None:
        return None
    if function == "safe_div":
        return math.trunc(Fraction(a, b)) if b else _FAILED
    return math.gcd(a, b) if function == "gcd" else a + b


def _cast(values: list[Any], to: Callable[[Any], Any]) -> list[Any]:
    return [value if value is None or value is _FAILED else to(value) for value in values]


def _arguments(call: Call, columns: Columns) -> list[list[Any]]:
    return [_cast(_evaluate(given, columns), to) for given, to in zip(call.arguments, PARAMETERS[call.function])]


def _evaluate(expression: Expression, columns: Columns) -> list[Any]:
    if isinstance(expression, str):
        return columns[expression]
    if isinstance(expression, Constant):
        return [expression.value] * len(columns["row"])
    arguments = _arguments(expression, columns)
    if expression.function == "running_total":
        totals = accumulate(value or 0 for value in arguments[0])
        return [None if value is None else total for value, total in zip(arguments[0], totals)]
    return [_scalar(expression.function, *values) for values in zip(*arguments)]


def rank(value: Any) -> tuple[Any, ...]:
    """Orders values as keys: null is least, and NaN greatest."""
    if value is None:
        return (0,)
    if isinstance(value, float) and math.isnan(value):
        return (2,)
    if isinstance(value, dict):
        value = list(value.values())
    return (1, tuple(value) if isinstance(value, list) else value)


def key_ranks(columns: Columns, keys: list[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(map(rank, columns[key]) for key in keys))) if keys else [()] * len(columns["row"])


def is_sorted(columns: Columns, keys: list[str]) -> bool:
    return all(a <= b for a, b in pairwise(key_ranks(columns, keys)))


def _groups(columns: Columns, query: Query) -> list[list[int]]:
    if query.sorted and not is_sorted(columns, query.keys):
        raise Refusal("sorted")
    rows = list(range(len(columns["row"])))
    for name, descending in reversed(query.order):
        rows.sort(key=list(map(rank, columns[name])).__getitem__, reverse=descending)
    keys = key_ranks(columns, query.keys)
    groups: dict[tuple[Any, ...], list[int]] = {}
    for row in rows:
        groups.setdefault(keys[row], []).append(row)
    return [groups[key] for key in sorted(groups)]


def _row_frames(size: int, first: int | None, last: int | None) -> Iterator[tuple[int, int]]:
    for i in range(size):
        yield 0 if first is None else max(i + first, 0), size if last is None else max(i + last + 1, 0)


def _range_frames(values: list[Any], descending: bool, first: Any, last: Any) -> Iterator[tuple[int, int]]:
    ascending, size = sorted(map(rank, values)), len(values)

    def edge(value: Any, offset: Any, is_end: bool) -> int:
        if offset and rank(value)[0] == 1:
            value = value - offset if descending else value + offset
        place = (bisect_right if is_end != descending else bisect_left)(ascending, rank(value))
        return size - place if descending else place

    for value in values:
        yield 0 if first is None else edge(value, first, False), size if last is None else edge(value, last, True)


def _take(values: list[Any], rows: Iterable[int]) -> list[Any]:
    return [values[row] for row in rows]


def _kept(columns: Columns, query: Query, rows: Sequence[int]) -> Columns:
    return {name: _take(columns[name], rows) for name in (columns if query.keep is None else query.keep)}


def _results(alias: str, values: list[Any], error: str, query: Query) -> Columns:
    if query.null_on_error:
        errors = [error if value is _FAILED else None for value in values]
        return {alias: [None if value is _FAILED else value for value in values], f"{alias}_error": errors}
    if _FAILED in values:
        raise Refusal(error)
    return {alias: values}


def _scalars(columns: Columns, query: Query) -> Columns:
    result = _kept(columns, query, columns["row"])
    for alias, call in query.calls.items():
        result |= _results(alias, _evaluate(call, columns), "division by zero", query)
    return result


def _aggregates(columns: Columns, query: Query) -> Columns:
    groups = _groups(columns, query)
    result = {key: [columns[key][group[0]] for group in groups] for key in query.keys}
    for alias, call in query.calls.items():
        arguments = _arguments(call, columns)
        values = [_AGGREGATES[call.function](*(_take(a, group) for a in arguments)) for group in groups]
        result |= _results(alias, values, "overflow", query)
    return result


def _windows(columns: Columns, query: Query) -> Columns:
    groups = _groups(columns, query)
    result = _kept(columns, query, [row for group in groups for row in group])
    for alias, call in query.calls.items():
        arguments, values = _arguments(call, columns), []
        for group in groups:
            if query.shape == "frame":
                frames = list(_row_frames(len(group), *query.window))
            else:
                [(name, descending)] = query.order
                frames = list(_range_frames(_take(columns[name], group), descending, *query.window))
            own = [_take(argument, group) for argument in arguments]
            by_frame = {frame: _AGGREGATES[call.function](*(a[slice(*frame)] for a in own)) for frame in set(frames)}
            values += [by_frame[frame] for frame in frames]
        result |= _results(alias, values, "overflow", query)
    return result


def _columns(names: Sequence[str], rows: list[tuple[Any, ...]]) -> Columns:
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def _split_words(columns: Columns, query: Query) -> Columns:
    [texts] = _arguments(query.calls[""], columns)
    split = [enumerate(filter(None, (text or "").split(" "))) for text in texts]
    words = _columns(("from", "pos", "word"), [(row, *word) for row, some in enumerate(split) for word in some])
    return _kept(columns, query, words.pop("from")) | words


def _values_by_id(columns: Columns, query: Query) -> dict[int | None, list[Any]]:
    """The functions that declare their key get it cast before the rows are grouped."""
    columns = columns | {"id": _cast(columns["id"], _integer), "v": _cast(columns["v"], float)}
    return {columns["id"][group[0]]: _take(columns["v"], group) for group in _groups(columns, query)}


def _readings(columns: Columns, query: Query) -> Columns:
    rows: list[tuple[Any, ...]] = []
    if query.shape == "keep_positive":
        readings = zip(_cast(columns["id"], _integer), _cast(columns["v"], float))
        return _columns(("id", "v"), [(key, v) for key, v in readings if v is not None and v > 0])
    for key, values in _values_by_id(columns, query).items():
        if query.shape == "head":
            rows += [(key, v) for v in values[: int(str(query.calls[""].arguments[0]))]]
        else:
            mean = _mean(values)
            rows += [(key, None if v is None else v - mean) for v in values]
    return _columns(("id", "v"), rows)


def _reconcile(left: Columns, right: Columns, query: Query) -> Columns:
    sides, rows = (_values_by_id(left, query), _values_by_id(right, query)), []
    for key in sorted({*sides[0], *sides[1]}, key=rank):
        a, b = (side.get(key, []) for side in sides)
        rows.append((key, len(a), len(b), sum(_present(a), 0.0) - sum(_present(b))))
    return _columns(("id", "left_rows", "right_rows", "diff"), rows)


def _distinct_pages(columns: Columns, query: Query) -> Columns:
    rows = []
    for group in _groups(columns, query):
        visits = Counter(map(str, _take(columns["page"], group)))
        rows.append((columns["user"][group[0]], len(visits), max(visits.values())))
    return _columns(("user", "pages", "top_visits"), rows)


_SHAPES: dict[str, Callable[[Columns, Query], Columns]] = {
    "scalar": _scalars,
    "aggregate": _aggregates,
    "frame": _windows,
    "range": _windows,
    "split_words": _split_words,
    "identity": lambda columns, _: columns,
    "keep_positive": _readings,
    "center": _readings,
    "head": _readings,
    "distinct_pages": _distinct_pages,
}


def result(job: Job) -> Columns:
    """Raises Refusal if the job must fail."""
    if job.right:
        return _reconcile(job.input.columns, job.right.columns, job.query)
    return _SHAPES[job.query.shape](job.input.columns, job.query)
