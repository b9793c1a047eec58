"""The text of a call, as internal/job/calls reads it. Spark's side must know which column meets which parameter."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from .._calls import Number, fit, literal, parameters, quoted, spell
from .._errors import InputError, UsageError
from .._function import Function
from ._convert import convert, needs_zone, offered
from ._times import INSTANT
from ._zones import SessionZone

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|=>|[^\s'"(),=]+|\S""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None}


class Name(NamedTuple):
    """An argument that is a column."""

    column: str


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
            quoted(arg.column) if isinstance(arg, Name) else arg.text(zone) if isinstance(arg, Call)
            else literal(_in_zone(arg, pa.field(name, declared), zone))
            for arg, name, declared in zip(self.args, parameters(self.function), self.function._parameters, strict=True)
        ]  # fmt: skip
        return spell(self.function, args) + (self.alias and f" as {quoted(self.alias)}")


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
