"""Looks up the best samples of a run, and compares them."""

from collections.abc import Callable
from statistics import geometric_mean

from results import GUESTS, PYSPARK, PYTHON_GUESTS, Results, Sample, best

NAMES = {
    "go-wazero": "Go on wazero",
    "go-wasmtime": "Go on wasmtime",
    "rust-wazero": "Rust on wazero",
    "rust-wasmtime": "Rust on wasmtime",
    "python-wazero": "Python on wazero",
    "python-wasmtime": "Python on wasmtime",
    "native-python": "Native Python",
    "pyspark": "PySpark",
    "arrow-udf": "arrow-udf",
    "duckdb": "DuckDB",
    "native-go": "Native Go",
}


def wall(sample: Sample) -> float:
    return sample["wall_seconds"]


def cpu(sample: Sample) -> float:
    return sample["cpu_seconds"]


class Figures:
    """One suite's figures."""

    def __init__(self, results: Results, suite: str) -> None:
        records = [record for record in results["records"] if record["suite"] == suite]
        self.rows = {record["case"]: record["rows"] for record in records}
        self.sides = list(dict.fromkeys(record["side"] for record in records))
        self.guests = [side for side in self.sides if side in GUESTS + PYTHON_GUESTS]
        self._best = {(record["case"], record["side"], record["variant"]): best(record) for record in records}

    def get(self, case: str, side: str, variant: str = "") -> Sample | None:
        return self._best.get((case, side, variant))

    def speedups(self, guest: str, clock: Callable[[Sample], float] = wall) -> list[float]:
        """PySpark's time over the guest's, for each case that has both."""
        pairs = [(self.get(case, PYSPARK), self.get(case, guest)) for case in self.rows]
        return [clock(peer) / clock(ours) for peer, ours in pairs if peer and ours]

    def mean_speedups(self, clock: Callable[[Sample], float] = wall) -> dict[str, float]:
        return {guest: geometric_mean(found) for guest in self.guests if (found := self.speedups(guest, clock))}
