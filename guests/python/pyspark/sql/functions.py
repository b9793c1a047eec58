"""`udf` and `udtf`. The functions on Columns belong to a driver."""

from __future__ import annotations

import functools
from typing import Any

from ..errors import SkipRestOfInputTableException
from ._driver import absent
from .types import DataType
from .udf import UserDefinedFunction
from .udtf import UserDefinedTableFunction

__all__ = ["SkipRestOfInputTableException", "UserDefinedFunction", "UserDefinedTableFunction", "udf", "udtf"]
__getattr__ = absent


def udf(f: Any = None, returnType: DataType | str = "string", *, useArrow: bool | None = None) -> Any:
    """Takes a function, or as a decorator only the type."""
    if f is None or isinstance(f, (str, DataType)):
        return functools.partial(udf, returnType=returnType if f is None else f, useArrow=useArrow)
    return UserDefinedFunction(f, returnType, useArrow=useArrow)


def udtf(cls: Any = None, *, returnType: DataType | str | None = None, useArrow: bool | None = None) -> Any:
    if cls is None:
        return functools.partial(udtf, returnType=returnType, useArrow=useArrow)
    return UserDefinedTableFunction(cls, returnType, useArrow=useArrow)
