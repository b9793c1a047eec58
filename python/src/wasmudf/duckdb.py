"""Calls a module's functions from SQL, through the DuckDB extension that this package carries."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from ._errors import ModuleError, UsageError
from ._module import Source
from ._options import LoadOptions, settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["extension", "load"]


def extension() -> Path:
    """Gives the extension's file, for `LOAD` in any client of DuckDB."""
    path = Path(__file__).with_name("wasmudf.duckdb_extension")
    if not path.exists():
        raise UsageError("this wasmudf was built without a C compiler, so it has no DuckDB extension")
    return path


def load(
    connection: duckdb.DuckDBPyConnection, source: Source, *, prefix: str = "", **options: Unpack[LoadOptions]
) -> list[str]:
    """Loads the extension, and then a module as `wasmudf.load` does. It gives the names of the functions in SQL.

    Each name starts with `prefix`. All connections to the database then have the functions, until it is closed.
    The connection must allow unsigned extensions.
    """
    given = {"prefix": prefix, **settings(options, LoadOptions.__annotations__)}
    files = given.pop("files", {})
    with connection.cursor() as own, tempfile.TemporaryDirectory() as scratch:
        _load_extension(own)
        path = os.path.join(scratch, "module.wasm") if isinstance(source, bytes) else os.fspath(source)
        if isinstance(source, bytes):
            Path(path).write_bytes(source)
        named = "".join(f", {name} := ?" for name in given)
        query = f"SELECT name FROM wasmudf_load(?{named}, files := map(?::VARCHAR[], ?::VARCHAR[]))"
        try:
            rows = own.execute(query, [path, *map(str, given.values()), list(files), list(files.values())]).fetchall()
        except duckdb.InvalidInputException as error:
            raise ModuleError(str(error).removeprefix("Invalid Input Error: ")) from None
    return [name for (name,) in rows]


def _load_extension(connection: duckdb.DuckDBPyConnection) -> None:
    """LOAD may be forbidden by now, so it is not repeated."""
    loaded = "SELECT 1 FROM duckdb_functions() WHERE function_name = 'wasmudf_load'"
    if connection.execute(loaded).fetchall():
        return
    if connection.execute("SELECT current_setting('allow_unsigned_extensions')").fetchall() != [(True,)]:
        raise UsageError('the extension is not signed, so connect with config={"allow_unsigned_extensions": True}')
    connection.execute("LOAD '{}'".format(str(extension()).replace("'", "''")))
