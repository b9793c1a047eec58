"""A task of each eval type. An exception that leaves one fails the call, at the current row or key."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ._codecs import tuple_codec
from ._column import Batch
from ._declaration import INPUT, Passed, Run
from ._native import Codec, begin, call_scalar, call_table, groups, put, put_column, put_columns, put_error, read
from ._results import flat

# What `read` gives: each row in its struct's form, the first field of each, or Views of many.
ROW, FIRST, VIEW = range(3)

NO_COLUMNS = tuple_codec([])


class Key(NamedTuple):
    """The struct of the key columns, and ROW or FIRST."""

    codec: Codec
    shape: int


def by_row(function: Callable[..., object], passed: Passed, result: Codec, table: bool = False) -> Run:
    """A scalar, or a table function."""

    def run(phase: int) -> None:
        begin(result)
        (call_table if table else call_scalar)(function, *passed)

    return run


def by_batch(function: Callable[..., object], arguments: Codec, result: Codec) -> Run:
    def run(phase: int) -> None:
        begin(result)
        for view in read(INPUT, arguments, VIEW):
            column = flat(function(*view.columns()), result.field)
            if len(column) != len(view):
                raise ValueError(f"it must give one value for each row, but gave {len(column)} for {len(view)}")
            put_column(column)

    return run


def whole_stream(call: Callable[[], Any], emit: Callable[[Any], object], result: Codec) -> Run:
    """A map_iter, or a scalar_iter."""

    def run(phase: int) -> None:
        begin(result)
        emit(call())

    return run


def aggregate(call: Callable[[], object], result: Codec) -> Run:
    """`call` reads the current group, and gives its value."""

    def run(phase: int) -> None:
        begin(result)
        for _ in groups(INPUT, NO_COLUMNS, ROW):
            try:
                put(call())
            except Exception as error:  # noqa: BLE001
                put_error(error)

    return run


def by_key(key: Key, calls: dict[int, Callable[[Any], Any]], emit: Callable[[Any], object], result: Codec) -> Run:
    """A grouped map or a stateful function. For each stream in turn, its call takes each key and gives rows or None."""

    def run(phase: int) -> None:
        begin(result)
        for stream, call in calls.items():
            for value in groups(stream, *key):
                emit(call(value))

    return run


def columns_emitter(result: Codec) -> Callable[[Iterable[object]], None]:
    def emit(columns: Iterable[object]) -> None:
        for column in columns:
            if not put_column(flat(column, result.field)):
                return

    return emit


def batches_emitter(result: Codec) -> Callable[[Any], None]:
    """Takes a Batch, several or None."""
    fields = result.field.children
    names = tuple(field.name for field in fields)

    def emit(batches: Any) -> None:
        for batch in () if batches is None else [batches] if isinstance(batches, Batch) else batches:
            if not isinstance(batch, Batch):
                raise TypeError(f"expected a Batch, but got {type(batch).__name__}")
            if not batch:
                continue
            if sorted(batch._names) != sorted(names):
                raise ValueError(f"the schema has the columns {list(names)}, but a Batch has {list(batch._names)}")
            columns = batch._columns if batch._names == names else [batch[name] for name in names]
            if not put_columns(list(map(flat, columns, fields)), len(batch)):
                return

    return emit
