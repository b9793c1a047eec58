"""Grouped maps and map_iter functions in SQL, as an arrow_udtf that takes a TABLE.

Spark makes an instance for each partition of the table, and gives it slices of the task's batches.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import functions as f

from .._errors import Error, InputError, UsageError
from .._function import Function
from .._pieces import Batches
from ._collated import may_be_collated, refusing_collations
from ._columns import as_udtf
from ._convert import ANY, BYTES, conform, needs_zone, offered
from ._evaluator import Evaluator, column_names
from ._spool import Spool
from ._types import row_type, schema_of, to_spark

_PADDING = 64
"""The most bytes that Arrow adds to a buffer."""


def partitions_udtf(call: Evaluator) -> Any:
    returns = row_type(pa.schema(call.function.result))
    # A task unpickles a copy of its own, which all of its instances share.
    task = _Task(call, schema_of(returns))

    class Partition:
        def __init__(self) -> None:
            self._first: pa.RecordBatch | None = None
            self._spool: Spool | None = None
            self._waits, self._partitioned = False, True

        def eval(self, *args: Any, **keywords: Any) -> None:
            rows = task.take(args, keywords)
            if call.function._traits.grouped and not self._partitioned:
                raise task.partition_error()
            if self._first is None:
                self._first = rows
            else:
                self._spool = self._spool or Spool(rows.schema)
                self._spool.add(rows)
            task.check_key(rows, self._first)

        def terminate(self) -> Iterator[pa.RecordBatch]:
            if self._first is None:
                return
            if self._spool or not call.function.keys:
                yield from task.run_waiting()
                yield from task.run(itertools.chain([self._first], self._spool.batches() if self._spool else ()))
                return
            task.waiting.append(self._first)
            # Nothing can be given once a task's last partition has ended, so only the others can wait.
            self._waits = _more_rows_follow(self._first)
            if not self._waits:
                yield from task.run_waiting()

        @property
        def cleanup(self) -> Callable[[], None]:
            # The only sign that PARTITION BY is missing is that Spark then looks this up before any eval.
            self._partitioned = False
            return self._check_none_waits

        def _check_none_waits(self) -> None:
            if self._waits:
                raise Error("this release of Spark does not slice a TABLE as expected; use apply")

    if may_be_collated(call.function):
        return as_udtf(refusing_collations(Partition, call.function, returns), call.function)
    udtf = f.arrow_udtf(Partition, returnType=returns)  # type: ignore[attr-defined, unused-ignore]
    return as_udtf(udtf, call.function)


class _Task:
    """It sends the partitions of one of Spark's batches to the host together."""

    def __init__(self, call: Evaluator, output: pa.Schema) -> None:
        self._call, self._output = call, output
        self._keys = column_names(call.function._key_names)
        self._constants: Sequence[pa.Array] = ()
        self._schema: pa.Schema | None = None
        self._columns: list[int] = []
        """Where the table has each column of the schema."""
        self._key_places: list[int] = []
        self.waiting: list[pa.RecordBatch] = []
        """Whole partitions."""

    def take(self, args: Sequence[Any], keywords: dict[str, Any]) -> pa.RecordBatch:
        """Gives the columns that the function uses."""
        function = self._call.function
        if not args or not isinstance(args[0], pa.RecordBatch):
            raise UsageError(f"the first argument of {function.name} must be a TABLE")
        _, self._constants = self._call.fit(args[1:], keywords)
        if self._schema is None:
            self._choose_columns(args[0].schema)
        return args[0].select(self._columns)

    def _choose_columns(self, table: pa.Schema) -> None:
        function, row = self._call.function, self._call.function._rows[0]
        declared = dict.fromkeys(table.names, ANY) if row == ANY else {field.name: field.type for field in row}
        self._columns = [_find(function, table, name) for name in declared]
        fields = [pa.field(table[i].name, offered(table[i].type, declared[table[i].name])) for i in self._columns]
        for name, kind in zip(self._keys, function.keys, strict=True):
            index = _find(function, table, name)
            if not _keeps_apart(table[index].type, kind):
                raise UsageError(f"cast the TABLE's column {name!r} to the key of {function.signature}, or use apply")
            key = pa.field(name, offered(table[index].type, ANY))
            if key not in fields:
                key = key.with_name(f"{name} (key)") if name in declared else key
                fields.append(key)
                self._columns.append(index)
            self._key_places.append(fields.index(key))
        if not fields:  # the rows could not be counted
            self._columns, fields = [0], [pa.field(table[0].name, offered(table[0].type, BYTES))]
        self._schema = pa.schema(fields)

    def check_key(self, rows: pa.RecordBatch, first: pa.RecordBatch) -> None:
        """Spark does not say what a table is partitioned by."""
        if not self._keys:
            return
        keys, key = rows.select(self._key_places), first.select(self._key_places).slice(0, 1)
        if keys.slice(0, 1).equals(key) and keys.slice(1).equals(keys.slice(0, len(keys) - 1)):
            return
        if not keys.equals(keys):
            raise InputError(f"{self._call.function.name}: PARTITION BY parts the rows of a key with NaN; use apply")
        raise self.partition_error()

    def partition_error(self) -> UsageError:
        keys = ", ".join(self._keys) or "true"
        return UsageError(
            f"{self._call.function.name} needs each group as a partition: TABLE(...) PARTITION BY ({keys})"
        )

    def run_waiting(self) -> Iterator[pa.RecordBatch]:
        """The host would join partitions that have the same key, so those go in different runs."""
        waiting, self.waiting = self.waiting, []
        if not waiting:
            return
        firsts = self._conform(_joined([rows.slice(0, 1) for rows in waiting])).select(self._key_places)
        start, seen = 0, set[str]()
        for i, parts in enumerate(firsts.to_pylist()):
            key = repr([part + 0.0 if isinstance(part, float) else part for part in parts.values()])  # one zero
            if key in seen:
                yield from self.run([_joined(waiting[start:i])])
                start, seen = i, set()
            seen.add(key)
        yield from self.run([_joined(waiting[start:])])

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        assert self._schema is not None
        call, rows = self._call, map(self._conform, batches)
        options = {"group_by": [self._schema[i].name for i in self._key_places]}
        data = Batches(self._schema, list(rows) if isinstance(batches, list) else rows)
        for batch in call.start(call.constants_in(self._constants), options, data):
            yield conform(batch.columns, self._output, call.zone)

    def _conform(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        return conform(rows.columns, self._schema, self._call.zone)


def _find(function: Function, table: pa.Schema, name: str) -> int:
    index: int = table.get_field_index(name)
    if index < 0:
        raise UsageError(f"the TABLE needs one column named {name!r}, for {function.signature}")
    return index


def _keeps_apart(kind: pa.DataType, declared: pa.DataType) -> bool:
    """Whether the cast of a key leaves Spark's partitions as they are. It would not with "01" and "1"."""
    if declared in (ANY, pa.string()):
        return not needs_zone(kind, declared)
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind) and pa.types.is_decimal(declared):
        return not pa.types.is_boolean(declared)
    return to_spark(kind) == to_spark(declared) and str(pa.float16()) not in str(declared)


def _more_rows_follow(rows: pa.RecordBatch) -> bool:
    """Whether a slice surely ends before its batch does. It has the buffers of the whole batch."""
    for column in rows.columns:
        kind = column.type
        is_fixed = pa.types.is_primitive(kind) or pa.types.is_decimal(kind)
        if is_fixed or kind in (pa.string(), pa.binary()):
            width = kind.bit_width if is_fixed else 32  # that of an offset
            return bool((column.offset + len(column) + 1) * width < (column.buffers()[1].size - _PADDING) * 8)
    return False


def _joined(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    columns = pa.Table.from_batches(batches).columns
    return pa.RecordBatch.from_arrays([pa.concat_arrays(column.chunks) for column in columns], schema=batches[0].schema)
