"""Polars' types and Arrow's. Left to itself, Polars panics on some, and lets others overflow in silence."""

from typing import cast

import polars as pl
import pyarrow as pa

from .._errors import InputError, UsageError
from .._function import Function


def arrow_type(function: Function, name: str, dtype: pl.DataType) -> pa.DataType:
    """Gives the type in which a column goes to the host."""
    if lacking := pl.datatypes.unpack_dtypes(dtype) & {pl.Int128(), pl.UInt128(), pl.Object()}:
        raise UsageError(
            f'{function.name}: column "{name}": Arrow has no type for {lacking.pop()}; '
            "cast it to another, such as Int64, Decimal(38, 0) or String"
        )
    return pl.Series(dtype=dtype).to_arrow().type


def held(function: Function, kind: pa.DataType) -> pa.DataType:
    """Gives the type of a result that Polars takes as it is. Its offsets are large, so that batches can be joined."""
    if isinstance(kind, pa.BaseExtensionType):
        return held(function, kind.storage_type)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, held(function, field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(held(function, kind.key_type), held(function, kind.item_type))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(held(function, kind.value_type), kind.list_size)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(held(function, kind.value_type))
    if pa.types.is_timestamp(kind):
        return pa.timestamp("ms" if kind.unit == "s" else kind.unit, kind.tz and _zone(kind.tz))
    if pa.types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_decimal(kind) or pa.types.is_interval(kind):
        raise UsageError(f"{function.name}: Polars has no type for {kind}; use the module's run method")
    others = {
        pa.string(): pa.large_string(),
        pa.binary(): pa.large_binary(),
        pa.date64(): pa.date32(),
        pa.duration("s"): pa.duration("ms"),
    }
    return others.get(kind, kind)


def _zone(name: str) -> str:
    """Polars knows no offset such as +05:30. The instants are the same in UTC."""
    try:
        series(pa.nulls(0, pa.timestamp("us", name)))
    except pl.exceptions.ComputeError:
        return "UTC"
    return name


def hold(function: Function, values: pa.ChunkedArray, kind: pa.DataType) -> pa.Array:
    """Casts a result to the type that `held` gave."""
    try:
        return values.cast(kind).combine_chunks()
    except pa.ArrowInvalid as error:
        raise InputError(f"{function.name}: Polars cannot hold a result: {error}") from None


def series(values: pa.Array | pa.ChunkedArray) -> pl.Series:
    return cast(pl.Series, pl.from_arrow(values))
