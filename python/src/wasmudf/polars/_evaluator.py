"""One call, over the series that Polars passes: each row's arguments as a struct."""

import contextlib
import threading
from collections.abc import Sequence

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from .._calls import quoted, spell
from .._errors import Error
from .._function import Function
from .._host import INPUT
from .._module import Module
from .._options import Settings
from .._pieces import PIECE_ROWS, Batches
from .._pool import MOST_IDLE
from .._run import Run, plan
from ._types import arrow_type, held, hold, series

_NUMBER = "wasmudf number"
"""The column that says which group a row is in, or which row a table function's rows came from."""

# Polars calls from a thread on each core. Hosts beyond those that a pool keeps would be started again and again.
_turns = threading.BoundedSemaphore(MOST_IDLE)


class Evaluator:
    """Making one checks the call against the columns' types, and reads no row. Threads may share it."""

    def __init__(
        self,
        module: Module,
        function: Function,
        names: list[str],
        dtypes: Sequence[pl.DataType],
        constants: Sequence[str],
        options: Settings,
    ) -> None:
        self._module, self.function = module, function
        # Errors name the columns as Polars does, unless those names cannot tell them apart.
        usable = all(names) and len({*names, _NUMBER, function.name}) == len(names) + 2
        self._names = names if usable else [f"{name} ({i})" for i, name in enumerate(names, 1)]
        self._is_table = function._traits.gives == "rows_per_row"
        self._gives_null = options.get("on_error") == "null"
        call = spell(function, [*map(quoted, self._names[: len(function.arguments)]), *constants])
        self._settings = {"calls": [call], **options}
        if function._traits.grouped:
            self._settings |= {"group_by": [_NUMBER], "sorted": True}
        else:
            self._settings["keep"] = [_NUMBER] if self._is_table else []
        self._numbered = self._is_table or function._traits.grouped

        columns = [pa.nulls(0, arrow_type(function, name, dtype)) for name, dtype in zip(names, dtypes, strict=True)]
        inputs = {INPUT: Batches(self._batch(columns, _count(0)).schema, [])}
        with _turns:
            fields = list(plan(module._pool, self._settings, inputs).schema)[self._numbered :]
        if self._is_table:
            self._result = held(function, pa.large_list(pa.struct(fields[:-1] if self._gives_null else fields)))
        else:
            self._result = held(function, fields[0].type)
        self.dtype = series(pa.nulls(0, self._result)).dtype

    def rows(self, rows: pl.Series) -> pl.Series:
        """Gives a value for each row, or a table function's list."""
        if rows.is_empty():
            return pl.Series(dtype=self.dtype)
        numbers = _count(len(rows) if self._is_table else 0)
        result = self._run(self._batch(rows.to_arrow().flatten(), numbers))
        return series(self._lists(result, numbers) if self._is_table else self._values(result))

    def groups(self, groups: pl.Series) -> pl.Series:
        """Gives a value for each list of rows. That takes one run, and another for all the empty ones."""
        lists = groups.to_arrow()
        rows, empty = lists.flatten(), pc.indices_nonzero(pc.equal(lists.value_lengths(), 0)).cast(pa.int64())
        results = []
        if len(rows):
            results.append(self._run(self._batch(rows.flatten(), lists.value_parent_indices())))
        if len(empty):
            # To the host no rows are no group, so each is put as the frame before a group's only row.
            nulls = [pa.nulls(len(empty), field.type) for field in rows.type]
            results.append(self._run(self._batch(nulls, empty), frame=[-1, -1], keep=[_NUMBER]))
        if not results:
            return pl.Series(dtype=self.dtype)
        values = pa.concat_arrays([self._values(result) for result in results])
        if len(results) > 1:
            values = values.take(pc.sort_indices(pa.concat_arrays([r.column(0).combine_chunks() for r in results])))
        return series(values)

    def _batch(self, columns: Sequence[pa.Array], numbers: pa.Array) -> pa.RecordBatch:
        batch = dict(zip(self._names, columns[: len(self._names)], strict=True))
        return pa.record_batch(batch | {_NUMBER: numbers} if self._numbered else batch)

    def _run(self, batch: pa.RecordBatch, **more: object) -> pa.Table:
        data = Batches(batch.schema, [batch] if len(batch) <= PIECE_ROWS else iter([batch]))
        try:
            with _turns, contextlib.closing(Run(self._module._pool, self._settings | more, {INPUT: data})) as run:
                return pa.Table.from_batches(run.batches(), run.plan.schema)
        except Error as error:
            raise _placed(error, batch.select(range(len(self.function.arguments)))) from None

    def _values(self, result: pa.Table) -> pa.Array:
        return hold(self.function, result.column(int(self._numbered)), self._result)

    def _lists(self, result: pa.Table, numbers: pa.Array) -> pa.Array:
        failed = None
        if self._gives_null:
            bad = result.column(0).filter(result.columns[-1].is_valid()).combine_chunks()
            failed = pc.is_in(numbers, bad)
            result = result.filter(pc.invert(pc.is_in(result.column(0), bad)))
        fields = list(self._result.value_type)
        columns = [hold(self.function, result.column(i), field.type) for i, field in enumerate(fields, 1)]
        offsets = series(result.column(0)).search_sorted(series(_count(len(numbers) + 1))).cast(pl.Int64)
        rows = pa.StructArray.from_arrays(columns, fields=fields)
        return pa.LargeListArray.from_arrays(offsets.to_arrow(), rows, mask=failed)


def _count(length: int) -> pa.Array:
    return pl.int_range(length, eager=True).to_arrow()


def _placed(error: Error, arguments: pa.RecordBatch) -> Error:
    """The host's numbers of rows and groups count within one batch, and would mislead. A row's values do not."""
    numbers = ", ".join(f"{what} {which}" for what, which in (("row", error.row), ("key", error.key)) if which)
    if not numbers:
        return error
    place = "a group" if error.key else "a row"
    if error.row and not error.key and arguments.num_columns:
        with contextlib.suppress(OverflowError, ValueError):  # Python cannot hold every time
            (row,) = arguments.slice(error.row - 1, 1).to_pylist()
            place += " with " + ", ".join(f"{name}={value!r:.80}" for name, value in row.items())
    return type(error)(str(error).replace(f"{numbers}: ", f"{place}: ", 1))
