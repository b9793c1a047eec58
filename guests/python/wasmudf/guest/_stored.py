"""The sandbox's state variables, which have the methods of those in _state.py."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from ._native import Variable
from ._state import refuse_assignment


class _Stored(Variable):
    __slots__ = ()
    # Without a __get__, reading the attribute runs no Python code.
    __set__ = refuse_assignment
    __bool__ = Variable.exists


class StoredValue(_Stored):
    __slots__ = ()
    set = Variable.put


class StoredList(_Stored):
    __slots__ = ()
    append = Variable.put
    __iter__ = Variable.scan

    def extend(self, items: Iterable[Any], /) -> None:
        for item in list(items):  # They may be this list's own.
            self.put(item)


class StoredMap(_Stored):
    __slots__ = ()
    __setitem__ = Variable.put
    __contains__ = Variable.has
    items = Variable.scan

    def __getitem__(self, key: object) -> Any:
        value = self.get(key, self)
        if value is self:
            raise KeyError(key)
        return value

    def __delitem__(self, key: object) -> None:
        if not self.has(key):
            raise KeyError(key)
        self.discard(key)

    def keys(self) -> Iterator[Any]:
        return map(itemgetter(0), self.scan())

    def values(self) -> Iterator[Any]:
        return map(itemgetter(1), self.scan())

    __iter__ = keys
