"""Gives a job to wasmudf: through the command, the Python package or the DuckDB extension."""

import os
import shlex
import subprocess
import warnings
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

import wasmudf
import wasmudf.duckdb

from . import sql
from .job import Columns, Dataset, Job, Refusal
from .read import read
from .write import stored_table, write

_GUESTS = Path(__file__).resolve().parents[3] / "guests" / "conformance"
_ENCODING_FLAGS = ("utf-16be", "windows-1252", "shift_jis")


def _offset(offset: Any) -> str:
    if isinstance(offset, timedelta):
        return f"{offset // timedelta(minutes=1)}m"
    return "unbounded" if offset is None else str(offset)


def _calls(job: Job) -> list[str]:
    return [f"{call} as {alias}" if alias else str(call) for alias, call in job.query.calls.items()]


def _options(job: Job) -> dict[str, Any]:
    """As Python takes them. The flags have the same names."""
    query = job.query
    options = {
        "group_by": query.keys or None,
        "order_by": [name + ":desc" * descending for name, descending in query.order] or None,
        "keep": query.keep,
        "sorted": query.sorted or None,
        "on_error": "null" if query.null_on_error else None,
        **job.resources,
    }
    if query.shape in ("frame", "range"):
        options[query.shape] = ":".join(map(_offset, query.window))
    return {name: value for name, value in options.items() if value is not None}


def _stream(data: Dataset) -> pa.Table:
    """Its batches are slices, which start anywhere in their buffers."""
    table = stored_table(data, data.files[0]) if data.layout in ("file", "stdin") else data.table()
    return pa.Table.from_batches(table.to_batches(len(table) // 5 + 3), table.schema)


class Runner(ExitStack):
    """Builds each conformance guest once, and keeps it loaded."""

    def __init__(self, folder: Path, command: str | None = None) -> None:
        super().__init__()
        self._folder = folder
        self._command = command or str(wasmudf._host.PROGRAM)
        self._modules: dict[tuple[str, str], wasmudf.Module] = {}
        self._databases: dict[tuple[str, str], duckdb.DuckDBPyConnection] = {}
        self.spilled = False
        """Whether the last job is known to have spilled."""

    def run(self, job: Job, folder: Path, names: list[str]) -> Columns:
        """Raises Refusal if wasmudf fails in an orderly way."""
        self.spilled = False
        if job.route == "command":
            return self._by_command(job, folder, names)
        try:
            return (self._by_extension(job) if job.route == "extension" else self._by_python(job, folder)).to_pydict()
        except (wasmudf.Error, duckdb.InvalidInputException) as error:
            raise Refusal(str(error)) from error

    def _guest(self, language: str) -> Path:
        module = self._folder / f"{language}.wasm"
        if not module.exists():
            subprocess.run([self._command, "build", _GUESTS / language, "-o", module], check=True)
        return module

    def _arguments(self, job: Job, folder: Path) -> tuple[list[str], str]:
        """Also gives the file for standard input."""
        inputs, stdin = write(job.input, folder / "input"), os.devnull
        if job.input.layout == "stdin":
            inputs, stdin = ["-", f"--input-format={job.input.format}"], inputs[0]
        if job.input.encoding in _ENCODING_FLAGS:
            inputs.append(f"--encoding={job.input.encoding}")
        if job.right:
            inputs += [f"--right={path}" for path in write(job.right, folder / "right")]
            if job.right.encoding in _ENCODING_FLAGS:
                inputs.append(f"--right-option=encoding={job.right.encoding}")
        options = _options(job) | {"engine": job.engine, "output": folder / job.output}
        options |= {"compression": job.compression} if job.compression else {}
        options |= {"partition_by": job.partition_by} if job.partition_by else {}
        flags = [f"--{n.replace('_', '-')}={','.join(v) if isinstance(v, list) else v}" for n, v in options.items()]
        calls = [f"--function={call}" for call in _calls(job)]
        return [self._command, "run", str(self._guest(job.language)), *inputs, *calls, *flags], stdin

    def _by_command(self, job: Job, folder: Path, names: list[str]) -> Columns:
        arguments, stdin = self._arguments(job, folder)
        (folder / "command.sh").write_text(f"{shlex.join(arguments)} < {shlex.quote(stdin)}\n")
        # A spill's file loses its name at once, but leaves its mark in the time of the folder.
        temporary = folder / "tmp"
        temporary.mkdir()
        os.utime(temporary, (0, 0))
        environment = os.environ | {"TMPDIR": str(temporary)}
        with open(stdin, "rb") as source:
            done = subprocess.run(
                arguments, stdin=source, capture_output=True, env=environment, timeout=300, check=False
            )
        assert not list(temporary.iterdir()), "temporary files were left"
        if done.returncode:
            message = done.stderr.decode()
            assert done.returncode in (1, 2) and "goroutine " not in message, f"status {done.returncode}: {message}"
            assert not (folder / job.output).exists(), "a failed run left an output"
            raise Refusal(message)
        copies = any(
            d.layout == "stdin" or d.files[0].path.endswith((".gz", ".zst")) for d in (job.input, job.right) if d
        )
        self.spilled = temporary.stat().st_mtime > 0 and not copies
        return read(folder / job.output, names)

    def _by_python(self, job: Job, folder: Path) -> pa.Table:
        key = job.language, job.engine
        if key not in self._modules:
            self._modules[key] = self.enter_context(wasmudf.load(self._guest(job.language), engine=job.engine))

        def source(data: Dataset, name: str) -> pa.Table | list[str]:
            return write(data, folder / name) if job.route == "python paths" else _stream(data)

        right = job.right and source(job.right, "right")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # notes on how text was read
            return (
                self._modules[key]
                .run(source(job.input, "input"), *_calls(job), right=right, **_options(job))
                .read_all()
            )

    def _by_extension(self, job: Job) -> pa.Table:
        key = job.language, job.engine
        if key not in self._databases:
            database = self.enter_context(duckdb.connect(config={"allow_unsigned_extensions": True}))
            wasmudf.duckdb.load(database, self._guest(job.language), prefix="udf_", engine=job.engine)
            self._databases[key] = database
        self._databases[key].execute(f"SET threads = {job.resources.get('workers', 2)}")
        return sql.result(self._databases[key], job, extension=True)
