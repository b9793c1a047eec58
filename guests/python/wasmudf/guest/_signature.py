"""The parts of a hinted function's signature, which its eval types share."""

from __future__ import annotations

import collections.abc
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import Parameter
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin

from ._codecs import codec, tuple_codec
from ._column import Batch, Column
from ._declaration import Argument, Request, argument
from ._errors import DeclarationError
from ._field import ANY, Field, struct_of
from ._hints import field_of, hints_of, is_record, spelled, unwrap
from ._loops import FIRST, ROW, VIEW, Key, batches_emitter
from ._native import Codec, put_rows, read, whole
from ._types import WHOLE_GROUP

_ITERATORS = (collections.abc.Iterator, collections.abc.Iterable, collections.abc.Generator)


class Part(NamedTuple):
    """A parameter, or the result. Its kind is value, column, iterator, rows or batch, and `inner` what that holds."""

    parameter: Parameter
    hint: Any
    kind: str
    inner: Any

    @property
    def name(self) -> str:
        return self.parameter.name


_RESULT = Parameter("result", Parameter.POSITIONAL_ONLY)


def part_of(hint: object, parameter: Parameter = _RESULT) -> Part:
    cls, marks, _ = unwrap(hint)
    origin, inner = get_origin(cls) or cls, (get_args(cls) or [Any])[0]
    if origin is Column or origin in _ITERATORS:
        return Part(parameter, hint, "column" if origin is Column else "iterator", inner)
    if any(mark is WHOLE_GROUP for mark in marks):
        return Part(parameter, hint, "rows", inner)
    return Part(parameter, hint, "batch" if cls is Batch else "value", hint)


@contextmanager
def about(what: Part | str) -> Iterator[None]:
    if isinstance(what, Part):
        what = "its result" if what.parameter is _RESULT else f"parameter {what.name}"
    try:
        yield
    except (DeclarationError, ValueError) as error:
        raise DeclarationError(f"{what}: {error}") from None


def parts_of(function: Any, skip: int = 0, result: bool = True) -> tuple[list[Part], Part]:
    """Gives the parameters after the first `skip`, and the result. That may lack a hint unless `result` is set."""
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise DeclarationError("it cannot be async")
    hinted = function
    while isinstance(hinted, functools.partial):
        hinted = hinted.func
    hints = hints_of(hinted if hasattr(hinted, "__name__") else type(hinted).__call__)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind is not p.VAR_KEYWORD][skip:]
    for parameter in parameters:
        if parameter.name not in hints:
            raise DeclarationError(f"parameter {parameter.name} needs a type hint, as in `{parameter.name}: str`")
    if result and "return" not in hints:
        raise DeclarationError("its result needs a type hint, as in `-> str`")
    return [part_of(hints[p.name], p) for p in parameters], part_of(hints.get("return"))


def _is_any(hint: object) -> bool:
    return unwrap(hint)[0] in (Any, object)


def argument_of(part: Part, name: str | None = None) -> Argument:
    """Takes a value or a column. With a name, it is a part of a parameter."""
    with about(part):
        if part.kind not in ("value", "column"):
            raise DeclarationError(f"{spelled(part.hint)} cannot be an argument")
        own = name or part.name
        field = Field(own, ANY) if _is_any(part.inner) else field_of(part.inner)._with(name=own)
        if part.kind == "value":
            return argument(field, None if name else part.parameter)
        declared = argument(field._with(nullable=True), None if name else part.parameter)
        if declared.optional or declared.keyword_only:
            raise DeclarationError("a Column must be positional, and have no default")
        return declared


def result_of(part: Part) -> Codec:
    """Takes a value or a column."""
    with about(part):
        field = field_of(part.inner)
        return codec(field._with(name="", nullable=field.nullable or part.kind == "column"), "result")


class Constants:
    """The parameters whose values are fixed in the call."""

    def __init__(self, parts: Sequence[Part]) -> None:
        codecs = []
        for part in parts:
            with about(part):
                if part.kind != "value" or part.parameter.kind is Parameter.VAR_POSITIONAL:
                    raise DeclarationError("only single values, which are constants, can follow the columns or rows")
                codecs.append(codec(field_of(part.hint)._with(name=part.name), part.name))
        self.codec, self.fields = tuple_codec(codecs), [each.field for each in codecs]
        self._keywords = [part.name for part in parts if part.parameter.kind is Parameter.KEYWORD_ONLY]

    def given(self, request: Request, function: Callable[..., Any]) -> Callable[..., Any]:
        """Gives the function with the constants filled in."""
        if not self.fields:
            return function
        values = request.constants(self.codec)
        cut = len(values) - len(self._keywords)
        positional, named = values[:cut], dict(zip(self._keywords, values[cut:]))
        return lambda *first: function(*first, *positional, **named)


def key_of(part: Part) -> tuple[list[Field], Key]:
    with about(part):
        if part.kind != "value":
            raise DeclarationError("the key comes first; for no key columns, take `key: None`")
        field = field_of(part.hint, part.name)
        if unwrap(part.hint)[0] is NoneType:
            return [], Key(codec(struct_of([])._formed(decode=lambda _: None), part.name), ROW)
        if field.format == "+s" and not field.nullable:
            return list(field.children), Key(codec(field, part.name), ROW)
        return [field], Key(tuple_codec([codec(field, part.name)]), FIRST)


def _row_field(hint: object) -> Field:
    cls = unwrap(hint)[0]
    if cls is Batch or get_origin(cls) is dict and get_args(cls)[0] is str and _is_any(get_args(cls)[1]):
        return Field("", ANY, False)
    if not is_record(cls):
        raise DeclarationError(
            f"a row is a dataclass, a NamedTuple, a TypedDict or a dict[str, Any], but this is {spelled(hint)}"
        )
    return field_of(hint)._with(nullable=False)


class Input:
    """A parameter that takes rows."""

    def __init__(self, part: Part, stream: int) -> None:
        self.whole, self._batches, self._stream = part.kind != "iterator", unwrap(part.inner)[0] is Batch, stream
        with about(part):
            if part.kind == "rows" and self._batches:
                raise DeclarationError("a whole group is one Batch, without Rows")
            self.field = _row_field(part.inner)
            self._codec = None if self.field.format == ANY else codec(self.field, part.name)
        self._label = part.name

    def columns(self, request: Request) -> list[Field]:
        return request.columns(self._stream)

    def reader(self, request: Request, whole_groups: bool) -> Callable[[], Any]:
        """Gives what makes the argument for the current group."""
        stream, rows = self._stream, self._codec or codec(struct_of(self.columns(request)), self._label)
        if not self._batches:
            iterator = functools.partial(read, stream, rows, ROW)
            return (lambda: list(iterator())) if whole_groups and self.whole else iterator
        batch = functools.partial(Batch._of_view, tuple(field.name for field in rows.field.children))
        if whole_groups and self.whole:
            return lambda: batch(whole(stream, rows))
        return lambda: map(batch, read(stream, rows, VIEW))


class Output:
    """A result that is rows. `schema` is the option of `export`."""

    def __init__(self, part: Part, schema: Any) -> None:
        cls = unwrap(part.hint)[0]
        with about(part):
            if part.kind in ("value", "column") and get_origin(cls) is not list:
                raise DeclarationError(f"it must be an Iterator or a list of rows, or a Batch, but is {spelled(cls)}")
            row = get_args(cls)[0] if part.kind == "value" else part.inner
            self.batches, self.field, self._schema = unwrap(row)[0] is Batch, _row_field(row), schema
            if (self.field.format == ANY) != (schema is not None):
                raise DeclarationError(
                    "a Batch or a dict[str, Any] needs export(schema=...), with a row's class or a function that "
                    "gives the fields; other rows take no schema"
                )
            if isinstance(schema, type):
                self.field = _row_field(schema)
            self._codec = None if self.field.format == ANY else codec(self.field, "result")

    def writer(
        self, request: Request, inputs: Sequence[Input], constants: Constants
    ) -> tuple[Callable[[Any], object], Codec]:
        """Gives what emits the function's result, and its codec."""
        result = self._codec
        if result is None:
            fields = list(constants.given(request, self._schema)(*(each.columns(request) for each in inputs)))
            if not all(isinstance(field, Field) for field in fields):
                raise DeclarationError(f"its schema function must give Fields, but gave {fields}")
            request.result = struct_of(fields)
            result = codec(request.result, "result")
        return batches_emitter(result) if self.batches else put_rows, result
