"""The steps of a build that run in the sandbox. The other end is internal/project/python.

Each step starts from an image of the memory, reads its request from a file, and leaves a reply in the memory.
"""

import contextlib
import functools
import gc
import importlib
import importlib.util
import io
import json
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from . import _boot, _imports, _locales, _logging
from . import _boot_native as native
from ._boot_watch import Watch
from ._errors import DeclarationError, is_out_of_memory

Reply = dict[str, Any]

_OWN_FRAMES = ("<frozen importlib", "/wasmudf/stdlib.zip/importlib/__init__.py", "/wasmudf/sdk/")

# The host logs no more than this in one call.
_MOST_PRINTED = 64 << 10


def step() -> None:
    # The folders have changed since the image was taken, and have no times to show it.
    for path in [path for path in sys.path_importer_cache if ".zip" not in path]:
        del sys.path_importer_cache[path]
    with open("/wasmudf/request.json", "rb") as file:
        request = json.load(file)
    steps: dict[str, Any] = {"base": _base, "libraries": _libraries, "compile": _compile, "snapshot": _snapshot}
    native.reply(json.dumps(steps[request.pop("step")](**request)).encode())


def _base() -> Reply:
    _logging.install()
    _locales.install()
    with contextlib.suppress(ModuleNotFoundError):
        importlib.import_module("numpy")
    _freeze()
    return {}


def _libraries() -> Reply:
    return {"libraries": {name: bool(importlib.util.find_spec(name)) for name in sorted(sys.stdlib_module_names)}}


def _compile(files: list[str]) -> Reply:
    return {"compiled": {path: _imports.describe(path) for path in files}}


def _snapshot(modules: list[str], libraries: Sequence[str] = (), ahead: list[list[str]] | None = None) -> Reply:
    """Imports the guest, or only the first list in `ahead`. If that is no image to keep, it says what to try next.

    `libraries` are imported as well, to spare each instance the time.
    """
    guest, watch, failure = _boot.Guest(modules), Watch(), None
    try:
        with _recording(guest.printed), watch:
            if ahead is None:
                guest.load()
            else:
                for name in ahead[0]:
                    importlib.import_module(name)
    except BaseException as error:  # noqa: BLE001
        failure = error
    # A build has no side files, so an import that looked for one may do better where there are some.
    if ahead is None and not watch.seen & native.SIDE_FILE:
        if failure:
            return {"error": _explain(failure), "missing": _missing(failure)}
        if not json.loads(guest.manifest)["functions"]:
            return {"empty": True}
    if failure or watch.seen:
        return {"ahead": ahead[1:] if ahead else [watch.libraries + watch.clean(), watch.libraries, []]}
    for name in libraries:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    _boot.guest = guest
    _freeze()
    return {"done": True}


def _explain(error: BaseException) -> str:
    """Words the failure of an import, with only the user's part of the traceback."""
    if is_out_of_memory(error):
        os._exit(1)  # The host then names its limit.
    if isinstance(error, DeclarationError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    parts = [report]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_OWN_FRAMES)]
        parts += filter(None, [part.__cause__, part.__context__])
    return "".join(report.format())


def _missing(error: BaseException) -> str:
    return (error.name or "") if isinstance(error, ModuleNotFoundError) else ""


@contextlib.contextmanager
def _recording(printed: list[tuple[int, bytes]]) -> Iterator[None]:
    """Copies what is printed. It still reaches the host, which shows it if the build fails."""
    room = _MOST_PRINTED

    def write(file: io.FileIO, text: bytes) -> int:
        nonlocal room
        written = io.FileIO.write(file, text)
        if room > 0 and written:
            printed.append((file.fileno(), bytes(text[:written])))
            room -= written
        return written

    files = [stream.buffer for stream in (sys.__stdout__, sys.__stderr__) if stream]
    for file in files:
        vars(file)["write"] = functools.partial(write, file)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for file in files:
            del vars(file)["write"]


def _freeze() -> None:
    """Keeps the collector off the objects that there are, so that instances go on sharing their pages."""
    gc.collect()
    gc.freeze()
