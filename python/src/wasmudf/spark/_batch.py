"""Any call as mapInArrow. Spark brings each key's rows to one partition, and the host finds the groups."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as f
from pyspark.sql import types as t

from .._errors import UsageError
from .._host import INPUT, RIGHT
from .._options import Settings
from .._pieces import Batches
from .._run import Run
from ._carry import carrier, pack, unpack
from ._convert import conform
from ._inputs import place
from ._job import Job
from ._keys import by_bytes
from ._layout import Layout
from ._spool import Spool
from ._types import schema_of, to_spark


def apply_batch(layout: Layout) -> DataFrame:
    job, main = layout.job, layout.inputs[INPUT]
    if job.function._traits.grouped and any(rows.df.isStreaming for rows in layout.inputs.values()):
        # Without keys Spark would allow it, and quietly take each micro-batch for all rows.
        raise UsageError(f"{job.function.name} needs whole groups, which a stream lacks; apply it in foreachBatch")
    if len(layout.inputs) > 1:
        return _apply_paired(layout)
    if layout.partial is not None:
        return _apply_in_steps(layout, layout.partial)
    df, columns, more = main.df, main.columns(), {}
    if by := layout.groups.get(INPUT):
        df = df.repartition(*by)
        for index in _collated(layout, INPUT):
            columns[index] = _one_spelling(main.feeds[index].column, by).alias(place(index))
        ranked = any(feed.offer and feed.offer.ranked for feed in main.feeds)
        if all(key.sorts_alike for key in layout.keys[INPUT]) and not ranked:
            order = list(by)
            for i, index in enumerate(_key_places(layout, INPUT)):
                if (offer := main.feeds[index].offer) and offer.escaped:  # which changes the order of texts
                    df, order[i] = df.withColumn(f"key{i}", main.feeds[index].column), f.col(f"key{i}")
                    columns[index] = order[i].alias(place(index))
            df, more = df.sortWithinPartitions(*order), {"sorted": True}
    df = df.select(*columns)
    if job.function._traits.grouped and not by:
        df = df.repartition(1)

    def evaluate(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return map(job.result, _evaluate(job, more, {INPUT: job.batches(INPUT, batches)}))

    return _marked(df, job).mapInArrow(evaluate, layout.output.passed)


def _key_places(layout: Layout, stream: int) -> list[int]:
    """Gives the places of the feeds that are keys."""
    names = layout.job.options.get("right_group_by" if stream == RIGHT else "group_by", [])
    return [layout.job.inputs[stream].names.index(name) for name in names]


def _collated(layout: Layout, stream: int) -> list[int]:
    return [i for i, key in zip(_key_places(layout, stream), layout.keys[stream], strict=True) if key.is_collated]


def _one_spelling(key: Column, by: list[Column]) -> Column:
    """The host compares bytes, so all rows of a collation's group must have the same."""
    return f.min(key).over(Window.partitionBy(*by))


def _marked(df: DataFrame, job: Job) -> DataFrame:
    """Spark moves nothing across mapInArrow, but repeats a plan that it takes for deterministic, as in a WITH."""
    volatile = any(call.is_volatile() for call in job.calls)
    return df.where(f.spark_partition_id() >= 0) if volatile and not df.isStreaming else df


def _evaluate(job: Job, more: Settings, inputs: Mapping[int, Batches]) -> Iterator[pa.RecordBatch]:
    with contextlib.closing(Run(job.parcel.shared_pool(), job.settings | more, inputs)) as run:
        yield from run.batches()


def _apply_in_steps(layout: Layout, partial: pa.Schema) -> DataFrame:
    """Aggregates each partition, so that only partial results cross the shuffle."""
    job, main, keys = layout.job, layout.inputs[INPUT], layout.keys[INPUT]
    count, serialized = len(keys), partial.serialize()  # not every type can be pickled
    carriers = [t.StructField(place(i), to_spark(carrier(kind))) for i, kind in enumerate(partial.types) if i >= count]
    crossing = t.StructType([*layout.output.passed.fields[:count], *carriers])
    adding = dataclasses.replace(job, output=pa.schema([*job.output][:count] + [*schema_of(t.StructType(carriers))]))

    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in _evaluate(job, {"step": "partial"}, {INPUT: job.batches(INPUT, batches)}):
            columns = [*batch.columns[:count], *map(pack, batch.columns[count:])]
            yield adding.result(pa.RecordBatch.from_arrays(columns, batch.schema.names))

    def finish(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        schema = pa.ipc.read_schema(serialized)
        columns = ([*b.columns[:count], *map(unpack, b.columns[count:], schema.types[count:])] for b in batches)
        partials = Batches(schema, (conform(some, schema, job.zone) for some in columns))
        return map(job.result, _evaluate(job, {"step": "final"}, {INPUT: partials}))

    df = _marked(main.df.select(*main.columns()), job).mapInArrow(add, crossing)
    by = [layout.output.column(i) if key.is_collated else f.col(place(i)) for i, key in enumerate(keys)]
    df = df.withColumn("origin", f.spark_partition_id())
    df = df.repartition(*by) if by else df.repartition(1)
    columns = [
        _one_spelling(by_bytes(f.col(field.name), field.dataType), by).alias(field.name)
        if i < count and keys[i].is_collated
        else f.col(field.name)
        for i, field in enumerate(crossing)
    ]
    # Partials arrive in any order, and the bits of a float result depend on that of the merges.
    df = df.select(*columns, "origin").sortWithinPartitions("origin").drop("origin")
    return _marked(df, job).mapInArrow(finish, layout.output.passed)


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
        yield from map(job.result, _evaluate(job, {}, {INPUT: main, side: Batches(job.inputs[side], spool.batches())}))

    both = both.select(*map(_row, layout.inputs)).sortWithinPartitions(f.col(_row(INPUT)).isNotNull())
    return _marked(both, job).mapInArrow(evaluate, layout.output.passed)


def _row(stream: int) -> str:
    return f"stream{stream}"


def _rows_of(batch: pa.RecordBatch, stream: int) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(batch.column(_row(stream)).drop_null())
