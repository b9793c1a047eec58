"""A class with the method rows, as a stateful function."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from datetime import timedelta
from types import NoneType
from typing import Any, NoReturn, get_args

from . import _native
from ._codecs import codec, tuple_codec
from ._declaration import INITIAL, INPUT, TIMERS, Declaration, Request, Run
from ._errors import DeclarationError
from ._field import Field
from ._hints import field_of, hints_of, unwrap
from ._loops import FIRST, by_key
from ._signature import Constants, Input, Output, Part, about, key_of, parts_of
from ._state import MILLISECOND, Context, ListState, MapState, ValueState, Variable, from_milliseconds
from ._stored import StoredList, StoredMap, StoredValue

_KINDS = {ValueState: ("value", StoredValue), ListState: ("list", StoredList), MapState: ("map", StoredMap)}
_THIRD = {"rows": "an Iterator of rows", "initial_state": "one row", "timer": "a datetime"}
_DUE = tuple_codec([codec(Field("at", "tsm:UTC"), "at")])


def _variable(owner: type, name: str, declared: Variable, index: int) -> tuple[dict[str, Any], object]:
    """Gives its entry in the manifest, and what takes its place in the class."""
    kind, stored = _KINDS[type(declared)]
    if not hasattr(declared, "__orig_class__"):
        raise DeclarationError("it needs its type, as in ValueState[int]() or MapState[str, int]()")
    # This resolves the names in quotes.
    holder = type(name, (), {"__annotations__": {name: declared.__orig_class__}, "__module__": owner.__module__})
    *key, value = (field_of(hint, restored=True) for hint in get_args(hints_of(holder)[name]))
    if any(field.nullable for field in (*key, value)):
        raise DeclarationError("it cannot hold None itself, though a field of what it holds can")
    ttl = declared._ttl
    if ttl is not None and (not isinstance(ttl, timedelta) or ttl < MILLISECOND or ttl % MILLISECOND):
        raise DeclarationError("its ttl must be a positive timedelta of whole milliseconds")
    entry = {"name": name, "kind": kind, "key": key and key[0], "value": value, "ttl_ms": ttl and ttl // MILLISECOND}
    key_codec = codec(key[0], f"{name}[key]") if key else None
    return {part: it for part, it in entry.items() if it}, stored(index, kind, key_codec, codec(value, name))


def _variables(cls: type) -> tuple[list[dict[str, Any]], type]:
    """Gives their entries, and a subclass that has the sandbox's variables."""
    entries: list[dict[str, Any]] = []
    body: dict[str, Any] = {"__module__": cls.__module__}
    members = {name: (base, member) for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    for name, (base, member) in members.items():
        if isinstance(member, Variable):
            with about(f"variable {name}"):
                entry, body[name] = _variable(base, name, member, len(entries))
            entries.append(entry)
    return entries, type(cls.__name__, (cls,), body)


def _method(cls: type, name: str) -> tuple[Part, Part, Constants, Part]:
    """Gives its key, the parameter after that, its constants and its result."""
    parts, result = parts_of(getattr(cls, name), skip=1, result=name == "rows")
    if len(parts) < 3 or unwrap(parts[0].hint)[0] is not Context or (parts[2].kind == "iterator") != (name == "rows"):
        raise DeclarationError(f"it must take a Context, the key and {_THIRD[name]}")
    gives_rows = unwrap(result.hint)[0] is not NoneType
    if name == "initial_state" and (gives_rows or inspect.isgeneratorfunction(getattr(cls, name))):
        raise DeclarationError("it can give no rows, and must return None")
    return parts[1], parts[2], Constants(parts[3:]), result


def _no_timers(*time: int) -> NoReturn:
    raise RuntimeError("timers need a method `timer` in the exported class")


def _context(request: Request, timers: bool) -> Context:
    clocks = (None if at is None else from_milliseconds(at) for at in (request.processing_time, request.watermark))
    context = Context(*clocks)
    calls: Any = (_native.set_timer, _native.delete_timer, _native.timers) if timers else [_no_timers] * 3
    context._set, context._delete, context._list = calls
    return context


def declare_stateful(cls: type, options: dict[str, Any]) -> Declaration:
    state, stored = _variables(cls)
    schema = options.pop("schema", None)
    constants: dict[str, Constants] = {}
    inputs: dict[str, Input] = {}
    outputs: list[Output] = []
    for name in [name for name in _THIRD if hasattr(cls, name)]:
        with about(f"method {name}"):
            own_key, third, constants[name], result = _method(cls, name)
            if name == "rows":
                key_hint, (key_fields, key) = own_key.hint, key_of(own_key)
            if own_key.hint != key_hint or constants[name].fields not in ([], constants["rows"].fields):
                raise DeclarationError("it must take the same key as rows, and all of its constants or none")
            if name != "timer":
                inputs[name] = Input(third, INPUT if name == "rows" else INITIAL)
            if unwrap(result.hint)[0] is not NoneType:
                outputs.append(Output(result, schema))
    if not outputs or (outputs[0].field, outputs[0].batches) != (outputs[-1].field, outputs[-1].batches):
        raise DeclarationError(
            "the methods rows and timer must give rows of one type, though one of them may give None"
        )
    timers = "timer" in constants

    def bind(request: Request) -> Run:
        processor, context = stored(), _context(request, timers)
        methods = {name: each.given(request, getattr(processor, name)) for name, each in constants.items()}
        readers = {name: each.reader(request, False) for name, each in inputs.items()}
        on_rows, rows = methods["rows"], readers["rows"]

        def on_initial(key: object) -> None:
            for row in readers["initial_state"]():
                methods["initial_state"](context, key, row)

        def on_timer(key: object) -> Any:
            return methods["timer"](context, key, next(_native.read(TIMERS, _DUE, FIRST)))

        calls: dict[int, Callable[[Any], Any]] = {INITIAL: on_initial} if "initial_state" in methods else {}
        calls[INPUT] = lambda key: on_rows(context, key, rows())
        if timers:
            calls[TIMERS] = on_timer
        return by_key(key, calls, *outputs[0].writer(request, [inputs["rows"]], constants["rows"]))

    declared = {"key": key_fields, "input": inputs["rows"].field, "constants": constants["rows"].fields}
    if "initial_state" in inputs:
        declared["initial"] = inputs["initial_state"].field
    eval_type = "stateful_init" if "initial" in declared else "stateful"
    return Declaration(eval_type, bind, cls, state=state, timers=timers, result=outputs[0].field, **declared)
