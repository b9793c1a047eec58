"""Refusing a collated key in SQL, where PySpark would start a new partition wherever its spelling changes."""

from typing import Any

import pyarrow as pa
from pyspark.sql import functions as f
from pyspark.sql import types as t
from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult
from pyspark.util import PythonEvalType

from .._errors import UsageError
from .._function import Function
from ._convert import ANY
from ._evaluator import column_names
from ._types import with_leaves


def may_be_collated(function: Function) -> bool:
    """A grouped function without a key can be partitioned by any column."""
    plain = [key != ANY and (pa.types.is_primitive(key) or pa.types.is_decimal(key)) for key in function.keys]
    return function._traits.grouped and not (plain and all(plain))


def refusing_collations(handler: Any, function: Function, returns: t.StructType) -> Any:
    """Gives an arrow_udtf that checks its TABLE when a query is planned, as Arrow data tells of no collation."""
    keys = column_names(function._key_names)

    def analyze(*args: AnalyzeArgument, **_: AnalyzeArgument) -> AnalyzeResult:
        table = args[0].dataType if args and args[0].isTable else None
        for column in table if isinstance(table, t.StructType) else ():
            if (not keys or column.name in keys) and _is_collated(column.dataType):
                raise UsageError(
                    f"{function.name}: the TABLE's column {column.name!r} has a collation, which PARTITION BY "
                    "does not follow; use apply, or select it with COLLATE UTF8_BINARY"
                )
        return AnalyzeResult(returns)

    handler.analyze = staticmethod(analyze)
    # Spark calls analyze for any kind of UDTF, but PySpark's arrow_udtf does not take one yet.
    udtf: Any = f.udtf(handler, useArrow=False)
    udtf.evalType = PythonEvalType.SQL_ARROW_UDTF
    return udtf


def _is_collated(kind: t.DataType) -> bool:
    def marked(leaf: t.DataType) -> t.DataType:
        return leaf if getattr(leaf, "collation", None) in (None, "UTF8_BINARY") else t.NullType()

    return with_leaves(kind, marked) != kind
