"""One function as a Column or SQL calls it: on an executor, over the arrays that Spark passes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import pyarrow as pa

from .._calls import fit, literal
from .._errors import UsageError
from .._function import Function
from .._host import INPUT
from .._options import Settings
from .._parcel import Parcel
from .._pieces import Batches
from .._run import Run
from ._calls import Call, Name
from ._convert import ANY, conform, convert, offered
from ._zones import SessionZone

T = TypeVar("T")

_NUMBER = "row number"


def column_names(declared: Sequence[str]) -> list[str]:
    """A manifest need not name a parameter or a key."""
    return [name if declared.count(name) == 1 and name else f"_{i}" for i, name in enumerate(declared)]


@dataclass(frozen=True)
class Evaluator:
    parcel: Parcel
    zone: SessionZone
    function: Function
    on_error: object
    constants: Sequence[object] | None = None
    """None in SQL, where they come as columns."""

    def __post_init__(self) -> None:
        if not isinstance(self.on_error, str | None) or self.on_error not in (None, "fail", "null"):
            raise UsageError(f'on_error must be "fail" or "null", but is {self.on_error!r}')

    def fit(self, args: Sequence[T], keywords: Mapping[str, T]) -> tuple["Evaluator", Sequence[T]]:
        """Gives the evaluator for these arguments, and them in its order. A Column's has been fitted already."""
        if self.constants is not None:
            return self, args
        function, ordered = fit(self.function, args, keywords)
        if not ordered and not function._traits.takes_rows:
            raise UsageError(f"in SQL, {function.name} needs an argument, or it cannot tell how many rows there are")
        return replace(self, function=function), ordered

    def run(self, arrays: Iterable[Sequence[pa.Array]], numbered: bool = False) -> Iterator[pa.RecordBatch]:
        """If `numbered`, the first column of a result says which row of its arrays gave it."""
        function, rest = self.function, iter(arrays)
        first = next(rest, None)
        if first is None:
            return iter(())
        constants = self.constants if self.constants is not None else self.constants_in(first)
        # Errors then name a column by its parameter.
        names = column_names(function.arguments)
        kinds = list(map(offered, (values.type for values in first), function._parameters[: len(names)] or [ANY]))
        kept = [_NUMBER] if numbered else []
        schema = pa.schema([*zip(names or ["_"], kinds, strict=True), *((name, pa.int32()) for name in kept)])

        def batch(columns: Sequence[pa.Array]) -> pa.RecordBatch:
            if self.constants is None and list(map(literal, self.constants_in(columns))) != list(
                map(literal, constants)
            ):
                raise UsageError(f"{function.name}: a constant parameter changes from row to row")
            whole = [c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in columns[: len(kinds)]]
            return conform([*whole, *(pa.array(range(len(whole[0]))) for _ in kept)], schema, self.zone)

        head = batch(first)
        options: Settings = {"on_error": self.on_error or "fail"}
        if not function._traits.grouped:
            options["keep"] = kept
        elif not head.num_rows:
            # No rows are no group, so an empty frame is put as the rows before a first row.
            head = pa.RecordBatch.from_arrays([pa.nulls(1, kind) for kind in schema.types], schema=schema)
            options |= {"keep": [], "frame": [-1, -1]}
        batches = [head] if isinstance(arrays, list) else itertools.chain([head], map(batch, rest))
        return self.start([*map(Name, names), *constants], options, Batches(schema, batches))

    def start(self, args: list[object], options: Settings, data: Batches) -> Iterator[pa.RecordBatch]:
        settings = {
            "calls": [Call(self.function, args).text(self.zone)],
            "workers": 1,
            **self.zone.options(),
            **options,
        }
        return Run(self.parcel.shared_pool(), settings, {INPUT: data}).batches()

    def constants_in(self, arrays: Sequence[pa.Array]) -> list[object]:
        constants = []
        for name, values in zip(self.function.constants, arrays[len(self.function.arguments) :], strict=True):
            distinct = values[:1] if pa.types.is_null(values.type) else values.unique()
            if len(distinct) != 1:
                problem = "changes from row to row" if len(distinct) else "is unknown in SQL for an empty frame"
                raise UsageError(f"{self.function.name}: the constant {name!r} {problem}")
            # Python may not know the name of the zone that Spark has put on an instant.
            constants.append(convert(distinct, pa.field(name, offered(values.type, ANY)), self.zone)[0].as_py())
        return constants
