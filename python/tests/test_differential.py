"""A fixed set of the differential test's seeds, and proof that it can fail. `make test-differential` runs more."""

import math
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pytest
from differential import model
from differential.check import check, describe
from differential.draw import ENGINES, LANGUAGES, LAYOUTS, ROUTES, draw
from differential.draw_query import SHAPES
from differential.job import Call, Columns, Job, Query, Refusal
from differential.run import Runner

SEEDS = range(80)


@pytest.fixture(scope="module")
def runner(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runner]:
    with Runner(tmp_path_factory.mktemp("guests")) as runner:
        yield runner


def require(language: str, request: pytest.FixtureRequest) -> None:
    if language == "python":
        request.getfixturevalue("interpreter")
    compilers = {"rust": ["cargo"], "c": [os.environ.get("WASMUDF_CLANG", "clang"), "clang-19"]}.get(language)
    if compilers and not any(map(shutil.which, compilers)):
        (pytest.fail if os.environ.get("WASMUDF_NO_SKIP") else pytest.skip)(f"there is no {compilers[0]}")


@pytest.mark.parametrize("seed", SEEDS)
def test_seed(seed: int, runner: Runner, tmp_path: Path, request: pytest.FixtureRequest) -> None:
    job = draw(seed)
    require(job.language, request)
    print(describe(seed, job))
    check(job, runner, tmp_path)


def test_the_seeds_have_every_feature() -> None:
    jobs = [draw(seed) for seed in SEEDS]
    assert {job.query.shape for job in jobs} == set(SHAPES)
    assert {job.route for job in jobs} == set(ROUTES)
    assert {job.language for job in jobs} == set(LANGUAGES)
    assert {job.engine for job in jobs} == set(ENGINES)
    assert {job.input.layout for job in jobs} == set(LAYOUTS)
    assert {job.input.format for job in jobs} == {"parquet", "arrow", "arrows", "csv", "tsv", "jsonl"}
    assert {file.writer for job in jobs for file in job.input.files} == {"pyarrow", "duckdb", "polars"}
    assert any(job.partition_by for job in jobs) and any(job.query.sorted for job in jobs)


@pytest.fixture(scope="module")
def grouped() -> Job:
    """A job that holds some thousands of rows in groups."""
    jobs = map(draw, SEEDS)
    job = next(
        j
        for j in jobs
        if j.input.format == "parquet" and j.input.layout != "stdin" and len(j.input.columns["row"]) > 1000
    )
    query = Query("aggregate", {"r": Call("median", ("row",))}, keys=["row"])
    return replace(job, query=query, right=None, route="command", language="go", resources={}, partition_by=[])


@pytest.mark.parametrize(("budget", "outcome"), [("1KiB", "spilled"), ("1GiB", "ran")])
def test_a_small_budget_spills(budget: str, outcome: str, grouped: Job, runner: Runner, tmp_path: Path) -> None:
    assert check(replace(grouped, resources={"group_memory": budget}), runner, tmp_path) == outcome


SPOILERS: dict[str, Callable[[list], list]] = {
    "last bit": lambda values: [*values[:-1], math.nextafter(float(values[-1]), 0)],
    "null": lambda values: [None, *values[1:]],
    "order": lambda values: [values[1], values[0], *values[2:]],
    "lost row": lambda values: values[:-1],
}


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize(("owner", "name", "who"), [(Runner, "run", "wasmudf"), (model, "result", "DuckDB")])
def test_a_wrong_result_is_noticed(
    owner: object,
    name: str,
    who: str,
    spoiler: str,
    grouped: Job,
    runner: Runner,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    real = getattr(owner, name)

    def spoiled(*arguments: object) -> Columns:
        columns = real(*arguments)
        return columns | {"r": SPOILERS[spoiler](columns["r"])}

    monkeypatch.setattr(owner, name, spoiled)
    with pytest.raises(AssertionError, match=f"{who} gave"):
        check(grouped, runner, tmp_path)


def test_a_refusal_that_was_not_predicted_is_a_failure(grouped: Job, runner: Runner, tmp_path: Path) -> None:
    with pytest.raises(Refusal, match="workers"):
        check(replace(grouped, resources={"workers": -1}), runner, tmp_path)
