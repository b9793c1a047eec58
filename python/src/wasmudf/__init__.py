"""Runs sandboxed WebAssembly functions over Arrow data. Start with `load`.

`wasmudf.duckdb`, `wasmudf.polars` and `wasmudf.spark` call them from those tools. `wasmudf.guest` is for writing them.
"""

import importlib
from typing import TYPE_CHECKING

from ._errors import (
    Error,
    FunctionError,
    InputError,
    LimitError,
    MemoryLimitError,
    ModuleError,
    StateError,
    TimeLimitError,
    UsageError,
)
from ._function import Function
from ._module import Module, load

__all__ = [
    "Error",
    "Function",
    "FunctionError",
    "InputError",
    "LimitError",
    "MemoryLimitError",
    "Module",
    "ModuleError",
    "StateError",
    "TimeLimitError",
    "UsageError",
    "load",
]

if TYPE_CHECKING:
    from . import duckdb as duckdb
    from . import polars as polars
    from . import spark as spark
else:

    def __getattr__(name: str) -> object:
        # The engines are optional, and slow to import.
        if name in ("duckdb", "polars", "spark"):
            return importlib.import_module(f"wasmudf.{name}")
        raise AttributeError(f"module 'wasmudf' has no attribute {name!r}")
