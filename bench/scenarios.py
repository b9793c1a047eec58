"""The shapes of Spark's worker benchmarks, and seeded tables of those shapes."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

NUMERIC = ("int", "double")
MIXED = ("int", "string", "binary", "bool")
INITIAL_ROWS = 100  # for each key


class Scenario(NamedTuple):
    groups: int
    group_rows: int
    columns: int  # value columns, named col_1 onwards, after `key`
    types: tuple[str, ...] = NUMERIC  # repeated across the value columns
    batch_rows: int = 10_000
    row_type: str = "numeric"  # the guests' name for the schema


ROWS = {
    "few_groups_sm": Scenario(50, 500, 5),
    "few_groups_lg": Scenario(50, 5_000, 5),
    "many_groups_sm": Scenario(2_000, 50, 5),
    "many_groups_lg": Scenario(500, 200, 5),
    "wide_cols": Scenario(200, 500, 20, row_type="wide"),
    "mixed_cols": Scenario(200, 500, 5, MIXED, row_type="mixed"),
    "nested_struct": Scenario(200, 500, 4, ("int", "struct"), row_type="nested"),
}
GROUPED = {
    "few_groups_sm": Scenario(50, 5_000, 5),
    "few_groups_lg": Scenario(50, 50_000, 5),
    "many_groups_sm": Scenario(2_000, 500, 5),
    "many_groups_lg": Scenario(500, 10_000, 5),
    "wide_cols": Scenario(200, 5_000, 20),
}
SCALAR = {
    "sm_batch_few_col": Scenario(1, 1_500_000, 5, MIXED, batch_rows=1_000),
    "pure_ints": Scenario(1, 5_000_000, 10, ("int",), batch_rows=5_000),
    "two_ints": Scenario(1, 5_000_000, 2, ("int",)),
}


# The arguments of each scalar in Python, from a random number below 2**30.
SCALAR_ARGUMENTS: dict[str, Callable[[int], dict[str, Any]]] = {
    "plus_one": lambda n: {"n": n},
    "euclid": lambda n: {"a": n, "b": n * n % 1_000_000_007},
    "words": lambda n: {"text": f"order {n} was sent to the depot in {n % 97} boxes, and signed for"},
    "json_field": lambda n: {"text": json.dumps({"id": n, "tags": ["a", "b"], "user": {"name": f"u{n}", "age": 40}})},
    "weekday": lambda n: {"text": str(np.datetime64(n % 20_000, "D"))},
    "with_tax": lambda n: {"text": f"{n // 100}.{n % 100:02}"},
    "sha256": lambda n: {"text": f"user{n}@example.org"},
}


def scalar_arguments(name: str) -> pa.Table:
    numbers = np.random.RandomState(42).randint(2**30, size=50_000).tolist()
    return in_batches(pa.Table.from_pylist(list(map(SCALAR_ARGUMENTS[name], numbers))), 10_000)


def make_column(kind: str, rows: int, rng: np.random.RandomState) -> pa.Array:
    if kind == "int":
        return pa.array(rng.randint(1000, size=rows, dtype=np.int32))
    if kind == "double":
        return pa.array(rng.random_sample(rows))
    if kind == "bool":
        return pa.array(rng.randint(2, size=rows) == 0)
    if kind == "struct":
        fields = [make_column(field, rows, rng) for field in MIXED[:3]]
        return pa.StructArray.from_arrays(fields, ["col_0", "col_1", "col_2"])
    return pa.array([f"{kind[0]}{row}" for row in range(rows)]).cast(kind)


def make_table(spec: Scenario, seed: int = 42) -> pa.Table:
    rng = np.random.RandomState(seed)
    rows = spec.groups * spec.group_rows
    columns = {"key": pa.array(np.arange(rows) // spec.group_rows, pa.int32())}
    for i in range(spec.columns):
        columns[f"col_{i + 1}"] = make_column(spec.types[i % len(spec.types)], rows, rng)
    return in_batches(pa.table(columns), spec.batch_rows)


def make_initial_state(spec: Scenario) -> pa.Table:
    return make_table(spec._replace(group_rows=INITIAL_ROWS), seed=7)


def in_batches(table: pa.Table, rows: int) -> pa.Table:
    # Each batch gets buffers of its own, or a writer may send a slice's neighbours with it.
    return pa.Table.from_batches([pa.concat_batches([batch]) for batch in table.to_batches(rows)])


def arguments(data: pa.Table, wanted: pa.DataType) -> list[str]:
    """The first two value columns of a type."""
    return [field.name for field in data.schema if field.name != "key" and field.type == wanted][:2]
