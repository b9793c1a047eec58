from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..errors import PySparkTypeError, SkipRestOfInputTableException
from .types import DataType

if TYPE_CHECKING:
    from typing import Self

    from wasmudf.guest._declaration import Declaration

__all__ = ["SkipRestOfInputTableException", "UserDefinedTableFunction"]


class UserDefinedTableFunction:
    """A table function. A global that holds one is exported by the global's name."""

    def __init__(self, func: type, returnType: DataType | str | None, *, useArrow: bool | None = None) -> None:
        if not isinstance(func, type) or not hasattr(func, "eval"):
            raise PySparkTypeError(f"udtf takes a class with the method eval, but got {func!r}")
        self.func: Any = func
        self.deterministic, self._returns, self._use_arrow = False, returnType, useArrow
        self.__wrapped__ = func.eval  # Messages give its file and line.

    def asDeterministic(self) -> Self:
        self.deterministic = True
        return self

    def __wasmudf_export__(self, name: str, options: dict[str, Any]) -> Declaration:
        from .._export.functions import declare_table

        return declare_table(self, options)
