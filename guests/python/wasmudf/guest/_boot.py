"""What the interpreter calls as an instance starts.

A built module resumes from a snapshot, in which `guest` is set. Until then, each start is a step of the build.
"""

import importlib
import os
import sys
import time
import traceback
from types import ModuleType

import _wasmudf_watch as native

from . import _manifest
from ._boot_watch import Watch
from ._errors import DeclarationError

_OWN_FRAMES = ("<frozen importlib", "/wasmudf/stdlib.zip/importlib/__init__.py", "/wasmudf/sdk/")


class Guest:
    """The user's modules, which are imported in the snapshot if that freezes nothing, and else in each instance."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.manifest = b""
        # What the snapshot's imports wrote to each descriptor.
        self.printed: list[tuple[int, bytes]] = []
        # The modules that were imported in this instance and read the local zone, or came with one that did.
        self.zoned: list[str] = []
        self.zone = b""

    def load(self) -> None:
        modules: list[ModuleType] = [importlib.import_module(name) for name in self.names]
        self.manifest = _manifest.collect(modules)

    def load_in_instance(self) -> None:
        watch = Watch()
        try:
            with watch:
                self.load()
        except BaseException as error:  # noqa: BLE001
            native.fail(explain(error))
        self.zoned = watch.others if watch.seen & native.ZONE else []


guest: Guest | None = None
_building = False


def start() -> None:
    global _building
    _building = guest is None
    if guest is None:
        importlib.import_module("._snapshot", __package__).step()
        return
    _refresh_libraries()
    if not guest.manifest:
        guest.load_in_instance()


def manifest() -> bytes:
    """The host asks once for each load, so this is when to show what the snapshot's imports printed."""
    if guest is None or not guest.manifest:
        return b'{"functions": []}'
    if not _building:
        for descriptor, text in guest.printed:
            os.write(descriptor, text)
    return guest.manifest


def enter_zone(zone: bytes) -> None:
    """Follows a change of the local zone: modules whose import read it are imported, and collected, again."""
    assert guest is not None
    if not guest.zoned or zone == guest.zone:
        return
    guest.zone = zone
    for name in guest.zoned:
        module = sys.modules.pop(name, None)
        package, _, last = name.rpartition(".")
        if package in sys.modules and vars(sys.modules[package]).get(last) is module:
            vars(sys.modules[package]).pop(last, None)
    guest.load_in_instance()


def explain(error: BaseException) -> str:
    """Words the failure of an import, with only the user's part of the traceback."""
    if isinstance(error, MemoryError):
        os._exit(1)  # The host then names its limit.
    if isinstance(error, DeclarationError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    parts = [report]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_OWN_FRAMES)]
        parts += filter(None, [part.__cause__, part.__context__])
    return "".join(report.format())


def _refresh_libraries() -> None:
    """Renews what the standard library and NumPy took from the build's world as they were imported."""
    if random := sys.modules.get("random"):
        random.seed()
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if logging := sys.modules.get("logging"):
        vars(logging)["_startTime"] = time.time_ns()
