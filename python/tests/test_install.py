"""Each way to install gives a package that works outside the checkout, with no toolchain."""

import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1]
CHECK = """
from wasmudf.guest import export
import sys, importlib.resources, pyarrow as pa, wasmudf
assert wasmudf.__file__.startswith(sys.prefix) and (importlib.resources.files(wasmudf) / "py.typed").is_file()
print(wasmudf.load(sys.argv[1]).run(pa.table({"a": [12]}), "gcd(a, 18)").read_all()["gcd"][0])
"""
POLARS = """
import sys, polars as pl, wasmudf
m = wasmudf.polars.load(sys.argv[1])
print(pl.DataFrame({"k": [1, 1], "v": [2, 3]}).group_by("k").agg(m.total("v")).rows())
"""
DUCKDB = """
import os, sys, duckdb, wasmudf
con = duckdb.connect(config={"allow_unsigned_extensions": True})
os.makedirs("trades", exist_ok=True)
con.execute("COPY (SELECT 'A' symbol, i v FROM range(7) t(i)) TO 'trades/a.parquet'")
con.execute(f"LOAD '{wasmudf.duckdb.extension()}'")
con.execute("CALL wasmudf_load(?, prefix := 'udf_', memory := '256MiB')", [sys.argv[1]])
wasmudf.duckdb.load(con, sys.argv[2], prefix="own_", timeout=1)
print(con.sql("SELECT symbol, udf_total(v) FROM 'trades/*.parquet' WHERE own_gcd(v, 3) = 3 GROUP BY symbol").fetchall())
"""
GUEST = """
from wasmudf.guest import export

@export
def gcd(a: int, b: int) -> int:
    return gcd(b, a % b) if b else a
"""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_install(way, conformance_wasm, tmp_path, request):
    def run(*command, **more):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True, **more).stdout

    source = f"git+file://{PACKAGE.parent}#subdirectory=python"
    if way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", PACKAGE)
        (source,) = tmp_path.glob("wasmudf-*-py3-none-linux_*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "fresh")
    python = tmp_path / "fresh/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", source)
    bare = {"PATH": "", "TMPDIR": str(tmp_path), "HOME": "/dev/null"}
    assert run(python, "-c", CHECK, conformance_wasm, env=bare) == "6\n"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "polars>=2.2", "duckdb>=2")
    assert run(python, "-c", POLARS, conformance_wasm, env=bare) == "[(1, 5)]\n"

    request.getfixturevalue("interpreter")
    assert list(tmp_path.glob("fresh/lib/*/site-packages/wasmudf/wasmudf-python/*/licences/cpython.txt"))
    (tmp_path / "udfs.py").write_text(GUEST)
    cached = bare | {"WASMUDF_CACHE": str(tmp_path / "cache")}
    assert run(python, "-c", CHECK, "udfs.py", env=cached) == "6\n"
    # DuckDB's progress bar comes first.
    assert run(python, "-c", DUCKDB, conformance_wasm, "udfs.py", env=cached).splitlines()[-1] == "[('A', 9)]"
