"""`load` builds a Python guest."""

import pyarrow as pa
import pytest

import wasmudf

pytestmark = pytest.mark.usefixtures("interpreter")

GUEST = """
from wasmudf.guest import export

@export
def twice(n: int) -> int:
    return 2 * n
"""


def load(tmp_path, text, **options):
    (tmp_path / "udfs.py").write_text(text)
    return wasmudf.load(tmp_path / "udfs.py", **options)


def test_a_file_and_its_folder(tmp_path):
    for module in load(tmp_path, GUEST, memory=64 << 20, timeout=20), wasmudf.load(tmp_path):
        with module:
            assert module.run(pa.table({"n": [21]}), "twice(n)").read_all()["twice"].to_pylist() == [42]


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        ("import pandas", {}, wasmudf.ModuleError, "udfs.py:1: pandas is native code"),
        ("while True: pass", {"timeout": 0.1}, wasmudf.TimeLimitError, "with timeout=$"),
        ("x = bytes(100 << 20)", {"memory": "64MiB"}, wasmudf.MemoryLimitError, "with memory=$"),
        (GUEST, {"memory": "much"}, wasmudf.UsageError, "memory=: it must be a size"),
    ],
)
def test_failures(tmp_path, text, options, error, message):
    with pytest.raises(error, match=message):
        load(tmp_path, text, **options)
