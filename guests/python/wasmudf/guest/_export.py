"""`export`, which only takes note. Hints are read once all modules are imported."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

_T = TypeVar("_T")

IN_SANDBOX = sys.platform == "wasi"


class Export(NamedTuple):
    target: object
    options: dict[str, Any]
    scope: dict[str, Any]
    """The globals of the code that called `export`."""
    earlier_names: list[str]
    """Those that the target had there already."""
    file: str
    line: int


exports: list[Export] = []


@overload
def export(target: _T, /, *, name: str | None = None, volatile: bool | None = None, **options: Any) -> _T: ...


@overload
def export(*, name: str | None = None, volatile: bool | None = None, **options: Any) -> Callable[[_T], _T]: ...


def export(target: Any = ..., /, *, name: str | None = None, volatile: bool | None = None, **options: Any) -> Any:
    """Makes a function or a class one of the module's functions, and gives it back unchanged."""
    caller = sys._getframe(1)
    scope, file, line = caller.f_globals, caller.f_code.co_filename, caller.f_lineno

    def note(target: _T) -> _T:
        if IN_SANDBOX:
            earlier = [key for key, value in scope.items() if value is target]
            exports.append(Export(target, {**options, "name": name, "volatile": volatile}, scope, earlier, file, line))
        return target

    return note if target is ... else note(target)
