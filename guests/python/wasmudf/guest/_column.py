"""Columns and batches."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ._field import NUMBERS, UNITS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._native import View

_T_co = TypeVar("_T_co", covariant=True)

# The struct module's codes, where they differ from Arrow's.
_BUFFER_CODES = {"c": "b", "C": "B", "s": "h", "S": "H", "l": "q", "L": "Q", "g": "d"}


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def dtype_of(format: str) -> str | None:
    """Gives the NumPy type that has the same bytes as an Arrow type."""
    if format[:2] in ("ts", "tD"):
        return f"{'datetime64' if format[1] == 's' else 'timedelta64'}[{UNITS[format[2]]}]"
    return NUMBERS.get(format)


class Column(Sequence[_T_co | None]):
    """Values, any of which may be None. An argument's are read from its batch, which it keeps alive."""

    # A list, a NumPy array, or a View of the host's batch.
    __slots__ = ("_data",)
    _data: Any

    def __init__(self, values: Iterable[_T_co | None] | NDArray[Any] = ()) -> None:
        data = values._data if isinstance(values, Column) else values if is_array(values) else list(values)
        if getattr(data, "ndim", 1) == 0:
            raise TypeError("a Column takes an array of at least one dimension")
        self._data = data

    def __len__(self) -> int:
        return len(self._data)

    def __iter__(self) -> Iterator[_T_co | None]:
        values: Iterable[Any] = self._data.tolist() if is_array(self._data) else self._data
        return iter(values)

    @overload
    def __getitem__(self, index: int) -> _T_co | None: ...

    @overload
    def __getitem__(self, index: slice) -> Column[_T_co]: ...

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            column = object.__new__(Column)
            column._data = self._data[index]
            return column
        return self._data[[index]].tolist()[0] if is_array(self._data) else self._data[index]

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, (Column, list)) else NotImplemented

    def __repr__(self) -> str:
        return f"Column({list(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (list(self),)

    def _format(self) -> str:
        """Is empty unless the values are the host's."""
        return self._data.codec.field.format if hasattr(self._data, "codec") else ""

    def _nulls(self) -> bytes:
        return self._data.nulls() if self._format() else bytes(value is None for value in self)

    @property
    def null_count(self) -> int:
        return self._nulls().count(1)

    def non_null(self) -> Iterator[_T_co]:
        """Gives the values that are not None."""
        values: Iterator[Any] = iter(self)
        return (value for value in values if value is not None) if self.null_count else values

    def is_null(self) -> NDArray[Any]:
        """Gives a NumPy array that is true where the value is None."""
        import numpy

        return numpy.frombuffer(self._nulls() or bytes(len(self)), bool)

    def to_numpy(self, fill: Any = None) -> NDArray[Any]:
        """Gives a read-only array, with `fill` for each None. Numbers without nulls are not copied."""
        import numpy

        array, nulls = self._without_nulls(), self.null_count
        if nulls and fill is None and array.dtype != object:
            raise ValueError(
                f"{nulls} of the column's values are None, which NumPy cannot hold: "
                "use to_numpy(fill=...) and is_null()"
            )
        if nulls:
            widens = array.dtype.kind in "biuf" and isinstance(fill, (int, float, numpy.number))
            array = array.astype(numpy.result_type(array, fill) if widens else array.dtype)
            array[self.is_null()] = fill
        array.flags.writeable = False
        return array

    def _without_nulls(self) -> NDArray[Any]:
        """Gives a new array object, with anything for a null."""
        import numpy

        if is_array(self._data):
            return numpy.asarray(self._data).view()
        format = self._format()
        if dtype := dtype_of(format):
            return numpy.frombuffer(self._data, dtype)
        if format == "tdD":
            return numpy.frombuffer(self._data, "int32").astype("datetime64[D]")
        values: list[Any] = list(self)
        if format == "b" or not format and all(isinstance(value, (int, float)) for value in self.non_null()):
            return numpy.array(
                [False if value is None else value for value in values], bool if format else _widest(values)
            )
        return numpy.fromiter(values, object, len(values))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy

        return (numpy.array if copy else numpy.asarray)(self.to_numpy(), dtype)

    def __buffer__(self, flags: int) -> memoryview:
        format = self._format()
        if format not in NUMBERS or self.null_count:
            raise BufferError("only an argument's column of numbers without nulls is a buffer")
        code: Any = _BUFFER_CODES.get(format, format)
        return memoryview(self._data).cast(code)


def _widest(values: list[Any]) -> str | None:
    # NumPy's own choice of integer has 32 bits in the sandbox.
    integers = [value for value in values if value is not None]
    return "int64" if integers and all(type(value) is int for value in integers) else None


class Batch:
    """Rows of any schema, as columns by name. `Batch({**batch, "total": totals})` adds one."""

    __slots__ = ("_columns", "_length", "_names")

    def __init__(self, columns: Mapping[str, Iterable[Any]]) -> None:
        self._names = tuple(columns)
        self._columns: Sequence[Column[Any]] = [Column(values) for values in columns.values()]
        lengths = dict(zip(self._names, map(len, self._columns)))
        if len(set(lengths.values())) > 1:
            raise ValueError(f"the columns of a Batch must be equally long, but have {lengths}")
        self._length = max(lengths.values(), default=0)

    @staticmethod
    def _of(names: tuple[str, ...], columns: Sequence[Column[Any]], length: int) -> Batch:
        batch = object.__new__(Batch)
        batch._names, batch._columns, batch._length = names, columns, length
        return batch

    @staticmethod
    def _of_view(names: tuple[str, ...], view: View) -> Batch:
        return Batch._of(names, view.columns(), len(view))

    def __len__(self) -> int:
        """Counts the rows."""
        return self._length

    def keys(self) -> tuple[str, ...]:
        """Gives the names of the columns."""
        return self._names

    @overload
    def __getitem__(self, key: str) -> Column[Any]: ...

    @overload
    def __getitem__(self, key: slice) -> Batch: ...

    def __getitem__(self, key: str | slice) -> Column[Any] | Batch:
        if isinstance(key, slice):
            return Batch._of(self._names, [column[key] for column in self._columns], len(range(self._length)[key]))
        if self._names.count(key) != 1:
            raise KeyError(f"{key!r} is not the name of exactly one of the columns {list(self._names)}")
        return self._columns[self._names.index(key)]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def rows(self) -> Iterator[dict[str, Any]]:
        """Gives each row as a dict."""
        columns = [self[name] for name in self._names]
        return (dict(zip(self._names, row)) for _, *row in zip(range(self._length), *columns))

    def take(self, rows: Iterable[int]) -> Batch:
        """Gives a copy of the rows at these indices."""
        picks = list(rows)
        return Batch._of(self._names, [Column([column[i] for i in picks]) for column in self._columns], len(picks))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Batch):
            return NotImplemented
        return (self._names, self._length, *self._columns) == (other._names, other._length, *other._columns)

    def __repr__(self) -> str:
        return f"Batch({dict(zip(self._names, map(list, self._columns)))})"
