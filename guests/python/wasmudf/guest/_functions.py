"""Infers a function's eval type from its type hints."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import itemgetter
from typing import Any, get_args, get_origin

from . import _loops
from ._declaration import INPUT, RIGHT, Argument, Declaration, Request, Run
from ._errors import DeclarationError
from ._hints import unwrap
from ._loops import FIRST, ROW, VIEW
from ._mergeable import declare_mergeable
from ._native import View, read, whole
from ._signature import Constants, Input, Output, Part, argument_of, key_of, part_of, parts_of, result_of
from ._stateful import declare_stateful

_Function = Callable[..., Any]
_ROWS = ("iterator", "rows", "batch")


def declare(target: Any, options: dict[str, Any]) -> Declaration:
    """Each eval type takes its own options out of `options`."""
    if not callable(target):
        raise DeclarationError(
            f"export takes a function or a class, but got {type(target).__name__}; options go by name"
        )
    if not isinstance(target, type):
        declaration = _function(target, options)
    elif hasattr(target, "rows"):
        declaration = declare_stateful(target, options)
    else:
        declaration = declare_mergeable(target)
    if options:
        raise DeclarationError(f"a {declaration.parts['eval_type']} function takes no option {', '.join(options)}")
    doc = target.__doc__ if hasattr(target, "__name__") else None
    # A dataclass without a docstring gets its signature for one.
    if doc and not doc.startswith(f"{target.__name__}("):
        declaration.parts["doc"] = inspect.cleandoc(doc)
    return declaration


def _function(function: _Function, options: dict[str, Any]) -> Declaration:
    parts, result = parts_of(function)
    kinds = [part.kind for part in parts]
    if set(kinds) <= {"value"}:
        return _by_row(function, parts, result, options)
    if kinds[0] == "column":
        return _of_columns(function, parts, result)
    if kinds[0] == "iterator" and not set(kinds[1:]) & set(_ROWS):
        if result.kind in _ROWS and part_of(result.inner).kind != "column":
            return _map(function, parts, result, options)
        return _of_iterator(function, parts, result, options)
    if kinds[0] in _ROWS:
        raise DeclarationError(f"parameter {parts[0].name}: the key comes first; for no key columns, take `key: None`")
    if kinds[1] in _ROWS:
        return _grouped_map(function, parts, result, options)
    raise DeclarationError("its columns or rows must come first, after at most a key, and only constants can follow")


def _by_row(function: _Function, parts: list[Part], result: Part, options: dict[str, Any]) -> Declaration:
    args = list(map(argument_of, parts))
    if result.kind == "value":
        value = result_of(result)
        return Declaration(
            "scalar",
            lambda request: _loops.by_row(function, request.passed(args), value),
            function,
            args=args,
            result=value.field,
        )
    if result.kind not in ("iterator", "rows"):
        raise DeclarationError(
            "a function of single values gives a value or an Iterator of rows; for a batch, take Columns"
        )
    output = Output(result, options.pop("schema", None))
    if output.batches:
        raise DeclarationError("a table function gives rows one by one, and no Batch")

    def bind(request: Request) -> Run:
        return _loops.by_row(function, request.passed(args), output.writer(request, [], Constants([]))[1], table=True)

    return Declaration("table", bind, function, args=args, result=output.field)


def _of_columns(function: _Function, parts: list[Part], result: Part) -> Declaration:
    args = list(map(argument_of, takewhile(lambda part: part.kind == "column", parts)))
    constants = Constants(parts[len(args) :])
    if result.kind not in ("value", "column"):
        raise DeclarationError("a function of Columns gives a Column, or one value for its group")
    value = result_of(result)

    def bind(request: Request) -> Run:
        call, columns = constants.given(request, function), request.passed(args).codec
        if result.kind == "column":
            return _loops.by_batch(call, columns, value)
        return _loops.aggregate(lambda: call(*whole(INPUT, columns).columns()), value)

    eval_type = "scalar" if result.kind == "column" else "grouped_agg"
    return Declaration(eval_type, bind, function, args=args, constants=constants.fields, result=value.field)


def _items(iterator: Part, names: Sequence[str] | None) -> tuple[list[Argument], bool, bool]:
    """Gives the arguments that an iterator holds, whether it has them in tuples, and whether they are Columns."""
    item = unwrap(iterator.inner)[0]
    several = get_origin(item) is tuple and ... not in get_args(item)
    parts = [part_of(hint, iterator.parameter) for hint in (get_args(item) if several else [iterator.inner])]
    if names is None:
        names = [f"{iterator.name}{i + 1}" for i in range(len(parts))] if several else [iterator.name]
    if isinstance(names, str) or len(names) != len(parts):
        raise DeclarationError(f"args= must be a list of {len(parts)} names, one for each column of {iterator.name}")
    if len({part.kind for part in parts}) != 1:
        raise DeclarationError(f"parameter {iterator.name} must hold only Columns, or only values")
    return list(map(argument_of, parts, names)), several, parts[0].kind == "column"


def _of_iterator(function: _Function, parts: list[Part], result: Part, options: dict[str, Any]) -> Declaration:
    args, several, columns = _items(parts[0], options.pop("args", None))
    constants, streams = Constants(parts[1:]), result.kind == "iterator"
    if result.kind != "value" and not (streams and columns):
        raise DeclarationError("it must give one value for its group, or take and give an Iterator of Columns")
    value = result_of(part_of(result.inner) if streams else result)

    def bind(request: Request) -> Run:
        given, passed = constants.given(request, function), request.passed(args).codec

        def call() -> Any:
            if not columns:
                return given(read(INPUT, passed, ROW if several else FIRST))
            tuples = map(View.columns, read(INPUT, passed, VIEW))
            return given(tuples if several else map(itemgetter(0), tuples))

        return (
            _loops.whole_stream(call, _loops.columns_emitter(value), value)
            if streams
            else _loops.aggregate(call, value)
        )

    eval_type = "scalar_iter" if streams else "grouped_agg_iter"
    return Declaration(eval_type, bind, function, args=args, constants=constants.fields, result=value.field)


def _map(function: _Function, parts: list[Part], result: Part, options: dict[str, Any]) -> Declaration:
    rows, constants, output = Input(parts[0], INPUT), Constants(parts[1:]), Output(result, options.pop("schema", None))

    def bind(request: Request) -> Run:
        call, reader = constants.given(request, function), rows.reader(request, False)
        return _loops.whole_stream(lambda: call(reader()), *output.writer(request, [rows], constants))

    return Declaration("map_iter", bind, function, input=rows.field, constants=constants.fields, result=output.field)


def _grouped_map(function: _Function, parts: list[Part], result: Part, options: dict[str, Any]) -> Declaration:
    key_fields, key = key_of(parts[0])
    sides = list(map(Input, takewhile(lambda part: part.kind in _ROWS, parts[1:]), (INPUT, RIGHT)))
    constants, output = Constants(parts[1 + len(sides) :]), Output(result, options.pop("schema", None))
    whole_groups = any(side.whole for side in sides)

    def bind(request: Request) -> Run:
        given = constants.given(request, function)
        left, *right = (side.reader(request, whole_groups) for side in sides)

        def call(key: object) -> Any:
            return given(key, left(), right[0]()) if right else given(key, left())

        return _loops.by_key(key, {INPUT: call}, *output.writer(request, sides, constants))

    common = {"key": key_fields, "input": sides[0].field, "constants": constants.fields, "result": output.field}
    if len(sides) == 2:
        return Declaration("cogrouped_map", bind, function, right=sides[1].field, whole_groups=whole_groups, **common)
    return Declaration("grouped_map" if whole_groups else "grouped_map_iter", bind, function, **common)
