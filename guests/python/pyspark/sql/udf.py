from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..errors import PySparkTypeError
from .types import DataType

if TYPE_CHECKING:
    from typing import Self

    from wasmudf.guest._declaration import Declaration


class UserDefinedFunction:
    """A scalar function. A global that holds one is exported by the global's name."""

    def __init__(
        self,
        func: Callable[..., Any],
        returnType: DataType | str = "string",
        name: str | None = None,
        *,
        deterministic: bool = True,
        useArrow: bool | None = None,
    ) -> None:
        if not callable(func):
            raise PySparkTypeError(f"udf takes a function, but got {type(func).__name__}")
        functools.update_wrapper(self, func, updated=())
        self.func, self.deterministic, self._returns, self._use_arrow = func, deterministic, returnType, useArrow

    @property
    def returnType(self) -> DataType:
        return DataType.fromDDL(self._returns) if isinstance(self._returns, str) else self._returns

    def asNondeterministic(self) -> Self:
        self.deterministic = False
        return self

    def __call__(self, *args: Any, **named: Any) -> Any:
        """There are no Columns here, so it takes values."""
        return self.func(*args, **named)

    def __wasmudf_export__(self, name: str, options: dict[str, Any]) -> Declaration:
        from .._export.functions import declare_scalar

        return declare_scalar(self, options)
