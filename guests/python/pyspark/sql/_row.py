"""Row, a tuple whose values may have names.

The names belong to a subclass that rows of one shape share. A row is then no more than a tuple to make, and
reading a field runs no Python code.
"""

from __future__ import annotations

# It is what a named tuple has for a field. An itemgetter would go through Row.__getitem__.
from _collections import _tuplegetter  # type: ignore[import-not-found]

from ..errors import PySparkAttributeError, PySparkRuntimeError, PySparkTypeError, PySparkValueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# Names may come from the data, as in Row(**json.loads(text)).
_MOST_SHAPES = 1024
_shapes: dict[tuple[Any, ...], type[Row]] = {}


class Row(tuple["Any", ...]):
    """`Row(a=1, b=2)` is a row with names. `Row("a", "b")` is one without, and calling it makes the former."""

    __slots__ = ()
    # Any other name for these could hide a field.
    __places__: dict[str, int] | None = None
    __names__: tuple[str, ...] = ()

    def __new__(cls, /, *values: Any, **named: Any) -> Row:  # noqa: PYI034
        if not named:
            return tuple.__new__(cls, values)
        if values:
            raise PySparkValueError("a Row takes its values either all by position or all by name")
        return tuple.__new__(_shapes.get((cls, *named)) or row_class(named, cls), named.values())

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise PySparkValueError(f"{self!r} cannot name {len(values)} values")
        return _named(self[: len(values)], values)

    @property
    def __fields__(self) -> list[str]:
        if self.__places__ is None:
            raise PySparkAttributeError("__fields__")
        return list(self.__names__)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        """With `recursive`, the rows within become dictionaries too."""
        if self.__places__ is None:
            raise PySparkTypeError(f"{self!r} has no names, so it cannot be a dictionary")
        return dict(zip(self.__names__, map(_without_rows, self) if recursive else self))

    def __contains__(self, item: object) -> bool:
        return item in (tuple(self) if self.__places__ is None else self.__names__)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, (int, slice)):
            return tuple.__getitem__(self, item)
        if self.__places__ and item in self.__places__:
            return tuple.__getitem__(self, self.__places__[item])
        raise PySparkValueError(f"the row has no field {item!r}; it has {self.__fields__}")

    def __getattr__(self, name: str) -> Any:
        raise PySparkAttributeError(f"the row has no field {name!r}; it has {list(self.__names__)}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "__fields__":
            raise PySparkRuntimeError(f"a Row is read-only, so {name!r} cannot be set")
        object.__setattr__(self, "__class__", row_class(value))

    def __reduce__(self) -> tuple[Any, ...]:
        return (Row, tuple(self)) if self.__places__ is None else (_named, (self.__names__, tuple(self)))

    def __repr__(self) -> str:
        if self.__places__ is None:
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self.__names__, self))})"


def row_class(names: Iterable[str], base: type[Row] = Row) -> type[Row]:
    """Gives the class of rows with these names. `tuple.__new__(it, values)` makes one."""
    if base.__places__ is not None:  # as in type(row)(a=1)
        base = base.__bases__[0]
    key = (base, *names)
    if key not in _shapes:
        places = {name: place for place, name in reversed(list(enumerate(key[1:])))}
        # As in PySpark, row.count and row.index are the tuple's methods even if there are such fields.
        getters = {
            name: _tuplegetter(place, None)
            for name, place in places.items()
            if isinstance(name, str) and not name.startswith("__") and not hasattr(base, name)
        }
        if len(_shapes) >= _MOST_SHAPES:
            _shapes.clear()
        _shapes[key] = type(
            base.__name__, (base,), {"__slots__": (), "__names__": key[1:], "__places__": places, **getters}
        )
    return _shapes[key]


def _named(names: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return tuple.__new__(row_class(names), values)


def _without_rows(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, dict):
        return {key: _without_rows(item) for key, item in value.items()}
    return list(map(_without_rows, value)) if isinstance(value, list) else value
