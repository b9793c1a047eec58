"""Scalar and aggregate functions as Spark's own kinds of UDF."""

import itertools
import re
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as f
from pyspark.sql import types as t

from .._calls import fit, literal, pop_on_error
from .._errors import UsageError
from .._function import Function
from .._parcel import Parcel
from ._convert import convert
from ._evaluator import Evaluator
from ._types import to_arrow, to_spark
from ._zones import SessionZone


def gives_values(function: Function) -> bool:
    """Whether it gives one value for each row or group, as a Column must."""
    return function._traits.gives in ("value_per_row", "value_per_group")


def column(
    parcel: Parcel, zone: SessionZone, function: Function, args: Sequence[object], keywords: Mapping[str, object]
) -> Column:
    """As in PySpark's own functions, a string names a column. A constant parameter takes it as text."""
    if not gives_values(function) or function.result is None:
        raise UsageError(f"{function.name} ({function.eval_type}) cannot be a column; use apply")
    keywords = dict(keywords)
    on_error = pop_on_error(function, len(args), keywords)
    function, given = fit(function, args, keywords)
    count = len(function.arguments)
    columns = [_named(arg) if isinstance(arg, str) else f.lit(arg) for arg in given[:count]]
    for constant in given[count:]:
        literal(constant)  # so that one of a wrong type is refused on the driver
    udf = arrow_udf(Evaluator(parcel, zone, function, on_error, given[count:]))
    # Without a column, Spark would not say how many rows there are.
    result: Column = udf(*(columns or [f.lit(True)]))
    return result


def _named(name: str) -> Column:
    """A name is never a path into a struct. One that is quoted already stays so."""
    return f.col(name if re.fullmatch("`([^`]|``)+`", name) else "`" + name.replace("`", "``") + "`")


def arrow_udf(call: Evaluator) -> Any:
    function = call.function
    returns = to_spark(function.result)
    result = pa.field(function.name, to_arrow(returns))

    def values(batches: Iterable[Sequence[pa.Array]], fitted: Evaluator) -> Iterator[pa.Array]:
        return (convert(batch.column(0), result, call.zone) for batch in fitted.run(batches))

    def scalar(*args: pa.Array, **keywords: pa.Array) -> pa.Array:
        fitted, arrays = call.fit(args, keywords)
        return pa.concat_arrays(list(values([arrays], fitted)) or [pa.array([], result.type)])

    def aggregate(*args: pa.Array, **keywords: pa.Array) -> pa.Scalar:
        fitted, arrays = call.fit(args, keywords)
        (value,) = values([arrays], fitted)
        return value[0]

    def iterator(batches: typing.Iterator[pa.Array]) -> typing.Iterator[pa.Array]:
        rest = (args if isinstance(args, tuple) else (args,) for args in batches)
        if (first := next(rest, None)) is None:
            return iter(())
        return values(itertools.chain([first], rest), call.fit(first, {})[0])

    traits = function._traits
    return as_udf(aggregate if traits.grouped else iterator if traits.whole_stream else scalar, function, returns)


def as_udf(body: Any, function: Function, returns: t.DataType) -> Any:
    """Spark reads the shape from the body's annotations, and shows its name in plans and column names."""
    body.__name__ = function.name
    udf = f.arrow_udf(body, returns)  # type: ignore[attr-defined, unused-ignore]
    return udf.asNondeterministic() if function.volatile else udf


def as_udtf(udtf: Any, function: Function) -> Any:
    """Unlike a UDF, it is not deterministic unless it says so."""
    return udtf if function.volatile else udtf.asDeterministic()
