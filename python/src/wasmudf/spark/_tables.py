"""Table functions in SQL.

Spark has one table function for each name, and refuses an arrow_udtf in a lateral join. So that one takes
Python values, and Arrow data goes through a scalar function of the same name.
"""

import collections
import datetime
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import functions as f
from pyspark.sql import types as t
from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult

from .._calls import parameters
from .._errors import UsageError
from ._columns import as_udf, as_udtf
from ._convert import conform
from ._evaluator import Evaluator
from ._types import holds, row_type, schema_of, to_arrow, uncollated

# Spark holds all that one call of eval gives, as Python values.
_TABLE_BATCH_ROWS = 1024


def rows_udf(call: Evaluator) -> Any:
    """Gives each row's results as an array, for inline()."""
    returns = t.ArrayType(row := row_type(pa.schema(call.function.result)))
    output = schema_of(row)

    def rows(*args: pa.Array, **keywords: pa.Array) -> pa.Array:
        fitted, arrays = call.fit(args, keywords)
        counts: collections.Counter[int] = collections.Counter()
        parts = [pa.array([], pa.struct(output))]
        for batch in fitted.run([arrays], numbered=True):
            counts.update(batch.column(0).to_pylist())
            parts.append(conform(batch.columns[1 : 1 + len(output)], output, call.zone).to_struct_array())
        offsets = itertools.accumulate((counts[i] for i in range(len(arrays[0]))), initial=0)
        return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.concat_arrays(parts), to_arrow(returns))

    return as_udf(rows, call.function, returns)


@dataclass
class _Analysis(AnalyzeResult):
    arguments: Sequence[t.DataType] = ()
    has_table: bool = False


def table_udtf(call: Evaluator) -> Any:
    """It takes the arguments of one row, or a TABLE whose columns are the arguments."""
    function = call.function
    returns = row_type(pa.schema(function.result))
    output = schema_of(returns)

    class Table:
        # Python values do not tell their types: a timestamp comes without a zone, and a map like a struct.
        @staticmethod
        def analyze(*args: AnalyzeArgument, **keywords: AnalyzeArgument) -> AnalyzeResult:
            fitted, kinds = _types_of(call, args, keywords)
            for name, kind in zip(parameters(fitted.function), kinds, strict=True):
                if holds(kind, t.UserDefinedType, t.VariantType):
                    raise UsageError(
                        f"{function.name}: SQL cannot pass {kind.simpleString()} for {name!r}, "
                        f"except in inline({function.name}(...))"
                    )
            return _Analysis(returns, arguments=kinds, has_table=bool(args) and args[0].isTable)

        def __init__(self, analysis: _Analysis) -> None:
            self._types = [(kind, to_arrow(kind)) for kind in analysis.arguments]
            self._has_table = analysis.has_table
            self._rows: list[Sequence[object]] = []

        def eval(self, *args: Any, **keywords: object) -> Iterator[tuple[object, ...]]:
            self._fitted, row = call.fit((*args[0], *args[1:]) if self._has_table else args, keywords)
            self._rows.append(row)
            # A lateral join pairs a result with the row whose call gave it.
            if not self._has_table or len(self._rows) == _TABLE_BATCH_ROWS:
                yield from self.terminate()

        def terminate(self) -> Iterator[tuple[object, ...]]:
            rows, self._rows = self._rows, []
            if not rows:
                return
            arrays = [
                pa.array([_plain(row[i], spark) for row in rows], arrow) for i, (spark, arrow) in enumerate(self._types)
            ]
            for batch in self._fitted.run([arrays]):
                for row in conform(batch.columns[: len(output)], output, call.zone).to_pylist():
                    yield _plain(row, returns)

    return as_udtf(f.udtf(Table, useArrow=False), function)


def _types_of(
    call: Evaluator, args: Sequence[AnalyzeArgument], keywords: Mapping[str, AnalyzeArgument]
) -> tuple[Evaluator, Sequence[t.DataType]]:
    function, kinds = call.function, [uncollated(arg.dataType) for arg in args]
    if any(arg.isTable for arg in (*args, *keywords.values())):
        table = kinds[0] if args and args[0].isTable else None
        varies = function.optional or function.repeated
        if not isinstance(table, t.StructType) or len(table) != len(function.arguments) and not varies:
            raise UsageError(f"a TABLE must come first, and have a column for each argument of {function.signature}")
        kinds[:1] = [field.dataType for field in table]
    return call.fit(kinds, {name: uncollated(arg.dataType) for name, arg in keywords.items()})


def _plain(value: Any, kind: t.DataType) -> Any:
    """Turns a value of Spark's or PyArrow's into one that both read alike."""
    if value is None:
        return None
    if isinstance(kind, t.TimestampType):
        return value.astimezone(datetime.timezone.utc)  # Spark's are in local time, which PyArrow takes for UTC
    if isinstance(kind, t.StructType):
        parts = value.values() if isinstance(value, dict) else value
        return tuple(_plain(part, field.dataType) for part, field in zip(parts, kind, strict=True))
    if isinstance(kind, t.ArrayType):
        return [_plain(item, kind.elementType) for item in value]
    if isinstance(kind, t.MapType):
        entries = value.items() if isinstance(value, dict) else value
        return {_plain(key, kind.keyType): _plain(item, kind.valueType) for key, item in entries}
    return value
