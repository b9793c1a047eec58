"""Has the C compiler compare the extension's declarations with DuckDB's header, which its Rust crate carries."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import REPOSITORY

CRATE, VERSION = "libduckdb-sys", "1.20001.0"  # DuckDB 2.0.1
LAYOUTS = """
#include <stddef.h>
_Static_assert(sizeof(duckdb_result) == 48 && _Alignof(duckdb_result) == 8, "result");
_Static_assert(sizeof(idx_t) == 8 && sizeof(duckdb_state) == 4 && sizeof(duckdb_type) == 4, "numbers");
"""
AGAINST_THEIRS = """
#include "callbacks.h"
#define AT(field) (offsetof(extension_access, field) == offsetof(struct duckdb_extension_access, field))
_Static_assert(AT(set_error) && AT(get_database) && AT(get_api), "access");
_Static_assert(sizeof(duckdb_ext_api_v1) >= 546 * sizeof(void *), "places");
#define CONSTANT(name, value) _Static_assert(name == value, #name);
#include "constants.h"
#define FUNCTION(place, result, name, parameters, arguments) \\
  _Static_assert(offsetof(duckdb_ext_api_v1, duckdb_##name) == place * sizeof(void *), #name); \\
  _Static_assert(_Generic(((duckdb_ext_api_v1 *)0)->duckdb_##name, result(*) parameters: 1, default: 0), #name);
#include "functions.h"
"""


def test_declarations_are_duckdbs(tmp_path):
    if not shutil.which("cargo") and not os.environ.get("WASMUDF_NO_SKIP"):
        pytest.skip("needs cargo")
    subprocess.run(["cargo", "info", "--quiet", f"{CRATE}@{VERSION}"], cwd=tmp_path, check=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    with tarfile.open(next(home.glob(f"registry/src/*/{CRATE}-{VERSION}/duckdb.tar.gz"))) as archive:
        for name in ("duckdb.h", "duckdb_extension.h"):
            (tmp_path / name).write_bytes(archive.extractfile(f"duckdb/src/include/{name}").read())
    theirs = '#define DUCKDB_BUILD_STATIC_EXTENSION\n#include "duckdb_extension.h"' + LAYOUTS + AGAINST_THEIRS
    for source in (theirs, '#include "api.h"' + LAYOUTS + '_Static_assert(API_PLACES == 546, "places");'):
        command = ["cc", "-fsyntax-only", "-I", REPOSITORY / "duckdb", "-I", tmp_path, "-xc", "-"]
        subprocess.run(command, input=source, text=True, check=True)
