"""Compares the package's interface with its record, as the tests in internal/dev/api do for the others."""

import dataclasses
import inspect
import os
import re
from collections import ChainMap
from pathlib import Path

import wasmudf
import wasmudf.duckdb
import wasmudf.guest
import wasmudf.polars
import wasmudf.spark
from wasmudf import _options

RECORD = Path(__file__).parents[2] / "api" / "python.txt"
PROTOCOLS = {
    f"__{name}__" for name in ("array", "bool", "contains", "delitem", "eq", "getitem", "iter", "len", "setitem")
}


def parameters(name, function):
    yield f"{name}()"
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        default = "" if p.default is p.empty else f"={p.default!r}"
        if p.kind == p.VAR_KEYWORD and p.annotation == "Any":
            yield f"{name}(**{p.name})"
        elif p.kind == p.VAR_KEYWORD:
            options = getattr(_options, re.search(r"(\w+)]$", str(p.annotation))[1])  # as in Unpack[Limits]
            yield from (f"{name}(*, {option}=)" for option in options.__annotations__)
        elif p.kind == p.KEYWORD_ONLY:
            yield f"{name}(*, {p.name}{default})"
        else:
            yield f"{name}({place}: {'*' if p.kind == p.VAR_POSITIONAL else p.name}{default})"


def members(name, cls):
    yield name
    yield from (f"{name} is {base.__name__}" for base in cls.__mro__[1:-1])
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(cls) if field.name[0] != "_")
    if cls is wasmudf.Error:
        yield from (f"{name}.{key}" for key in dir(cls("text")) if key not in dir(Exception) and key[0] != "_")
    for key, member in vars(cls).items():
        if key in ("__enter__", "__exit__", "__getitem__", "__getattr__", "__reduce__") or isinstance(member, property):
            if key[0] != "_" or key[1] == "_":
                yield f"{name}.{key}"
        elif key[0] != "_" and callable(member):
            yield from parameters(f"{name}.{key}", member)


def guest_interface():
    for key in wasmudf.guest.__all__:
        name, value = f"wasmudf.guest.{key}", getattr(wasmudf.guest, key)
        yield name
        if inspect.isfunction(value):
            yield from parameters(name, value)
        bases = value.__mro__ if inspect.isclass(value) else ()
        for part, member in ChainMap(*(vars(base) for base in bases if base.__module__.startswith("wasmudf."))).items():
            if part == "__init__" or (part[0] != "_" and callable(member)):
                yield from parameters(f"{name}.{part}", member)
            elif part[0] != "_" or part in PROTOCOLS:
                yield f"{name}.{part}"


def test_the_interface_is_as_recorded():
    lines = set()
    for module in (wasmudf, wasmudf.duckdb, wasmudf.polars, wasmudf.spark):
        for key in module.__all__:
            value = getattr(module, key)
            lines.update((members if inspect.isclass(value) else parameters)(f"{module.__name__}.{key}", value))
    lines.update(guest_interface())
    recorded = set(RECORD.read_text().splitlines())
    assert not recorded - lines, "these are gone or changed, which breaks programs"
    if os.environ.get("WASMUDF_RECORD"):
        RECORD.write_text("".join(f"{line}\n" for line in sorted(lines)))
    else:
        assert not lines - recorded, "if these are to be supported for good, run make api"
