"""What the interpreter calls as an instance starts.

A built module resumes from a snapshot, in which `guest` is set. Until then, each start is a step of the build.
"""

import functools
import importlib
import os
import sys
import time
from types import ModuleType

from . import _boot_native as native
from . import _boot_zone, _manifest
from ._boot_watch import Watch
from ._errors import describe, is_out_of_memory


class Guest:
    """The user's modules, which are imported in the snapshot if that freezes nothing, and else in each instance."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.manifest = b""
        # What the snapshot's imports wrote to each descriptor.
        self.printed: list[tuple[int, bytes]] = []

    def load(self) -> None:
        modules: list[ModuleType] = [importlib.import_module(name) for name in self.names]
        self.manifest = _manifest.collect(modules)

    def load_in_instance(self) -> None:
        watch = Watch()
        try:
            with watch:
                self.load()
        except BaseException as error:  # noqa: BLE001
            if is_out_of_memory(error):
                os._exit(1)  # The host then names its limit.
            native.fail(describe(error))
        if watch.seen & native.ZONE:
            _boot_zone.before_bind = functools.partial(self._follow_zone, _boot_zone.current, watch.others)

    def _follow_zone(self, imported_in: bytes, names: list[str]) -> None:
        """The zone comes with a bind, so imports that have read another are done again."""
        if _boot_zone.current == imported_in:
            return
        _boot_zone.before_bind = None
        for name in names:
            module = sys.modules.pop(name, None)
            package, _, last = name.rpartition(".")
            if package in sys.modules and vars(sys.modules[package]).get(last) is module:
                vars(sys.modules[package]).pop(last, None)
        self.load_in_instance()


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


def _refresh_libraries() -> None:
    """Renews what the standard library and NumPy took from the build's world as they were imported."""
    if random := sys.modules.get("random"):
        random.seed()
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if logging := sys.modules.get("logging"):
        vars(logging)["_startTime"] = time.time_ns()
