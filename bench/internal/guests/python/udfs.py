"""Exports the shared functions as PySpark's users would write them."""

from collections.abc import Callable, Iterator
from typing import Any

import bodies
from pyspark.sql import Row
from pyspark.sql.functions import udf
from pyspark.sql.streaming import StatefulProcessor, StatefulProcessorHandle
from wasmudf.guest import export

Key = tuple[Any, ...]
NUMERIC, INNER = ("int", "double"), "struct<col_0 int, col_1 string, col_2 binary>"
COLUMNS = {
    "numeric": (NUMERIC * 3)[:5],
    "wide": NUMERIC * 10,
    "mixed": ("int", "string", "binary", "boolean", "int"),
    "nested": ("int", INNER) * 2,
}


class Plain(StatefulProcessor):
    def __init__(self, body: Callable[[Key, Iterator[Row]], Iterator[Row]]) -> None:
        self.body = body

    def init(self, handle: StatefulProcessorHandle) -> None:
        pass

    def handleInputRows(self, key: Key, rows: Iterator[Row], timerValues: Any) -> Iterator[Row]:
        return self.body(key, rows)


class WithInitial(Plain):
    def handleInitialState(self, key: Key, initialState: Row, timerValues: Any) -> None:
        pass


class CountWithInitial(Plain):
    """A processor cannot emit for its initial state, so it keeps that count."""

    def init(self, handle: StatefulProcessorHandle) -> None:
        self.initial = handle.getValueState("initial", "n int")

    def handleInitialState(self, key: Key, initialState: Row, timerValues: Any) -> None:
        self.initial.update(((self.initial.get() or (0,))[0] + 1,))

    def handleInputRows(self, key: Key, rows: Iterator[Row], timerValues: Any) -> Iterator[Row]:
        yield Row(key=key[0], n=(self.initial.get() or (0,))[0])
        yield from self.body(key, rows)


for shape, types in COLUMNS.items():
    for body in (bodies.count, bodies.identity, bodies.rebuild):
        counts = body is bodies.count
        fields = "n int" if counts else ", ".join(f"col_{i} {kind}" for i, kind in enumerate(types, 1))
        for ending, kind in {"": Plain, "_init": CountWithInitial if counts else WithInitial}.items():
            globals()[f"{body.__name__}_{shape}{ending}"] = export(
                kind(body), key="key int", returns=f"key int, {fields}"
            )

globals().update({function.__name__: udf(function, returns) for function, returns in bodies.SCALARS.items()})
