"""The JSON that run.py writes and report.py reads."""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

OUT = Path(__file__).resolve().parent / "out"
LATEST = OUT / "results.json"
GUESTS = ("go-wazero", "go-wasmtime", "rust-wazero", "rust-wasmtime")
PYTHON_GUESTS = ("python-wazero", "python-wasmtime")
NATIVE_PYTHON = "native-python"
PYSPARK, ARROW_UDF, DUCKDB, NATIVE = "pyspark", "arrow-udf", "duckdb", "native-go"


class Sample(TypedDict):
    wall_seconds: float
    cpu_seconds: float
    guest_seconds: NotRequired[float]
    peak_megabytes: NotRequired[float]


class Record(TypedDict):
    suite: str
    case: str
    side: str
    variant: str  # tells apart a side's runs within one case
    rows: int
    samples: list[Sample]


class Results(TypedDict):
    setting: dict[str, str]
    records: list[Record]


def best(record: Record) -> Sample:
    return min(record["samples"], key=lambda sample: sample["wall_seconds"])


def load(path: Path) -> Results:
    results: Results = json.loads(path.read_text())
    return results


def save(path: Path, results: Results) -> None:
    path.write_text(json.dumps(results, indent=1) + "\n")
