"""Any call as mapInArrow. Spark brings each key's rows to one partition, and the host finds the groups."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as f

from .._errors import UsageError
from .._host import INPUT, RIGHT
from .._options import Settings
from .._pieces import Batches
from .._run import Run
from ._inputs import place
from ._job import Job
from ._layout import Layout
from ._spool import Spool


def apply_batch(layout: Layout) -> DataFrame:
    job, main = layout.job, layout.inputs[INPUT]
    if job.function._traits.grouped and any(rows.df.isStreaming for rows in layout.inputs.values()):
        # Without keys Spark would allow it, and quietly take each micro-batch for all rows.
        raise UsageError(f"{job.function.name} needs whole groups, which a stream lacks; apply it in foreachBatch")
    if len(layout.inputs) > 1:
        return _apply_paired(layout)
    df, columns, more = main.df, main.columns(), {}
    if by := layout.groups.get(INPUT):
        df = df.repartition(*by)
        for index in _collated(layout, INPUT):
            columns[index] = _one_spelling(main.feeds[index].column, by).alias(place(index))
        ranked = any(feed.offer and feed.offer.ranked for feed in main.feeds)
        if all(key.sorts_alike for key in layout.keys[INPUT]) and not ranked:
            df, more = df.sortWithinPartitions(*by), {"sorted": True}
    df = df.select(*columns)
    if job.function._traits.grouped and not by:
        df = df.repartition(1)

    def evaluate(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return _evaluate(job, more, {INPUT: job.batches(INPUT, batches)})

    return _marked(df, job).mapInArrow(evaluate, layout.output.passed)


def _collated(layout: Layout, stream: int) -> list[int]:
    """Gives the places of the feeds that are collated keys."""
    names = layout.job.options.get("right_group_by" if stream == RIGHT else "group_by", [])
    feeds = layout.job.inputs[stream].names
    return [feeds.index(name) for name, key in zip(names, layout.keys[stream], strict=True) if key.is_collated]


def _one_spelling(key: Column, by: list[Column]) -> Column:
    """The host compares bytes, so all rows of a collation's group must have the same."""
    return f.min(key).over(Window.partitionBy(*by))


def _marked(df: DataFrame, job: Job) -> DataFrame:
    """Spark moves nothing across mapInArrow, but repeats a plan that it takes for deterministic, as in a WITH."""
    volatile = any(call.is_volatile() for call in job.calls)
    return df.where(f.spark_partition_id() >= 0) if volatile and not df.isStreaming else df


def _evaluate(job: Job, more: Settings, inputs: Mapping[int, Batches]) -> Iterator[pa.RecordBatch]:
    with contextlib.closing(Run(job.parcel.shared_pool(), job.settings | more, inputs)) as run:
        yield from map(job.result, run.batches())


def _apply_paired(layout: Layout) -> DataFrame:
    """Sends two inputs as one, with each row in a struct column of its stream. The main input comes last."""
    job = layout.job
    (side,) = layout.inputs.keys() - {INPUT}
    names = [f"key{i}" for i in range(len(layout.keys[INPUT]))]
    one, other = (
        rows.df.select(
            *(key.alias(name) for name, key in zip(names, layout.groups[stream], strict=True)),
            f.struct(*rows.columns()).alias(_row(stream)),
        )
        for stream, rows in layout.inputs.items()
    )
    both, by = one.unionByName(other, allowMissingColumns=True), [f.col(name) for name in names]
    both = both.repartition(*by) if by else both.repartition(1)
    for indexes in zip(*(_collated(layout, stream) for stream in layout.inputs), strict=True):
        fields = {_row(stream): place(index) for stream, index in zip(layout.inputs, indexes, strict=True)}
        both = both.withColumn("one", _one_spelling(f.coalesce(*(f.col(r)[name] for r, name in fields.items())), by))
        both = both.withColumns({row: f.col(row).withField(name, f.col("one")) for row, name in fields.items()})

    def evaluate(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rest = iter(batches)
        spool = Spool(job.inputs[side])  # both inputs come down one pipe
        for batch in rest:
            spool.add(*job.batches(side, [_rows_of(batch, side)]).batches)
            if batch.column(_row(INPUT)).null_count < batch.num_rows:
                rest = itertools.chain([batch], rest)
                break
        main = job.batches(INPUT, (_rows_of(batch, INPUT) for batch in rest))
        yield from _evaluate(job, {}, {INPUT: main, side: Batches(job.inputs[side], spool.batches())})

    both = both.select(*map(_row, layout.inputs)).sortWithinPartitions(f.col(_row(INPUT)).isNotNull())
    return _marked(both, job).mapInArrow(evaluate, layout.output.passed)


def _row(stream: int) -> str:
    return f"stream{stream}"


def _rows_of(batch: pa.RecordBatch, stream: int) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(batch.column(_row(stream)).drop_null())
