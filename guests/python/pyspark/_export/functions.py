"""A `udf` as a scalar, and a `udtf` as a table function or a map."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from inspect import Parameter
from operator import itemgetter
from typing import Any

from wasmudf.guest import _loops
from wasmudf.guest._codecs import codec
from wasmudf.guest._declaration import INPUT, Argument, Declaration, Request, Run, argument
from wasmudf.guest._errors import DeclarationError, RowError
from wasmudf.guest._field import ANY, Field, struct_of
from wasmudf.guest._hints import hints_of
from wasmudf.guest._native import Codec, put_rows, read
from wasmudf.guest._signature import Constants, part_of

from ..errors import SkipRestOfInputTableException
from ..sql._row import Row
from ..sql.udf import UserDefinedFunction
from ..sql.udtf import UserDefinedTableFunction
from . import fields


def refuse_options(options: dict[str, Any]) -> None:
    if options:
        raise DeclarationError(f"it takes no option {', '.join(options)}")


def doc_of(target: Any) -> str:
    return inspect.cleandoc(target.__doc__ or "") if hasattr(target, "__name__") else ""


def _names_its_own(function: object) -> bool:
    """A decorator's wrapper without *args may take other parameters than the function that it wraps."""
    return inspect.isfunction(function) and not function.__code__.co_flags & inspect.CO_VARARGS


def _parameters(function: Callable[..., object]) -> list[Parameter]:
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise DeclarationError("it cannot be async")
    try:
        found = inspect.signature(function, follow_wrapped=not _names_its_own(function)).parameters.values()
    except ValueError:  # as for some built-in functions
        return [Parameter("values", Parameter.VAR_POSITIONAL)]
    return [parameter for parameter in found if parameter.kind is not Parameter.VAR_KEYWORD]


def _arguments(parameters: list[Parameter]) -> list[Argument]:
    return [argument(Field(parameter.name, ANY), parameter) for parameter in parameters]


def _result(field: Field, use_arrow: bool | None) -> Codec:
    return codec(fields.for_result(field, fields.PICKLE if use_arrow is False else fields.ARROW), "result")


def declare_scalar(udf: UserDefinedFunction, options: dict[str, Any]) -> Declaration:
    refuse_options(options)
    args, result = (
        _arguments(_parameters(udf.func)),
        _result(fields.declared(udf._returns, "returnType"), udf._use_arrow),
    )

    def bind(request: Request) -> Run:
        return _loops.by_row(udf.func, request.passed(args, fields.for_function), result)

    volatile = {} if udf.deterministic else {"volatile": True}
    return Declaration("scalar", bind, udf.func, args=args, result=result.field, doc=doc_of(udf.func), **volatile)


def declare_table(udtf: UserDefinedTableFunction, options: dict[str, Any]) -> Declaration:
    cls, key = udtf.func, options.pop("key", None)
    refuse_options(options)
    if udtf._returns is None:
        raise DeclarationError("it needs a returnType, as `analyze` is not called")
    result = _result(fields.declared_row(udtf._returns, "returnType"), udtf._use_arrow)
    parameters = _parameters(cls.eval)[
        not isinstance(inspect.getattr_static(cls, "eval"), (staticmethod, classmethod)) :
    ]
    parts = {"result": result.field, "doc": doc_of(cls), "volatile": not udtf.deterministic}
    if key is not None or hasattr(cls, "terminate") or any(map(_is_table, parameters)):
        return _Partitions(cls, parameters, result).declare(key, parts)
    args = _arguments(parameters)

    def bind(request: Request) -> Run:
        return _loops.by_row(cls().eval, request.passed(args, fields.for_function), result, table=True)

    return Declaration("table", bind, cls, args=args, **parts)


def _is_table(parameter: Parameter) -> bool:
    return parameter.annotation in (Row, "Row")


class _Partitions:
    """A table function that has an instance for all its input, or for each group, as a table's batch has no end."""

    def __init__(self, cls: Any, parameters: list[Parameter], result: Codec) -> None:
        self._cls, self._parameters, self._result = cls, parameters, result
        self._takes_table = any(map(_is_table, parameters))
        others = [parameter for parameter in parameters if self._takes_table and not _is_table(parameter)]
        hints = hints_of(cls.eval) if others else {}
        for parameter in parameters:
            if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.POSITIONAL_ONLY):
                raise DeclarationError(f"with a Row, a key or `terminate`, parameter {parameter.name} must go by name")
            if parameter in others and parameter.name not in hints:
                raise DeclarationError(f"parameter {parameter.name} is a constant beside a Row, and needs a type hint")
        self._constants = Constants([part_of(hints[parameter.name], parameter) for parameter in others])

    def declare(self, key: object, parts: dict[str, Any]) -> Declaration:
        parts |= {"input": Field("", ANY, False), "constants": self._constants.fields}
        if key is None:
            return Declaration(
                "map_iter",
                lambda request: _loops.whole_stream(self._bind(request), put_rows, self._result),
                self._cls,
                **parts,
            )
        keys = fields.declared_row(key, "key")
        unread = _loops.Key(codec(keys, "key"), _loops.ROW)

        def bind(request: Request) -> Run:
            partition = self._bind(request)
            return _loops.by_key(unread, {INPUT: lambda _: partition()}, put_rows, self._result)

        return Declaration("grouped_map_iter", bind, self._cls, key=keys.children, **parts)

    def _bind(self, request: Request) -> Callable[[], Iterator[object]]:
        columns = request.columns(INPUT)
        rows = codec(fields.for_function(struct_of(columns)), "row")
        values = request.constants(self._constants.codec) if self._constants.fields else ()
        constants = {field.name: value for field, value in zip(self._constants.fields, values)}
        getters = self._getters([column.name for column in columns])

        def partition() -> Iterator[object]:
            instance = self._cls()
            try:
                try:
                    for row in read(INPUT, rows, _loops.ROW):
                        yield from _rows(instance.eval(**{name: get(row) for name, get in getters}, **constants))
                except SkipRestOfInputTableException:
                    pass
                yield from _rows(instance.terminate() if hasattr(instance, "terminate") else None)
            finally:
                if hasattr(instance, "cleanup"):
                    instance.cleanup()

        return partition

    def _getters(self, columns: list[str]) -> list[tuple[str, Callable[[Row], object]]]:
        """Without a Row, each parameter takes the column of its name."""
        if self._takes_table:
            return [(parameter.name, lambda row: row) for parameter in self._parameters if _is_table(parameter)]
        for parameter in self._parameters:
            if parameter.name not in columns and parameter.default is Parameter.empty:
                raise RowError(
                    f"eval takes the column {parameter.name}, and the input has {', '.join(columns)}; "
                    f"to take whole rows, write `{parameter.name}: Row`"
                )
        return [(p.name, itemgetter(columns.index(p.name))) for p in self._parameters if p.name in columns]


def _rows(given: Any) -> Any:
    return () if given is None else given
