"""A job as SQL: on DuckDB's built-in functions, or on the guest's through the extension."""

from datetime import timedelta
from typing import Any

import duckdb
import pyarrow as pa

from .job import OVERFLOWING, Call, Constant, Expression, Job, Query
from .model import PARAMETERS

# `row` numbers the input, and `seq` the rows in the order of the groups.
_BUILT_IN = {
    "gcd": "gcd({0}, {1})",
    "safe_div": "{0} // nullif({1}, 0)",
    "greet": "'hello, ' || coalesce({0}, 'stranger')",
    "add": "{0} + {1}",
    "running_total": "if({0} IS NULL, NULL, sum({0}) OVER (ORDER BY row))::BIGINT",
    "mean": "avg({0}) {over}",
    "average": "avg({0}) {over}",
    "median": "median({0}) {over}",
    "total": "coalesce(sum({0}) {over}, 0)::BIGINT",
    "checked_sum": "try_cast(coalesce(sum({0}) {over}, 0) AS BIGINT)",
    "first": "arg_min_null({0}, seq) {over}",
    "weighted_mean": "if(sum({1} + 0 * {0}) {over} > 0, sum({0} * {1}) {over} / sum({1} + 0 * {0}) {over}, 0)",
    "dot": "coalesce(sum({0} * {1}) {over}, 0)",
    "joined": "coalesce(list_aggr([e.x FOR e IN list_sort(list({{n: seq, x: {0}}}) {over})], 'string_agg', {1}), '')",
    "most_common": "list_mode(list_sort(list({0}) {over}))",
    "residues": "coalesce(list_unique(list({0} & 255) {over}), 0)::BIGINT",
    "split_words": "list_filter(string_split({0}, ' '), lambda word: word <> '')",
}
_EXTENSION = {
    "first": "udf_first({0} ORDER BY seq) {over}",
    "joined": "coalesce(udf_joined({0}, {1} ORDER BY seq) {over}, '')",  # an empty frame has no constants
}
_READINGS = "(SELECT * REPLACE (id::BIGINT AS id, v::DOUBLE AS v) FROM {})"


class _Select:
    """Each nested call adds a column to the source, as SQL cannot put a window inside an aggregate."""

    def __init__(self, extension: bool) -> None:
        self.extension = extension
        self.source = "input"
        self.added = 0

    def call(self, call: Call, over: str = "") -> str:
        arguments = [self.argument(given) for given in call.arguments]
        if self.extension:
            plain = f"udf_{call.function}({', '.join(arguments)}) {over}"
            return _EXTENSION[call.function].format(*arguments, over=over) if call.function in _EXTENSION else plain
        types = [{float: "DOUBLE", str: "VARCHAR"}.get(to, "BIGINT") for to in PARAMETERS[call.function]]
        return _BUILT_IN[call.function].format(*(f"({a})::{t}" for a, t in zip(arguments, types)), over=over)

    def argument(self, expression: Expression) -> str:
        if not isinstance(expression, Call):
            return str(expression)
        value = self.call(expression)
        self.added += 1
        self.source = f"(SELECT *, {value} AS nested{self.added} FROM {self.source})"
        return f"nested{self.added}"

    def aggregates(self, query: Query, over: str = "") -> list[str]:
        items = []
        for alias, call in query.calls.items():
            value = self.call(call, over)
            items.append(f"{value} AS {alias}")
            if query.null_on_error:
                items.append(f"if({call == OVERFLOWING} AND ({value}) IS NULL, 'overflow', NULL) AS {alias}_error")
        return items

    def fails(self, expression: Expression) -> str:
        if isinstance(expression, str | Constant):
            return "false"
        causes = [self.fails(argument) for argument in expression.arguments]
        if expression.function == "safe_div":
            a, b = map(self.argument, expression.arguments)
            causes.append(f"({a} IS NOT NULL AND ({b})::BIGINT = 0)")
        return f"({' OR '.join(causes)})"


def _order(columns: list[tuple[str, bool]]) -> list[str]:
    return [f"{name} {'DESC NULLS LAST' if descending else 'NULLS FIRST'}" for name, descending in columns]


def _numbered(source: str, query: Query) -> str:
    order = [*_order([(key, False) for key in query.keys] + query.order), "row"]
    return f"(SELECT *, row_number() OVER (ORDER BY {', '.join(order)}) AS seq FROM {source})"


def _bound(offset: Any, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    if not offset:
        return "CURRENT ROW"
    size = f"INTERVAL {abs(offset) // timedelta(seconds=1)} SECONDS" if isinstance(offset, timedelta) else abs(offset)
    return f"{size} {'FOLLOWING' if offset == abs(offset) else 'PRECEDING'}"


def _over(job: Job) -> str:
    query = job.query
    # An offset from an extreme integer leaves its type.
    by = [(name + "::HUGEINT" * (job.input.kinds[name].python is int), descending) for name, descending in query.order]
    partition = f"PARTITION BY {', '.join(query.keys)}" if query.keys else ""
    order = "seq ROWS" if query.shape == "frame" else f"{_order(by)[0]} RANGE"
    first, last = _bound(query.window[0], "PRECEDING"), _bound(query.window[1], "FOLLOWING")
    return f"OVER ({partition} ORDER BY {order} BETWEEN {first} AND {last})"


def statement(job: Job, extension: bool) -> str:
    query, select = job.query, _Select(extension)
    items = list(job.input.columns if query.keep is None else query.keep)
    readings = _numbered(_READINGS.format("input"), query)
    match query.shape:
        case "scalar":
            for alias, call in query.calls.items():
                if query.null_on_error:
                    fails = select.fails(call)
                    items.append(f"if({fails}, NULL, {select.call(call)}) AS {alias}")
                    items.append(f"if({fails}, 'division by zero', NULL) AS {alias}_error")
                else:
                    items.append(f"{select.call(call)} AS {alias}")
            return f"SELECT {', '.join(items)} FROM {select.source} ORDER BY row"
        case "aggregate":
            items = query.keys + select.aggregates(query)
            source, keys = _numbered(select.source, query), ", ".join(query.keys) or "()"
            return f"SELECT {', '.join(items)} FROM {source} GROUP BY {keys} HAVING count(*) > 0 ORDER BY min(seq)"
        case "frame" | "range":
            items += select.aggregates(query, _over(job))
            return f"SELECT {', '.join(items)} FROM {_numbered(select.source, query)} ORDER BY seq"
        case "split_words":
            words = select.call(query.calls[""])
            source = f"(SELECT *, unnest(range(len({words}))) AS pos, unnest({words}) AS word FROM {select.source})"
            return f"SELECT {', '.join([*items, 'pos', 'word'])} FROM {source} ORDER BY row, pos"
        case "identity":
            return "FROM input ORDER BY row"
        case "keep_positive":
            return f"SELECT id, v FROM {readings} WHERE v > 0 ORDER BY row"
        case "center":
            return f"SELECT id, v - avg(v) OVER (PARTITION BY id) AS v FROM {readings} ORDER BY seq"
        case "head":
            place, count = "row_number() OVER (PARTITION BY id ORDER BY seq)", query.calls[""].arguments[0]
            return f"SELECT id, v FROM {readings} QUALIFY {place} <= {count} ORDER BY seq"
        case "distinct_pages":
            visits = "(SELECT user, count(*) AS n FROM input GROUP BY user, page)"
            return f"SELECT user, count(*) AS pages, max(n) AS top_visits FROM {visits} GROUP BY user ORDER BY user"
    left, right = _READINGS.format("input"), _READINGS.format("other")
    return f"""
        SELECT id, count(*) FILTER (side = 1) AS left_rows, count(*) FILTER (side = -1) AS right_rows,
            coalesce(sum(side * v), 0) AS diff
        FROM (SELECT id, v, 1 AS side FROM {left} UNION ALL SELECT id, v, -1 FROM {right})
        GROUP BY id ORDER BY id NULLS FIRST"""


def result(connection: duckdb.DuckDBPyConnection, job: Job, extension: bool = False) -> pa.Table:
    with connection.cursor() as cursor:
        cursor.register("input", job.input.table())
        if job.right:
            cursor.register("other", job.right.table())
        return cursor.sql(statement(job, extension)).to_arrow_table()
