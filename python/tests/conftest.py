import os
import subprocess
import sys
from pathlib import Path

import pytest

import wasmudf

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """The cache is new, and has only the Python interpreter, if that is built."""
    cache = tmp_path_factory.mktemp("cache")
    where = ["go", "-C", REPOSITORY, "run", "./internal/dev/interpreter", "-where"]
    for folder in subprocess.check_output(where, text=True).splitlines()[:1]:
        (cache / "python").mkdir(0o700)
        (cache / "python" / Path(folder).name).symlink_to(folder)
    os.environ.update(WASMUDF_CACHE=str(cache), PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")


@pytest.fixture(scope="session")
def interpreter(_environment):
    """Skips a test that builds a Python guest, if it cannot."""
    if not Path(os.environ["WASMUDF_CACHE"], "python").exists():
        (pytest.fail if os.environ.get("WASMUDF_NO_SKIP") else pytest.skip)("`make interpreter` has not been run")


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
