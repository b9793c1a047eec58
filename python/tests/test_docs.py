"""Runs each block of the docs that is marked python. Those marked py are fragments."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def run_page(name, monkeypatch, **names):
    monkeypatch.chdir(REPOSITORY)
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs" / name).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), names)  # noqa: S102
    return names


def test_python(monkeypatch):
    run_page("python.md", monkeypatch)


def test_python_guests(monkeypatch):
    run_page("python-guests.md", monkeypatch)["test_functions"]()


def test_polars(monkeypatch):
    run_page("polars.md", monkeypatch)


def test_spark(monkeypatch, spark):
    run_page("spark.md", monkeypatch, spark=spark)


def test_duckdb(monkeypatch):
    run_page("duckdb.md", monkeypatch)
