"""StatefulProcessor, and what its methods are given. State acts on the key of the current call."""

from __future__ import annotations

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ...errors import PySparkRuntimeError
from .._row import Row, row_class
from ..types import StructType

if TYPE_CHECKING:
    from wasmudf.guest._declaration import Declaration
    from wasmudf.guest._native import Variable

Values = tuple[Any, ...]


class _State:
    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def exists(self) -> bool:
        return self._variable.exists()

    def clear(self) -> None:
        self._variable.clear()


class ValueState(_State):
    def get(self) -> Values | None:
        value: Values | None = self._variable.get()
        return value

    def update(self, newValue: Values) -> None:
        self._variable.put(newValue)


class ListState(_State):
    def get(self) -> Iterator[Values]:
        return self._variable.scan()

    def put(self, newState: Iterable[Values]) -> None:
        items = list(newState)  # They may be this list's own.
        self.clear()
        self.appendList(items)

    def appendValue(self, newState: Values) -> None:
        self._variable.put(newState)

    def appendList(self, newState: Iterable[Values]) -> None:
        for item in list(newState):
            self._variable.put(item)


class MapState(_State):
    def __init__(self, variable: Variable, names: Iterable[str]) -> None:
        super().__init__(variable)
        self._row = row_class(names)

    def getValue(self, key: Values) -> Row | None:
        value = self._variable.get(key)
        return None if value is None else tuple.__new__(self._row, value)

    def containsKey(self, key: Values) -> bool:
        return self._variable.has(key)

    def updateValue(self, key: Values, value: Values) -> None:
        self._variable.put(key, value)

    def iterator(self) -> Iterator[tuple[Values, Values]]:
        return self._variable.scan()

    def keys(self) -> Iterator[Values]:
        return map(itemgetter(0), self.iterator())

    def values(self) -> Iterator[Values]:
        return map(itemgetter(1), self.iterator())

    def removeKey(self, key: Values) -> None:
        self._variable.discard(key)


class StatefulProcessorHandle:
    def __init__(self, variable: Callable[..., tuple[Variable, list[str]]], timers: Any) -> None:
        """`variable` takes a name, a kind, the schemas of key and value, and a TTL. It also gives the value's names."""
        self._variable, self._timers, self._deleted = variable, timers, set[str]()

    def _state(self, name: str, *parts: object) -> tuple[Variable, list[str]]:
        if name in self._deleted:
            raise PySparkRuntimeError(f"the state {name!r} cannot be deleted and used: to start afresh, rename it")
        return self._variable(name, *parts)

    def getValueState(self, stateName: str, schema: StructType | str, ttlDurationMs: int | None = None) -> ValueState:
        return ValueState(self._state(stateName, "value", None, schema, ttlDurationMs)[0])

    def getListState(self, stateName: str, schema: StructType | str, ttlDurationMs: int | None = None) -> ListState:
        return ListState(self._state(stateName, "list", None, schema, ttlDurationMs)[0])

    def getMapState(
        self,
        stateName: str,
        userKeySchema: StructType | str,
        valueSchema: StructType | str,
        ttlDurationMs: int | None = None,
    ) -> MapState:
        return MapState(*self._state(stateName, "map", userKeySchema, valueSchema, ttlDurationMs))

    def deleteIfExists(self, stateName: str) -> None:
        """The data of a variable that is no longer declared stays in the store, out of reach."""
        self._deleted.add(stateName)

    def registerTimer(self, expiryTimestampMs: int) -> None:
        self._timers.set_timer(expiryTimestampMs)

    def deleteTimer(self, expiryTimestampMs: int) -> None:
        self._timers.delete_timer(expiryTimestampMs)

    def listTimers(self) -> Iterator[int]:
        return iter(list(self._timers.timers()))


class TimerValues:
    def __init__(self, currentProcessingTimeInMs: int = -1, currentWatermarkInMs: int = -1) -> None:
        self._processing_time, self._watermark = currentProcessingTimeInMs, currentWatermarkInMs

    def getCurrentProcessingTimeInMs(self) -> int:
        return self._processing_time

    def getCurrentWatermarkInMs(self) -> int:
        return self._watermark


class ExpiredTimerInfo:
    def __init__(self, expiryTimeInMs: int = -1) -> None:
        self._time = expiryTimeInMs

    def getExpiryTimeInMs(self) -> int:
        return self._time


class _Exportable(ABCMeta):
    def __wasmudf_export__(cls, name: str, options: dict[str, Any]) -> Declaration | None:
        """It lets `export` take the class, in the place of an instance."""
        return cls().__wasmudf_export__(name, options) if options else None


class StatefulProcessor(metaclass=_Exportable):
    """Export an instance, as in `visits = export(Visits(), key="user string", returns="user string, n long")`."""

    @abstractmethod
    def init(self, handle: StatefulProcessorHandle) -> None: ...

    @abstractmethod
    def handleInputRows(self, key: Any, rows: Iterator[Row], timerValues: TimerValues) -> Iterator[Row]: ...

    def handleExpiredTimer(
        self, key: Any, timerValues: TimerValues, expiredTimerInfo: ExpiredTimerInfo
    ) -> Iterator[Row]:
        return iter(())

    def handleInitialState(self, key: Any, initialState: Row, timerValues: TimerValues) -> None:
        pass

    def close(self) -> None:
        pass

    def __wasmudf_export__(self, name: str, options: dict[str, Any]) -> Declaration | None:
        from ..._export.processor import declare

        return declare(self, options) if options else None
