"""Loading a module, and running it in this process's host."""

from __future__ import annotations

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ._build import build
from ._errors import UsageError
from ._function import Function
from ._host import INITIAL, INPUT, RIGHT
from ._options import LoadOptions, LocalOptions, job_settings, settings, without
from ._parcel import Parcel
from ._pieces import Batches, is_pandas
from ._pool import Pool
from ._run import Run, plan
from ._sources import Data, paths_of, source_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Source = str | os.PathLike[str] | bytes


def load(source: Source, **options: Unpack[LoadOptions]) -> Module:
    """Loads a module from a .wasm file, its bytes, or a guest's folder or a .py file, which is built first.

    `memory` limits each instance (256 MiB by default), and `timeout` the time for each batch (30 s).
    `engine` is "auto", "wazero" or "wasmtime".

    `files` maps the names that the guest may open to files and folders. They are copied now, so threads, forks and
    pickles of the module all see the same bytes. The copy is a private file in the temporary folder until the module
    is closed. Each of the module's child processes holds it in memory, and a pickle contains it.

    Compiled code is kept in WASMUDF_CACHE, or else in ~/.cache/wasmudf, or else in the temporary folder. Processes
    that load a new module together wait for one of them to compile it.
    """
    sandbox = settings(options, LoadOptions.__annotations__)
    if isinstance(source, bytes):
        return Module(Pool(source, "the module", sandbox))
    path = Path(source)
    is_source = path.is_dir() or (path.suffix == ".py" and path.exists())
    return Module(Pool(build(path, sandbox) if is_source else path.read_bytes(), str(path), sandbox))


def _reader(schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> pa.RecordBatchReader:
    """A generator that has raised seems to have ended, which would pass a part of a result off as all of it."""
    failed = False

    def read() -> pa.RecordBatch | None:
        nonlocal failed
        if failed:
            raise UsageError("the run failed or was interrupted, so the rest of its result cannot be read")
        failed = True
        batch = next(batches, None)
        failed = False
        return batch

    return pa.RecordBatchReader.from_batches(schema, iter(read, None))


def _with_notes(run: Run) -> Iterator[pa.RecordBatch]:
    yield from run.batches()
    for note in run.notes:
        warnings.warn(note, stacklevel=1)  # PyArrow stands between here and the caller


class Module:
    """A module that `load` has loaded. Threads and forks may share it, and it can be pickled.

    It keeps its child processes between runs, and starts another for each run that overlaps.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    @property
    def functions(self) -> Mapping[str, Function]:
        """The module's functions, by name."""
        return MappingProxyType(self._pool.functions)

    def run(
        self,
        data: Data,
        *calls: str,
        right: Data | None = None,
        initial_state: Data | None = None,
        **options: Unpack[LocalOptions],
    ) -> pa.RecordBatchReader:
        """Evaluates calls such as "mean(v) as m". The options are named after the command line's flags.

        The data is anything that gives an Arrow stream, a `pyarrow.dataset`, a Polars `LazyFrame`, or the path of a
        file, a folder or a pattern, or a list of those. Paths are read as the command reads them without flags. A
        dataset or a `LazyFrame` is asked only for the columns in use.

        Names and types are checked at once, and rows are read a few batches ahead of the result. With `state`, the
        changes are committed when the result has been read to its end. An exception from the input's own reader
        passes through. What the command prints as a note, such as a count of late rows, is a `UserWarning`.

        `frame` is a pair of row offsets, where None is unbounded. `range` is text such as "-7d:0", or such a pair of
        numbers, `Decimal`s or `timedelta`s. A size is bytes, or text such as "256MiB". A duration is seconds, a
        `timedelta`, or text such as "500ms".

        For a pandas frame, the result's `read_pandas()` restores the index and the dtypes after scalars, windows and
        table functions, whatever `keep` says. In Arrow's terms the index is a column, unless it is an unnamed range
        and the rows stay in place. An aggregate's keys are ordinary columns. So is a result whose alias names a level
        of the index, which it replaces. A column that Arrow cannot hold, such as one of mixed objects, fails only a
        run that uses or keeps it.
        """
        run = self._start(data, calls, right, initial_state, options)

        def committing() -> Iterator[pa.RecordBatch]:
            yield from _with_notes(run)
            run.commit()

        return _reader(run.plan.schema, committing())

    @contextlib.contextmanager
    def micro_batch(
        self,
        data: Data,
        *calls: str,
        initial_state: Data | None = None,
        **options: Unpack[LocalOptions],
    ) -> Iterator[pa.RecordBatchReader | None]:
        """Like `run`, but commits only when the block ends without an exception, so it can save the output first.

        It gives None if `batch_id` is the last one committed: the output of that run still stands.
        """
        run = self._start(data, calls, None, initial_state, options, warn_of_replay=False)
        with contextlib.closing(run):
            if run.plan.replayed:
                yield None
                return
            yield _reader(run.plan.schema, _with_notes(run))
            run.commit()

    def _start(
        self,
        data: Data,
        calls: tuple[str, ...],
        right: Data | None,
        initial_state: Data | None,
        options: LocalOptions,
        warn_of_replay: bool = True,
    ) -> Run:
        given = {INPUT: data, RIGHT: right, INITIAL: initial_state}
        paths = {stream: found for stream, rows in given.items() if (found := paths_of(rows))}
        sources = {
            stream: source_of(rows) for stream, rows in given.items() if rows is not None and stream not in paths
        }
        chosen = job_settings(calls, options, LocalOptions.__annotations__)
        chosen["keep_index"] = is_pandas(data)
        inputs = {stream: Batches(source.schema, []) for stream, source in sources.items()}
        files = {"paths": paths, "folder": str(Path.cwd())} if paths else {}
        if sources:
            needs = plan(self._pool, without(chosen, "state", "batch_id"), inputs, **files)
            columns = {INPUT: needs.columns, RIGHT: needs.right_columns, INITIAL: needs.initial_columns}
            inputs = {stream: source.select(columns[stream]) for stream, source in sources.items()}
        run = Run(self._pool, chosen, inputs, None, **files)
        if run.plan.replayed and warn_of_replay:
            warnings.warn(f"batch {options.get('batch_id')} is already committed, so the result is empty", stacklevel=3)
        for note in run.plan.notes:
            warnings.warn(note, stacklevel=3)
        return run

    def close(self) -> None:
        """Stops the module's runs and frees its memory."""
        self._pool.close()
        vars(self).pop("_parcel", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<wasmudf.Module with {', '.join(self.functions)}>"

    @functools.cached_property
    def _parcel(self) -> Parcel:
        return Parcel(self._pool)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._parcel,)


def _unpickle(parcel: Parcel) -> Module:
    return Module(parcel.own_pool())
