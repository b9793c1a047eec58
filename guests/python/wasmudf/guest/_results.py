"""The spellings of a result that the C code does not know."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, MappingView, Sequence, Sized
from collections.abc import Set as AbstractSet
from datetime import datetime, timezone
from typing import Any

from ._column import Column, dtype_of, is_array
from ._field import Field
from ._native import View


def flat(values: Any, field: Field) -> Sized:
    """Gives a column's values as a View, as a memoryview with a row of bytes for each, or as a list."""
    if isinstance(values, Column):
        values = values._data
    if isinstance(values, (View, list)):
        return values
    if is_array(values) and values.ndim:
        return _flat_array(values, field)
    if isinstance(values, (str, bytes, Mapping)) or not isinstance(values, Iterable):
        raise TypeError(f"expected a Column, a list or a NumPy array, but got {type(values).__name__}")
    return list(values)


def _flat_array(array: Any, field: Field) -> Sized:
    import numpy

    kind, wanted = array.dtype.kind, dtype_of(field.format)
    # A subclass may mean more than its bytes say, as a masked array does.
    if wanted and type(array) is numpy.ndarray and array.ndim == 1 and not field._form.encode:
        if kind in "mM":
            fits = array.dtype == wanted and not numpy.isnat(array).any()
        else:
            fits = kind != "b" and (kind == "f") == wanted.startswith("f") and numpy.can_cast(array.dtype, wanted)
            fits = fits and field.format[0] != "t"
        if fits:
            array = numpy.ascontiguousarray(array, wanted)
            return memoryview(array.view("uint8").reshape(len(array), array.itemsize))
    return list(array if kind in "mM" else array.tolist())


def simplify(value: Any, field: Field) -> object:
    """Gives a value in the form that the C code takes for the field, or NotImplemented."""
    simple, coerce = _simplify(value, field), field._form.coerce
    return coerce(value if simple is NotImplemented else simple) if coerce and simple is not None else simple


def _simplify(value: Any, field: Field) -> object:
    numpy = sys.modules.get("numpy")
    if numpy and (isinstance(value, numpy.generic) or is_array(value) and not value.ndim):
        value = _item(value[()], field)
        return NotImplemented if field.children and value is not None else value
    if field.format == "+m":
        return dict(value) if isinstance(value, Mapping) else NotImplemented
    if isinstance(value, (bytearray, memoryview)) and field.format[0] in "zw":
        return bytes(value)
    if isinstance(value, AbstractSet) and not isinstance(value, MappingView):
        # Equal sets should give equal lists, whatever their history.
        try:
            value = sorted(value)
        except TypeError:
            value = sorted(value, key=repr)
    listed = isinstance(value, (Sequence, MappingView)) or is_array(value)
    return (
        flat(value, field.children[0])
        if field.children and listed and not isinstance(value, (str, bytes))
        else NotImplemented
    )


def _item(scalar: Any, field: Field) -> object:
    import numpy

    if "numpy.ma" in sys.modules and scalar is numpy.ma.masked:
        return None
    if not isinstance(scalar, (numpy.datetime64, numpy.timedelta64)):
        return scalar.item() if isinstance(scalar, numpy.generic) else scalar
    if numpy.isnat(scalar):
        return None
    exact = scalar.astype(scalar.dtype.kind + ("8[D]" if field.format[:2] == "td" else "8[us]"))
    value = exact.item()
    if exact.astype(scalar.dtype) != scalar or isinstance(value, int):
        raise ValueError(f"{scalar} does not fit {field}")
    # NumPy has no zones, and a column with one gave it UTC.
    return value.replace(tzinfo=timezone.utc) if isinstance(value, datetime) and field.format[4:] else value


def places(cls: type, field: Field) -> tuple[int, ...] | None:
    """Says where a class of tuple has each field of a struct, with -1 for nowhere, or None if they go by position."""
    names = tuple(getattr(cls, "_fields", None) or getattr(cls, "__names__", ()))
    wanted = field._attributes()
    if not names or names == wanted or field._form.loose == "position":
        return None
    if field._form.loose or sorted(wanted) == sorted(names):
        return tuple(names.index(name) if name in names else -1 for name in wanted)
    raise TypeError(f"expected the fields {', '.join(wanted)}, but {cls.__name__} has {', '.join(names)}")
