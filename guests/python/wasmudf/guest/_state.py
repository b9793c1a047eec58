"""State variables and timers. Here they are kept in memory, for unit tests. _stored.py has the sandbox's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from ._export import IN_SANDBOX

if TYPE_CHECKING:
    from typing_extensions import Self

_T = TypeVar("_T")
_K = TypeVar("_K")
_D = TypeVar("_D")

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MILLISECOND = timedelta(milliseconds=1)


def to_milliseconds(at: datetime) -> int:
    if not isinstance(at, datetime) or at.utcoffset() is None:
        raise TypeError(f"a timer takes a datetime with a zone, but got {at!r}")
    return (at - _EPOCH) // MILLISECOND


def from_milliseconds(milliseconds: int) -> datetime:
    return _EPOCH + milliseconds * MILLISECOND


def refuse_assignment(variable: object, processor: object, value: object) -> None:
    raise AttributeError("a state variable cannot be assigned to: use its methods, such as set() and clear()")


class Variable:
    """As a class attribute it declares a variable, and each instance of that class then has its own."""

    def __init__(self, *, ttl: timedelta | None = None) -> None:
        self._ttl = ttl
        self._memory: dict[Any, Any] | None = None

    def __get__(self, processor: object, owner: type | None = None) -> Self:
        if processor is None or IN_SANDBOX:
            return self
        own = type(self)()
        own._memory = vars(processor).setdefault("_wasmudf_state", {}).setdefault(self, {})
        return own

    __set__ = refuse_assignment

    @property
    def _entries(self) -> dict[Any, Any]:
        if self._memory is None:
            raise RuntimeError(
                "a state variable must be declared in the body of the exported class, and used through self"
            )
        return self._memory

    def clear(self) -> None:
        """Removes all that the key has in this variable."""
        self._entries.clear()

    def exists(self) -> bool:
        """Says whether the key has anything in this variable."""
        return bool(self._entries)

    def __bool__(self) -> bool:
        return self.exists()


class ValueState(Variable, Generic[_T]):
    """One value for each key, or none."""

    @overload
    def get(self, /) -> _T | None: ...

    @overload
    def get(self, default: _D, /) -> _T | _D: ...

    def get(self, default: Any = None, /) -> Any:
        """Gives a copy, so a change to it is kept only by `set`."""
        return deepcopy(self._entries[0]) if self._entries else default

    def set(self, value: _T, /) -> None:
        self._entries[0] = deepcopy(value)


class ListState(Variable, Generic[_T]):
    """Items for each key, in the order of appending."""

    def append(self, item: _T, /) -> None:
        self._entries[len(self._entries)] = deepcopy(item)

    def extend(self, items: Iterable[_T], /) -> None:
        for item in list(items):
            self.append(item)

    def __iter__(self) -> Iterator[_T]:
        index = 0
        while index in self._entries:
            yield deepcopy(self._entries[index])
            index += 1


class MapState(Variable, Generic[_K, _T]):
    """Entries for each key."""

    @overload
    def get(self, key: _K, /) -> _T | None: ...

    @overload
    def get(self, key: _K, default: _D, /) -> _T | _D: ...

    def get(self, key: _K, default: Any = None, /) -> Any:
        """Gives a copy, so a change to it is kept only by assigning it."""
        return self[key] if key in self._entries else default

    def __getitem__(self, key: _K) -> _T:
        value: _T = deepcopy(self._entries[key])
        return value

    def __setitem__(self, key: _K, value: _T) -> None:
        self._entries[key] = deepcopy(value)

    def __delitem__(self, key: _K) -> None:
        del self._entries[key]

    def discard(self, key: _K, /) -> None:
        """Removes an entry, if it is there."""
        self._entries.pop(key, None)

    def __contains__(self, key: _K) -> bool:
        return key in self._entries

    def items(self) -> Iterator[tuple[_K, _T]]:
        return ((key, self[key]) for key in list(self._entries) if key in self)

    def keys(self) -> Iterator[_K]:
        return (key for key, _ in self.items())

    def values(self) -> Iterator[_T]:
        return (value for _, value in self.items())

    __iter__ = keys


class Context:
    """The micro-batch's clocks, and the timers of the key. A clock is None if the run has none."""

    def __init__(self, processing_time: datetime | None = None, watermark: datetime | None = None) -> None:
        self.processing_time, self.watermark = processing_time, watermark
        timers: set[int] = set()
        self._set, self._delete = timers.add, timers.discard
        self._list: Callable[[], list[int]] = lambda: sorted(timers)

    def set_timer(self, at: datetime) -> None:
        """A timer is a millisecond, so `at` counts as the one that it lies in."""
        self._set(to_milliseconds(at))

    def delete_timer(self, at: datetime) -> None:
        self._delete(to_milliseconds(at))

    def timers(self) -> list[datetime]:
        """Gives the key's timers, in ascending order."""
        return list(map(from_milliseconds, self._list()))
