"""The conformance cases as expressions, on both of Polars' engines. docs/polars.md lists the steps that they lack."""

import re

import cases
import polars as pl
import pyarrow as pa
import pytest

import wasmudf
from wasmudf._calls import Number
from wasmudf.spark._calls import Call, Name, parse

FAR = 10**17
"""Further than any row or value of a case."""
MICROS = {"": 1, "h": 3_600_000_000, "d": 86_400_000_000}
REFUSED = (wasmudf.Error, AttributeError, pl.exceptions.ColumnNotFoundError)


@pytest.fixture(scope="module")
def m(conformance_wasm):
    with wasmudf.polars.load(conformance_wasm) as module:
        yield module


def frame(table):
    """Polars has no run ends, nor a zone that is half an hour off."""

    def plain(column):
        if pa.types.is_run_end_encoded(column.type):
            return pa.array(column.to_pylist(), column.type.value_type)
        return column.cast(pa.timestamp(column.type.unit, "UTC")) if getattr(column.type, "tz", None) else column

    return pl.from_arrow(pa.table([plain(column) for column in table.columns], table.column_names))


def expression(m, call, column, **options):
    def argument(i, arg):
        if isinstance(arg, Call):
            return expression(m, arg, column)
        if isinstance(arg, Name):
            return column(arg.column)
        value = arg.value() if isinstance(arg, Number) else arg
        return pl.lit(value) if i < len(call.function.arguments) else value

    made = m[call.function.name](*(argument(*arg) for arg in enumerate(call.args)), **options)
    return made.alias(call.alias or call.function.name)


def bounds(text):
    def offset(end, unbounded):
        if end == "unbounded":
            return unbounded
        number, unit = re.fullmatch(r"(-?\d+)([hd]?)", end).groups()
        return int(number) * MICROS[unit]

    low, high = text.split(":")
    return offset(low, -FAR), offset(high, FAR)


def query(m, step):
    data, options = frame(step.data).lazy(), step.options
    for text in step.calls:
        getattr(m, text.partition("(")[0])
    calls = [parse(text, m.functions) for text in step.calls]
    keys, kept = options.get("group_by", []), options.get("keep", step.data.column_names)
    order = [name.removesuffix(":desc") for name in options.get("order_by", [])]
    down = [name.endswith(":desc") for name in options.get("order_by", [])]
    sorting = {"descending": down, "nulls_last": down, "maintain_order": True}
    names = [call.alias or call.function.name for call in calls]

    def results(column=pl.col):
        return [expression(m, call, column, on_error=options.get("on_error")) for call in calls]

    traits = calls[0].function._traits
    if traits.gives == "rows_per_row":
        return data.select(*kept, *results()).explode(names, empty_as_null=False).unnest(names)
    if not traits.grouped:
        return data.with_columns(results()).select(*(name for name in kept if name not in names), *names)
    if not options.keys() & {"frame", "range"}:
        ordered = results(lambda name: pl.col(name).sort_by(order, **sorting) if order else pl.col(name))
        return data.group_by(keys).agg(ordered).sort(keys) if keys else data.select(ordered)
    data = (data.sort(order, **sorting) if order else data).with_row_index("row")
    if "frame" in options:
        low, high = bounds(options["frame"])
        windows = [one.rolling("place", offset=f"{low - 1}i", period=f"{high - low + 1}i") for one in results()]
        data = data.with_columns(place=pl.int_range(pl.len()).over(keys or 0))
        data = data.with_columns(one.over(keys) if keys else one for one in windows)
    else:
        # rolling takes no nulls, so each row is joined with its group, and the arguments are filtered.
        data = data.with_columns(place=pl.col(order[0]).to_physical().fill_null(-FAR // 2) * (-1 if down[0] else 1))
        pairs = data.join(data, suffix="_other", how="cross", maintain_order="left_right")
        pairs = pairs.filter(True, *(pl.col(key).eq_missing(pl.col(f"{key}_other")) for key in keys))
        low, high = (
            pl.when(pl.col(order[0]).is_not_null() | (abs(end) == FAR)).then(end).otherwise(0)
            for end in bounds(options["range"])
        )
        within = (pl.col("place_other") - pl.col("place")).is_between(low, high)
        values = pairs.group_by("row").agg(results(lambda name: pl.col(f"{name}_other").filter(within)))
        data = data.join(values, on="row")
    return data.sort(*keys, "row").select(*kept, *names)


def is_expressible(step):
    shapes = r"(center|head|reconcile|identity|keep_positive|distinct_pages|running_count|recent_count|sessionize)\("
    is_one_empty_group = not (len(step.data) or step.options) and re.match("mean|total|average", step.calls[0])
    return not (re.match(shapes, step.calls[0]) or is_one_empty_group or (step.status and step.options.get("sorted")))


@pytest.mark.parametrize("name", [name for name in cases.NAMES if any(map(is_expressible, cases.steps(name)))])
@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_case(m, name, engine, tmp_path):
    for step in filter(is_expressible, cases.steps(name)):
        if step.status:
            with pytest.raises(REFUSED) as caught:
                query(m, step).collect(engine=engine)
            assert all(text in str(caught.value) for text in step.texts)
            assert isinstance(caught.value, wasmudf.FunctionError) == (step.status == 1)
            continue
        want = frame(step.expected)
        if step.options.get("on_error"):
            want = want.drop("^.*_error$")
        got = query(m, step).collect(engine=engine)
        cases.compare(got.to_arrow(), want.to_arrow(), step.ordered, tmp_path)
