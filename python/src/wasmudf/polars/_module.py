"""A module as Polars' users see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import polars as pl

from .. import _module as local
from .._options import LoadOptions
from .._parcel import Parcel
from ._expressions import expression

if TYPE_CHECKING:
    from typing_extensions import Unpack


def load(source: local.Source, **options: Unpack[LoadOptions]) -> PolarsModule:
    """Loads a module as `wasmudf.load` does."""
    return PolarsModule(local.load(source, **options)._pool)


class PolarsModule(local.Module):
    """Each scalar, aggregate or table function is an attribute that makes an expression: `m.gcd("a", 8)`.

    With `on_error="null"`, a row's or group's error gives null. `m["run"]` reaches a function whose name is also that
    of a method. A selector makes one call for each of its columns. A column with a single row is repeated to fit the
    others. An aggregate whose arguments are all literals gets them once for each row.
    """

    def __getitem__(self, name: str) -> Callable[..., pl.Expr]:
        function = self.functions[name]

        def call(*args: object, **keywords: object) -> pl.Expr:
            return expression(self, function, args, keywords)

        call.__name__, call.__doc__ = name, f"{function.signature}\n\n{function.doc}"
        return call

    def __getattr__(self, name: str) -> Callable[..., pl.Expr]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self.functions:
            raise AttributeError(f"the module has no function {name!r}; it has {', '.join(self.functions)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.functions]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._parcel,)


def _unpickle(parcel: Parcel) -> PolarsModule:
    return PolarsModule(parcel.own_pool())
