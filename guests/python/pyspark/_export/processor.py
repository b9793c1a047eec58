"""A StatefulProcessor as a stateful function."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

from wasmudf.guest import _native
from wasmudf.guest._codecs import codec, tuple_codec
from wasmudf.guest._declaration import INITIAL, INPUT, TIMERS, Declaration, Request, Run
from wasmudf.guest._errors import DeclarationError, describe
from wasmudf.guest._field import ANY, Field, struct_of
from wasmudf.guest._loops import FIRST, ROW, Key, by_key
from wasmudf.guest._native import Codec, Variable, put_rows, read

from ..errors import PySparkRuntimeError
from ..sql._row import row_class
from ..sql.streaming.stateful_processor import ExpiredTimerInfo, StatefulProcessor, StatefulProcessorHandle, TimerValues
from . import fields
from .functions import doc_of, refuse_options

_DUE = tuple_codec([codec(Field("at", "tsm:UTC")._formed(cls=int), "at")])


class _Variables:
    """Those that `init` asks for. They are learnt from a first call of it, as the manifest must list them."""

    def __init__(self) -> None:
        self.entries: list[dict[str, Any]] = []
        self._made: dict[str, tuple[Variable, list[str]]] = {}

    def declare(self, name: str, kind: str, key: object, value: object, ttl: int | None) -> tuple[Variable, list[str]]:
        if name in self._made:
            raise DeclarationError(f"init asks for the state {name!r} twice")
        if ttl is not None and (type(ttl) is not int or ttl < 0):
            raise DeclarationError(f"state {name!r}: ttlDurationMs must be a whole number, and not negative")
        keys, values = _stored(key, f"{name}[key]") if kind == "map" else None, _stored(value, name)
        self._made[name] = Variable(len(self.entries), kind, keys, values), [f.name for f in values.field.children]
        entry = {"name": name, "kind": kind, "key": keys and keys.field, "value": values.field, "ttl_ms": ttl}
        self.entries.append({part: it for part, it in entry.items() if it})
        return self._made[name]

    def find(self, name: str, *_: object) -> tuple[Variable, list[str]]:
        if name not in self._made:
            raise PySparkRuntimeError(f"the state {name!r} must be asked for in init, each time that it is called")
        return self._made[name]


def _stored(schema: object, label: str) -> Codec:
    field = fields.for_function(fields.declared_row(schema, f"the schema of {label}"))
    return codec(fields.for_result(field, fields.PICKLE)._formed(cls=tuple), label)


def _started(prototype: StatefulProcessor, variable: Callable[..., tuple[Variable, list[str]]]) -> StatefulProcessor:
    """As in Spark, each task has a copy of its own."""
    processor = copy.deepcopy(prototype)
    processor.init(StatefulProcessorHandle(variable, _native))
    return processor


def declare(prototype: StatefulProcessor, options: dict[str, Any]) -> Declaration:
    if not {"key", "returns"} <= options.keys():
        raise DeclarationError('a processor needs both key="user string" and returns="user string, n long"')
    key = fields.declared_row(options.pop("key"), "key")
    result = codec(
        fields.for_result(fields.declared_row(options.pop("returns"), "returns"), fields.PROCESSOR), "result"
    )
    refuse_options(options)
    variables = _Variables()
    try:
        _started(prototype, variables.declare).close()
    except Exception as error:  # noqa: BLE001
        raise DeclarationError(describe(error)) from None
    has_initial = type(prototype).handleInitialState is not StatefulProcessor.handleInitialState
    timer_key = row_class(field.name for field in key.children)

    def bind(request: Request) -> Run:
        def rows_of(stream: int) -> Codec:
            return codec(
                fields.as_row(fields.for_processor(struct_of(request.columns(stream)), request.session_zone)), "row"
            )

        rows, initial = rows_of(INPUT), rows_of(INITIAL)
        keys = Key(codec(fields.for_processor(key, request.session_zone)._formed(cls=tuple), "key"), ROW)
        now = request.processing_time
        clocks = TimerValues() if now is None else TimerValues(now, request.watermark or 0)

        def run(phase: int) -> None:
            processor = _started(prototype, variables.find)

            def on_initial(key: object) -> None:
                for row in read(INITIAL, initial, ROW):
                    processor.handleInitialState(key, row, clocks)

            def on_timer(key: Any) -> object:
                due = ExpiredTimerInfo(next(read(TIMERS, _DUE, FIRST)))
                return processor.handleExpiredTimer(tuple.__new__(timer_key, key), clocks, due)

            calls: dict[int, Callable[[Any], Any]] = {INITIAL: on_initial} if has_initial else {}
            calls[INPUT] = lambda key: processor.handleInputRows(key, read(INPUT, rows, ROW), clocks)
            calls[TIMERS] = on_timer
            by_key(keys, calls, put_rows, result)(phase)
            processor.close()

        return run

    any_rows = Field("", ANY, False)
    parts = {"key": key.children, "input": any_rows, "state": variables.entries, "timers": True, "result": result.field}
    if has_initial:
        parts["initial"] = any_rows
    return Declaration(
        "stateful_init" if has_initial else "stateful", bind, prototype, doc=doc_of(type(prototype)), **parts
    )
