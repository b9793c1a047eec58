"""Finds whether a function can reach the clock, random numbers or a count of its own calls.

It goes by the names in the code, so it may find a function volatile that is not.
"""

from __future__ import annotations

import dis
import gc
import sys
from collections.abc import Iterable, Iterator
from datetime import date
from importlib.machinery import PathFinder
from itertools import count, cycle
from types import BuiltinFunctionType, CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

from ._errors import USER_FOLDERS

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
# Each module's volatile functions, or None if that is all of them. Those of `time` read the clock by default.
_SOURCES: dict[str, set[str] | None] = {
    "time": {*_CLOCKS, *(name + "_ns" for name in _CLOCKS), "asctime", "ctime", "gmtime", "localtime", "strftime"},
    "os": {"urandom", "getrandom", "times"},
    "posix": {"urandom", "getrandom", "times"},
    "uuid": {"uuid1", "uuid4"},
    "numpy": {"random"},
    "numpy.random": None,
    "random": None,
    "secrets": None,
}
_NOW = {"now", "utcnow", "today"}
_INERT = {type(None), bool, int, float, str, bytes}
_NOTABLE = {dis.opmap[name] for name in ("IMPORT_NAME", "STORE_GLOBAL", "STORE_DEREF")}

_FOUND = object()
# One of the guest's modules that is imported only when a function runs, so that its code cannot be followed.
_UNSEEN = object()


class Search:
    """It remembers what earlier searches have shown to be pure."""

    def __init__(self, unseen_is_volatile: bool) -> None:
        self._pure: dict[int, object] = {}
        self._unseen_is_volatile = unseen_is_volatile

    def is_volatile(self, code: object) -> bool:
        seen, waiting = {id(code): code}, [code]
        while waiting:
            for reached in _reach(waiting.pop()):
                if reached is _FOUND or reached is _UNSEEN and self._unseen_is_volatile:
                    return True
                if type(reached) not in _INERT and id(reached) not in seen and id(reached) not in self._pure:
                    seen[id(reached)] = reached
                    waiting.append(reached)
        self._pure.update(seen)
        return False


def _is_source(module: object, names: Iterable[str]) -> bool:
    if not isinstance(module, str):
        return False
    module = "numpy.random" if module.startswith("numpy.random.") else module
    return module in _SOURCES and (_SOURCES[module] is None or not set(names).isdisjoint(_SOURCES[module] or ()))


def _reach(value: Any) -> Iterable[object]:
    cls = type(value)
    if cls is ModuleType:  # Which of its functions are used is not known.
        return [_FOUND] if value.__name__ in ("random", "secrets", "time", "numpy.random") else []
    if cls in (count, cycle, GeneratorType):
        return [_FOUND]
    if cls in (FunctionType, BuiltinFunctionType) and _is_source(value.__module__, [value.__name__]):
        return [_FOUND]
    if cls is FunctionType:
        return _reach_from_function(value)
    if cls is BuiltinFunctionType:
        owner = value.__self__
        if issubclass(type(owner), type) and issubclass(owner, date) and value.__name__ in _NOW:
            return [_FOUND]
        return [] if type(owner) is ModuleType else [owner]
    if issubclass(cls, type):
        if any(_is_source(base.__module__, []) for base in value.__mro__):
            return [_FOUND]
        file = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
        return [*vars(value).values(), *value.__bases__] if file.startswith(USER_FOLDERS) else []
    held = gc.get_referents(value)
    return [cls] if _INERT.issuperset(map(type, held)) else [cls, *held]


def _reach_from_function(function: FunctionType) -> Iterator[object]:
    # The standard library's functions are followed only into what they wrap.
    cells = dict(zip(function.__code__.co_freevars, map(gc.get_referents, function.__closure__ or ())))
    held = [*(value for cell in cells.values() for value in cell), *(function.__defaults__ or ())]
    held += [*(function.__kwdefaults__ or {}).values(), *vars(function).values()]
    codes = [function.__code__] if function.__code__.co_filename.startswith(USER_FOLDERS) else []
    names: set[str] = set()
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        names.update(code.co_names)
    for step, before in _notable_steps(codes):
        if step.opname == "IMPORT_NAME":
            level, members = (each.argval for each in before)
            package = (function.__globals__.get("__package__") or "").rsplit(".", level - 1)[0] if level else ""
            module = ".".join(filter(None, [package, step.argval]))
            yield _FOUND if _is_source(module, names) else _UNSEEN if _is_unseen(module, members or ()) else None
            held += [sys.modules.get(module), sys.modules.get(module.partition(".")[0])]
        else:
            old = (
                [function.__globals__.get(step.argval)] if step.opname == "STORE_GLOBAL" else cells.get(step.argval, [])
            )
            yield _FOUND if any(type(value) in (int, float) for value in old) else None
    yield _FOUND if names & _NOW else None
    held += [function.__globals__[name] for name in names & function.__globals__.keys()]

    modules: set[int] = set()
    for value in held:
        if not issubclass(type(value), ModuleType):
            yield value
        elif id(value) not in modules:
            modules.add(id(value))
            yield _FOUND if _is_source(value.__name__, names) else None
            held += [vars(value)[name] for name in names & vars(value).keys()]


def _is_unseen(module: str, members: Iterable[str]) -> bool:
    if module in sys.modules and vars(sys.modules[module]).keys() >= set(members):
        return False
    return bool(module and PathFinder.find_spec(module.partition(".")[0], USER_FOLDERS))


def _notable_steps(codes: list[CodeType]) -> Iterator[tuple[dis.Instruction, list[dis.Instruction]]]:
    """Gives each with the two steps before it, which load an import's level and members."""
    for code in codes:
        if not _NOTABLE.isdisjoint(code.co_code[::2]):  # Few have any, and dis is slow.
            steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
            yield from ((step, steps[i - 2 : i]) for i, step in enumerate(steps) if step.opcode in _NOTABLE)
