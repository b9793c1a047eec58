"""What each benchmark must give, computed without either side, and the check against it."""

import numpy as np
import pyarrow as pa


def counts(*tables: pa.Table) -> pa.Table:
    """A row for each key of each table in turn."""
    found = [np.unique(table["key"], return_counts=True) for table in tables]
    return pa.table(list(np.hstack(found).astype(np.int32)), ["key", "n"])


def weighted_means(data: pa.Table, values: str, weights: str) -> pa.Table:
    keys, v, w = (data[name].to_numpy() for name in ("key", values, weights))
    return pa.table({"key": np.unique(keys), "result": np.bincount(keys, v * w) / np.bincount(keys, w)})


def centred(data: pa.Table, column: str) -> pa.Table:
    keys, v = data["key"].to_numpy(), data[column].to_numpy()
    means = np.bincount(keys, v) / np.bincount(keys)
    return data.set_column(data.column_names.index(column), column, [v - means[keys]])


def sums(data: pa.Table, a: str, b: str) -> pa.Table:
    return pa.table({"result": data[a].to_numpy() + data[b].to_numpy()})


def gcds(data: pa.Table) -> pa.Table:
    return pa.table({"result": np.gcd(data["a"].to_numpy(), data["b"].to_numpy())})


def hashes(data: pa.Table) -> pa.Table:
    def fnv1a(text: str) -> int:
        state = 0xCBF29CE484222325
        for byte in text.encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        return state

    return pa.table({"result": pa.array(map(fnv1a, data["text"].to_pylist()), pa.uint64())})


def totals(data: pa.Table) -> pa.Table:
    keys, starts = np.unique(data["key"].to_numpy(), return_index=True)
    return pa.table({"key": keys, "result": np.add.reduceat(data["v"].to_numpy(), starts)})


def check(got: pa.Table, want: pa.Table) -> None:
    """Compare names, types, order and values. Whether a field is declared nullable does not count."""
    if got.column_names != want.column_names or got.num_rows != want.num_rows:
        raise ValueError(f"got {got.num_rows} rows of {got.column_names}, want {want.num_rows} of {want.column_names}")
    got, want = got.flatten(), want.flatten()
    if got.column_names != want.column_names or got.schema.types != want.schema.types:
        raise ValueError(f"got the columns\n{got.schema}\nwant\n{want.schema}")
    for name, a, b in zip(want.column_names, got.columns, want.columns):
        # Sums of floats depend on the order of adding.
        if not (a.equals(b) or (a.type == pa.float64() and np.allclose(a, b, rtol=0, atol=1e-9))):
            raise ValueError(f"wrong values in the column {name}")
