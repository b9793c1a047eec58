"""The text of a call, as internal/job/calls reads it. Spark's side must know which column meets which parameter."""

import datetime
import decimal
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import pyarrow as pa

from .._errors import InputError, UsageError
from .._function import Function
from ._convert import convert, needs_zone, offered
from ._times import INSTANT
from ._zones import SessionZone

T = TypeVar("T")

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|=>|[^\s'"(),=]+|\S""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None}


class Name(NamedTuple):
    """An argument that is a column."""

    column: str


class Number(NamedTuple):
    """It is passed on as it was spelled."""

    text: str

    def value(self) -> object:
        return (
            float(self.text) if "e" in self.text.lower() else (decimal.Decimal if "." in self.text else int)(self.text)
        )


@dataclass
class Call:
    function: Function
    args: list[object]
    """In the order of the parameters: each a Name, a Call or a constant."""
    alias: str = ""

    def is_volatile(self) -> bool:
        return self.function.volatile or any(isinstance(arg, Call) and arg.is_volatile() for arg in self.args)

    def text(self, zone: SessionZone) -> str:
        """Constants that are times are read in the zone."""
        args = [
            _quoted(arg.column) if isinstance(arg, Name) else arg.text(zone) if isinstance(arg, Call)
            else literal(_in_zone(arg, pa.field(name, declared), zone))
            for arg, name, declared in zip(self.args, parameters(self.function), self.function._parameters, strict=True)
        ]  # fmt: skip
        if (count := self.function._positional) is not None:
            named = zip(parameters(self.function)[count:], args[count:], strict=True)
            args[count:] = [f"{_quoted(name)} => {arg}" for name, arg in named]
        return f"{_quoted(self.function.name)}({', '.join(args)})" + (self.alias and f" as {_quoted(self.alias)}")


def parameters(function: Function) -> tuple[str, ...]:
    return function.arguments + function.constants


def left_for_keywords(function: Function, count: int) -> tuple[str, ...]:
    """Gives the parameters that so many positional arguments do not reach."""
    names = parameters(function)
    if function.repeated is None:
        return names[count:]
    at = names.index(function.repeated)
    return names[count:at] + names[at + 1 :]


def fit(function: Function, args: Sequence[T], keywords: Mapping[str, T]) -> tuple[Function, list[T]]:
    """Gives the function with exactly one parameter for each argument, and the arguments in their order."""
    names, left = parameters(function), left_for_keywords(function, len(args))
    too_many = function.repeated is None and len(args) > len(names)
    missing = any(name not in keywords and name not in function.optional for name in left)
    if too_many or missing or not set(keywords) <= set(left):
        given = ", ".join([f"{len(args)} by position", *keywords])
        raise UsageError(f"the arguments ({given}) do not fit {function.signature}")
    named = [name for name in left if name in keywords]
    if function.optional or function.repeated:
        last = names.index(function.repeated) if function.repeated else len(names)
        places = [min(i, last) for i in range(len(args))] + [names.index(name) for name in named]
        function = replace(
            function,
            arguments=tuple(names[i] for i in places if i < len(function.arguments)),
            optional=(),
            repeated=None,
            _parameters=tuple(function._parameters[i] for i in places),
            _positional=len(args),
        )
    return function, [*args, *(keywords[name] for name in named)]


def parse(text: str, functions: Mapping[str, Function]) -> Call:
    """Its errors are terse. The host has better ones for the same mistakes."""
    tokens = ["", "", *reversed(_TOKEN.findall(text))]

    def accept(token: str) -> bool:
        return tokens[-1].lower() == token and bool(tokens.pop())

    def need(condition: object) -> None:
        if not condition:
            raise UsageError(f"the call {text!r} cannot be read")

    def name() -> str:
        token = tokens.pop()
        if len(token) > 1 and token[0] == '"':
            return token[1:-1].replace('""', '"')
        need(token[:1].isalpha() or token[:1] == "_")
        need(not re.search(r"[^\w\x80-\U0010ffff]", token))
        return token

    def argument(depth: int) -> object:
        if tokens[-2] == "(":
            return call(depth + 1)
        if tokens[-1].lower() in _WORDS:
            return _WORDS[tokens.pop().lower()]
        if len(tokens[-1]) > 1 and tokens[-1][0] == "'":
            return tokens.pop()[1:-1].replace("''", "'")
        return Number(tokens.pop()) if _NUMBER.fullmatch(tokens[-1]) else Name(name())

    def call(depth: int) -> Call:
        called = name()
        need(called in functions and accept("(") and depth <= 32)
        args: list[object] = []
        keywords: dict[str, object] = {}
        while not accept(")"):
            need(not (args or keywords) or accept(","))
            if tokens[-2] == "=>":
                parameter = name()
                need(accept("=>") and parameter not in keywords)
                keywords[parameter] = argument(depth)
            else:
                need(not keywords)
                args.append(argument(depth))
        return Call(*fit(functions[called], args, keywords))

    whole = call(1)
    if accept("as"):
        whole.alias = name()
        need(whole.alias)
    need(len(tokens) == 2)
    return whole


def literal(value: object) -> str:
    """Spells a constant. The host casts text to the parameter's type."""
    if isinstance(value, Number):
        return value.text
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) or isinstance(value, float) and math.isfinite(value):
        return str(value)
    if isinstance(value, datetime.date | datetime.time):
        value = value.isoformat()
    if isinstance(value, str | float | decimal.Decimal):
        return "'" + str(value).replace("'", "''") + "'"
    raise UsageError(f"a constant must be a number, text, a time, a boolean or None, but is a {type(value).__name__}")


def _in_zone(value: object, parameter: pa.Field, zone: SessionZone) -> object:
    if not isinstance(value, str | datetime.date):
        return value
    values = pa.array([value], INSTANT if getattr(value, "tzinfo", None) else None)
    if not needs_zone(values.type, parameter.type):
        return value
    try:
        values = convert(values, parameter.with_type(offered(values.type, parameter.type)), zone)
    except InputError as error:
        raise UsageError(f'the constant for parameter "{parameter.name}": {error.__cause__}') from None
    if values.type == INSTANT:
        return values.view(pa.timestamp("us")).cast(pa.string())[0].as_py() + "Z"
    return values[0].as_py()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
