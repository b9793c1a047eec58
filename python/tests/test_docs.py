"""Runs each block of the docs that is marked python. Those marked py are fragments."""

import doctest
import re
import subprocess
from pathlib import Path

from sessions import setting

import wasmudf

REPOSITORY = Path(__file__).resolve().parents[2]


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL)


def run_sessions(page, **names):
    session = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), names, "page", None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(session)
    assert attempted
    assert not failed


def run_page(name, monkeypatch, **names):
    monkeypatch.chdir(REPOSITORY)
    code = blocks((REPOSITORY / "docs" / name).read_text(), "python")
    assert code
    exec("\n".join(code), names)  # noqa: S102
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


def test_readme(monkeypatch, capsys, spark):
    """DuckDB and Spark each print the rows that the README shows for the command."""
    monkeypatch.chdir(REPOSITORY)
    readme = Path("README.md").read_text()
    shown = re.findall(r"^([A-Z]+),([\d.]+)$", readme, re.MULTILINE)
    assert shown
    names = {"spark": spark}
    in_duckdb, on_spark = blocks(readme, "python")
    for block in in_duckdb, on_spark:
        # The JVM keeps the working folder that it was started in.
        exec(block.replace('.csv("', f'.csv("{REPOSITORY}/'), names)  # noqa: S102
        assert sorted(re.findall(r"([A-Z]{4})\W+([\d.]+)", capsys.readouterr().out)) == shown


def test_pyspark(monkeypatch, tmp_path, spark):
    """The page's Spark sessions. examples/examples_test.go follows its commands."""
    monkeypatch.chdir(tmp_path)
    page = (REPOSITORY / "docs/pyspark.md").read_text()
    subprocess.run([wasmudf._host.PROGRAM, "new", "port"], check=True)
    Path("port/literal.go").write_text(*blocks(page, "go"))
    with setting(spark, "spark.sql.session.timeZone", "UTC"):
        run_sessions(page, spark=spark)


def test_side_files(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    page = (REPOSITORY / "docs/side-files.md").read_text()
    subprocess.run([wasmudf._host.PROGRAM, "new", "udfs"], check=True)
    (code,) = blocks(page, "go")
    Path("udfs/words.go").write_text('package udfs\nimport ("os"; "slices"; "strings"; "sync")\n' + code)
    Path("data").mkdir()
    Path("data/english.txt").write_text("a\nthe\n")
    Path("posts.csv").write_text("word\nthe\ncat\n")
    run_sessions(page, wasmudf=wasmudf)
