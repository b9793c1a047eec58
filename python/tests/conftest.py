import os
import subprocess
import sys
from pathlib import Path

import pytest

import wasmudf

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    os.environ.update(
        WASMUDF_CACHE=str(tmp_path_factory.mktemp("cache")),
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP="127.0.0.1",
    )


def build(folder, tmp_path_factory):
    module = tmp_path_factory.mktemp("guest") / "udfs.wasm"
    subprocess.run([wasmudf._host.PROGRAM, "build", REPOSITORY / folder, "-o", module], check=True)
    return module


@pytest.fixture(scope="session")
def conformance_wasm(tmp_path_factory):
    return build("guests/conformance/go", tmp_path_factory)


@pytest.fixture(scope="session")
def odd_wasm(tmp_path_factory):
    return build("python/tests/testdata/guest", tmp_path_factory)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from sessions import start

    session = start("local[2]", tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()
