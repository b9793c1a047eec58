"""The conformance cases through apply. A stream is restarted from its checkpoint for each step.

Spark cannot express these parts:

- In agg_sorted_violated and state_failed_run, the step that fails on unsorted input is left out, as Spark sorts.
- In grouped and window cases, groups come in any order. The input is one partition, and its order is added to
  order_by, unless that would rule out a range or aggregating before the shuffle.
- In encoded_columns and map_identity, columns take Spark's types, which have no dictionaries, views or run ends.
"""

import os

import cases
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException
from sessions import one_batch

import wasmudf
from wasmudf.spark._types import to_arrow, to_spark


@pytest.fixture(scope="module")
def m(spark, conformance_wasm):
    return wasmudf.spark.load(spark, conformance_wasm)


def plain_type(kind):
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return plain_type(kind.value_type)
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return pa.string()
    if pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind):
        return pa.binary()
    if pa.types.is_large_list(kind):
        return pa.list_(plain_type(kind.value_type))
    return to_arrow(to_spark(kind))


def in_spark_types(table):
    def convert(column):
        kind = plain_type(column.type)
        return pa.array(column.to_pylist(), kind) if pa.types.is_run_end_encoded(column.type) else column.cast(kind)

    return pa.table([convert(column) for column in table.columns], table.column_names)


def frame(spark, table):
    # createDataFrame stops at a table's first empty chunk.
    return spark.createDataFrame(in_spark_types(table).combine_chunks()).coalesce(1)


def options_for(spark, step):
    options = {k: frame(spark, v) if isinstance(v, pa.Table) else v for k, v in step.options.items()}
    return {name: value for name, value in options.items() if name not in ("sorted", "state")}


def is_about_sorted_input(step):
    return step.status and step.options.get("sorted")


@pytest.mark.parametrize("name", [name for name in cases.NAMES if "state" not in next(cases.steps(name)).options])
def test_batch(spark, m, name, tmp_path):
    for step in cases.steps(name):
        if is_about_sorted_input(step):
            continue
        data, options = step.data, options_for(spark, step)
        # A shuffle keeps no order, so the cases' input order becomes a column to order by. A range has no room
        # for that, and it would keep mergeable aggregates from running before the shuffle.
        traits = [m.functions[name]._traits for call in step.calls if (name := call.partition("(")[0]) in m.functions]
        in_steps = all(one.mergeable for one in traits) and not options.keys() & {"order_by", "frame"}
        is_grouped = any(one.grouped and not (one.paired or one.stateful) for one in traits)
        if is_grouped and not in_steps and "range" not in options:
            if "frame" in options:
                options.setdefault("keep", data.column_names)
            data = data.append_column("position", pa.array(range(len(data)), pa.int64()))
            options["order_by"] = [*options.get("order_by", []), "position"]
        df = frame(spark, data)
        if step.status:
            with pytest.raises((wasmudf.Error, PySparkException)) as caught:
                m.apply(df, *step.calls, **options).collect()
            assert all(text in str(caught.value) for text in step.texts)
            continue
        got = m.apply(df, *step.calls, **options).toArrow()
        cases.compare(
            in_spark_types(got), in_spark_types(step.expected), step.ordered and "group_by" not in options, tmp_path
        )


@pytest.mark.parametrize("name", [name for name in cases.NAMES if "state" in next(cases.steps(name)).options])
def test_streaming(spark, m, name, tmp_path):
    """Each step is a new query, which goes on from the checkpoint of the one before."""
    source, output, seen = tmp_path / "in", tmp_path / "out", set()
    source.mkdir()
    for number, step in enumerate(cases.steps(name)):
        if is_about_sorted_input(step):
            continue
        pq.write_table(step.data, source / f"{number}.parquet")
        os.utime(source / f"{number}.parquet", (1e9 + number, 1e9 + number))
        stream = spark.readStream.schema(to_spark(pa.struct(step.data.schema))).parquet(str(source))
        one_batch(m.apply(stream, *step.calls, **options_for(spark, step)), tmp_path / "checkpoint", output)
        new = set(output.glob("*.parquet")) - seen
        seen |= new
        got = spark.read.parquet(*map(str, new)).toArrow()
        cases.compare(in_spark_types(got), in_spark_types(step.expected), False, tmp_path)
