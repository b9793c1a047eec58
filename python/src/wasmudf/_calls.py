"""Python's arguments, fitted to a function's parameters and spelled as internal/job/calls reads them."""

import datetime
import decimal
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ._errors import UsageError
from ._function import Function

T = TypeVar("T")


class Number(NamedTuple):
    """It is passed on as it was spelled."""

    text: str

    def value(self) -> object:
        return (
            float(self.text) if "e" in self.text.lower() else (decimal.Decimal if "." in self.text else int)(self.text)
        )


def parameters(function: Function) -> tuple[str, ...]:
    return function.arguments + function.constants


def _left_for_keywords(function: Function, count: int) -> tuple[str, ...]:
    """Gives the parameters that so many positional arguments do not reach."""
    names = parameters(function)
    if function.repeated is None:
        return names[count:]
    at = names.index(function.repeated)
    return names[count:at] + names[at + 1 :]


def fit(function: Function, args: Sequence[T], keywords: Mapping[str, T]) -> tuple[Function, list[T]]:
    """Gives the function with exactly one parameter for each argument, and the arguments in their order."""
    names, left = parameters(function), _left_for_keywords(function, len(args))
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


def pop_on_error(function: Function, count: int, keywords: dict[str, object]) -> object:
    """A parameter of this name comes first, and leaves it to the option once it is among the `count` by position."""
    return None if "on_error" in _left_for_keywords(function, count) else keywords.pop("on_error", None)


def spell(function: Function, args: Sequence[str]) -> str:
    """Gives the call of a fitted function, from the texts of its arguments."""
    count = len(args) if function._positional is None else function._positional
    named = zip(parameters(function)[count:], args[count:], strict=True)
    texts = [*args[:count], *(f"{quoted(name)} => {arg}" for name, arg in named)]
    return f"{quoted(function.name)}({', '.join(texts)})"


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


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
