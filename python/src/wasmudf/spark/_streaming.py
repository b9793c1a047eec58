"""A stateful function in Structured Streaming, with its state and timers in Spark's store.

All that a key has is one value, the pack, beside the time of its one Spark timer. So a call costs
at most four round trips to the store, however the function uses its state. Checkpoints hold the
names and types that are given here, so they cannot change.
"""

import dataclasses
import functools
import itertools
import time
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, GroupedData, Row
from pyspark.sql import functions as f
from pyspark.sql import types as t
from pyspark.sql.streaming.stateful_processor import StatefulProcessor, StatefulProcessorHandle

from .._errors import UsageError
from .._host import INITIAL, INPUT
from .._options import Settings, without
from .._pieces import Batches
from .._run import Run
from ._convert import conform, needs_zone
from ._inputs import Input, Source, place
from ._job import Job
from ._keys import Key
from ._layout import Layout
from ._pack import with_key
from ._shipping import for_stream
from ._times import INSTANT
from ._types import holds

_VARIABLE = "wasmudf"
_VALUE = t.StructType([t.StructField("pack", t.BinaryType()), t.StructField("wake", t.LongType())])
_INITIAL_ROWS = "_wasmudf_rows"
_EVENT_TIME = "event_time"
_BATCH_ROWS = 8192


def apply_streaming(layout: Layout, output_mode: str) -> DataFrame:
    job, main, initial = layout.job, layout.inputs[INPUT], None
    if job.options.get("drain"):
        raise UsageError("a stream has no end, so it cannot be drained")
    df, columns, mode, fixed_time = main.df, _columns(main), "None", None
    if layout.event_time:
        mode, (df, lateness) = "EventTime", _watermarked(layout, layout.event_time)
        columns.append(lateness)
    elif clock := job.options.get("processing_time"):
        mode, fixed_time = "ProcessingTime", None if clock == "now" else layout.plan.processing_time
        if fixed_time is not None and fixed_time > time.time() * 1000:
            raise UsageError("in a stream, processing_time cannot be in the future, as Spark's clock wakes the timers")
    if INITIAL in layout.inputs:
        # One row for each key makes its initial state one run.
        rows = f.struct(*_columns(layout.inputs[INITIAL])).alias(_INITIAL_ROWS)
        by_key = _grouped(layout.inputs[INITIAL].df, [rows], layout, INITIAL)
        collected = by_key.agg(f.collect_list(_INITIAL_ROWS).alias(_INITIAL_ROWS))
        initial = collected.groupBy(*collected.columns[:-1])
    arriving = {stream: _arriving(rows) for stream, rows in layout.inputs.items()}
    zoned = [i for i, key in enumerate(layout.keys[INPUT]) if needs_zone(key.source.arrow, key.declared)]
    sent = dataclasses.replace(job, parcel=for_stream(df.sparkSession, job.parcel))
    processor = _Processor(sent, mode, fixed_time, arriving, zoned)
    grouped = _grouped(df, columns, layout, INPUT)
    return grouped.transformWithState(processor, layout.output.passed, output_mode, mode, initial)


def _watermarked(layout: Layout, source: Source) -> tuple[DataFrame, Column]:
    """Gives the input with its watermark, and the column by which Spark finds late rows."""
    times = source.column
    if not isinstance(source.kind, t.TimestampType):
        times = Key(source, INSTANT, True, layout.job.parcel, layout.job.zone).values()
    df = layout.inputs[INPUT].df.withColumn(_EVENT_TIME, times.alias(_EVENT_TIME, metadata={}))
    df = df.withWatermark(_EVENT_TIME, f"{layout.plan.watermark_delay} milliseconds")
    # Spark's watermark starts at 1970. A row from before is just after, and so late only once that has moved.
    micros = f.unix_micros(_EVENT_TIME)
    return df, f.when(micros < 1, 1).otherwise(micros).alias(_EVENT_TIME, metadata=df.schema[_EVENT_TIME].metadata)


def _grouped(df: DataFrame, columns: list[Column], layout: Layout, stream: int) -> GroupedData:
    by = [key.stored(main) for key, main in zip(layout.keys[stream], layout.keys[INPUT], strict=True)] or [f.lit(0)]
    aliases = [f"_wasmudf_key{i}" for i in range(len(by))]
    return df.select(*columns, *(key.alias(name) for key, name in zip(by, aliases, strict=True))).groupBy(*aliases)


def _columns(rows: Input) -> list[Column]:
    columns = [_counted(feed.column, feed.source.kind).alias(place(i)) for i, feed in enumerate(rows.feeds)]
    return columns or rows.columns()


def _arriving(rows: Input) -> pa.DataType:
    """Gives the type of the rows as Spark has them."""
    return pa.struct([(place(i), feed.source.arrow) for i, feed in enumerate(rows.feeds)] or [("", pa.bool_())])


def _counted(column: Column, kind: t.DataType) -> Column:
    """Turns instants into microseconds. PySpark would make datetimes of them, and fail on a zone such as PST."""
    if not holds(kind, t.TimestampType):
        return column
    if isinstance(kind, t.StructType):
        parts = [_counted(column[part.name], part.dataType).alias(part.name) for part in kind]
        return f.when(column.isNotNull(), f.struct(*parts))
    if isinstance(kind, t.ArrayType):
        return f.transform(column, lambda item: _counted(item, kind.elementType))
    if isinstance(kind, t.MapType):
        column = f.transform_keys(column, lambda key, _: _counted(key, kind.keyType))
        return f.transform_values(column, lambda _, value: _counted(value, kind.valueType))
    return f.unix_micros(column)


class _Processor(StatefulProcessor):
    def __init__(
        self, job: Job, mode: str, fixed_time: int | None, arriving: dict[int, pa.DataType], zoned_keys: list[int]
    ) -> None:
        self._job, self._mode, self._fixed_time = job, mode, fixed_time
        self._arriving, self._zoned_keys = arriving, zoned_keys

    @functools.cached_property
    def _settings(self) -> Settings:
        return without(self._job.settings, "event_time", "watermark_delay", "processing_time")

    def init(self, handle: StatefulProcessorHandle) -> None:
        self._handle, self._state = handle, handle.getValueState(_VARIABLE, _VALUE)
        self._last_key: object = None

    def handleInitialState(self, key: Any, initialState: Any, timerValues: Any) -> None:
        initial = Batches(self._job.inputs[INITIAL], [self._batch(INITIAL, initialState[_INITIAL_ROWS])])
        self._run(None, (), timerValues, initial=initial)

    def handleInputRows(self, key: Any, rows: Any, timerValues: Any) -> Iterator[Row]:
        # From 4.2, Spark cuts up a key's rows in a first micro-batch with initial state, and does not say where they end.
        if key == self._last_key:
            raise UsageError(
                f"{self._job.function.name}: with initial state, Spark has cut one key's rows into several calls; "
                "set spark.sql.execution.arrow.maxRecordsPerBatch to -1 for the first micro-batch"
            )
        self._last_key, width, rest = key, self._arriving[INPUT].num_fields, iter(rows)

        def batches() -> Iterator[pa.RecordBatch]:
            while some := [row[:width] for row in itertools.islice(rest, _BATCH_ROWS)]:
                yield self._batch(INPUT, some)

        lazy = batches()
        return self._run(next(lazy, None), lazy, timerValues)

    def handleExpiredTimer(self, key: Any, timerValues: Any, expiredTimerInfo: Any) -> Iterator[Row]:
        return self._run(None, (), timerValues, expiredTimerInfo.getExpiryTimeInMs())

    def close(self) -> None:
        """The worker keeps its host for the next task."""

    def _batch(self, stream: int, rows: list[Any]) -> pa.RecordBatch:
        return conform(pa.array(rows, self._arriving[stream]).flatten(), self._job.inputs[stream], self._job.zone)

    def _run(
        self,
        first: pa.RecordBatch | None,
        rest: Iterable[pa.RecordBatch],
        times: Any,
        firing: int | None = None,
        initial: Batches | None = None,
    ) -> Iterator[Row]:
        job = self._job
        batches: Iterable[pa.RecordBatch] = [] if first is None else [first]
        if first is not None and len(first) == _BATCH_ROWS:
            batches = itertools.chain(batches, rest)
        inputs = {INPUT: Batches(job.inputs[INPUT], batches)} | ({INITIAL: initial} if initial else {})
        stored, was = self._state.get() or (b"", None)
        pack = bytes(stored)
        if pack and first is not None and self._zoned_keys:
            parts = {i: first.column(job.options["group_by"][i])[:1] for i in self._zoned_keys}
            pack = with_key(pack, job.function.keys, parts)
        # As in Spark, timers fire only after all of a micro-batch's input.
        key: dict[str, object] = {"hold_timers": firing is None}
        if self._mode == "EventTime":
            watermark = times.getCurrentWatermarkInMs()
            key |= {"event_time": True, "watermark": watermark if watermark > 0 else None}
        elif self._mode == "ProcessingTime":
            fixed = self._fixed_time
            key["processing_time"] = times.getCurrentProcessingTimeInMs() if fixed is None else fixed
        run = Run(job.parcel.shared_pool(), self._settings, inputs, pack, key=key)
        make = Row(*map(place, range(len(job.output))))
        columns = ([values.to_pylist() for values in job.result(batch).columns] for batch in run.batches())
        output = [make(*row) for values in columns for row in zip(*values, strict=True)]

        wake = run.wake
        if wake is not None and wake == firing:
            wake -= 1  # Spark deletes the timer that fired, once this returns
        if run.pack:
            self._state.update((run.pack, wake))
        elif pack:
            self._state.clear()
        if was is not None and was not in (wake, firing):
            self._handle.deleteTimer(was)
        if wake is not None and wake != was:
            self._handle.registerTimer(wake)
        return iter(output)
