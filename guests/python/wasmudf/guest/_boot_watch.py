"""Finds out whether imports have read anything that differs between instances.

What a library of the interpreter's reads as it is itself imported does not count, as `_boot` renews that. What it
reads when another module calls it does.
"""

import gc
import importlib
import sys
import time
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from opcode import opmap
from types import FrameType, ModuleType

from . import _boot_native as native

_LIBRARIES = ("built-in", "frozen", "/wasmudf/stdlib.zip/", "/wasmudf/numpy.zip/", "/wasmudf/sdk/")
_ZONE_NAMES = ("timezone", "altzone", "daylight", "tzname")

# All that a docstring and import statements compile to.
_IMPORTING = {
    opmap[name]
    for name in (
        *("CACHE", "EXTENDED_ARG", "NOP", "RESUME", "SETUP_ANNOTATIONS", "LOAD_CONST", "STORE_NAME"),
        *("IMPORT_NAME", "IMPORT_FROM", "CALL_INTRINSIC_1", "SWAP", "POP_TOP"),
    )
}

# Every import, by statement or by call, runs a module's code through this function of the import system.
_machinery = vars(importlib)["_bootstrap"]
_load: Callable[[ModuleSpec], ModuleType] = _machinery._load_unlocked


class Watch:
    """Watches the imports in a `with` block."""

    def __init__(self) -> None:
        # The bits of `native` for what the user's code or a dependency has read.
        self.seen = 0
        # The modules that were imported, in the order in which they were done.
        self.libraries: list[str] = []
        self.others: list[str] = []
        self._early: list[str] = []
        self._in_library = False
        self._generators = _generators()
        self._zone: dict[str, object] = {}

    def __enter__(self) -> None:
        native.take()
        _machinery._load_unlocked = self._load
        names = vars(time)
        names["__all__"] = [name for name in names if not name.startswith("_")]
        self._zone = {name: names.pop(name) for name in _ZONE_NAMES}
        names["__getattr__"] = self._read_zone

    def __exit__(self, *_: object) -> None:
        self._settle(done=True)
        _machinery._load_unlocked = _load
        del vars(time)["__getattr__"], vars(time)["__all__"]
        vars(time).update(self._zone)

    def clean(self) -> list[str]:
        """Lists the other modules that can be imported ahead of the rest, with no change to what any of them sees."""
        early = set(self._early)
        return [name for name in self._early if name.partition(".")[0] in early]

    def _read_zone(self, name: str) -> object:
        if name not in self._zone:
            raise AttributeError(f"module 'time' has no attribute {name!r}")
        if not self._in_library:
            self.seen |= native.ZONE
        return self._zone[name]

    def _load(self, spec: ModuleSpec) -> ModuleType:
        library, outer = (spec.origin or "").startswith(_LIBRARIES), self._in_library
        if library and outer:
            return _load(spec)
        self._settle(done=False)
        self._in_library = library
        try:
            module = _load(spec)
        finally:
            self._settle(done=not library)
            self._in_library = outer
        (self.libraries if library else self.others).append(spec.name)
        if not library and not self.seen and _only_imports_ran(sys._getframe()):
            self._early.append(spec.name)
        return module

    def _settle(self, done: bool) -> None:
        """Lays what has happened since the last call to the module that was running."""
        seen, generators = native.take(), _generators()
        if generators != self._generators:
            seen, self._generators = seen | native.INSTANCE, generators
        if not self._in_library:
            self.seen |= seen
        if done and not self.seen and native.open_files():
            gc.collect()
            self.seen |= native.INSTANCE if native.open_files() else 0


def _generators() -> list[object]:
    """Gives the states of the global generators. Drawing from one, or seeding it, makes no system call."""
    states: list[object] = []
    if random := sys.modules.get("random"):
        states.append(random.getstate())
    if numpy_random := sys.modules.get("numpy.random"):
        state = numpy_random.get_state(legacy=False)
        inner = state.pop("state")
        states += [state, {name: getattr(part, "data", part) for name, part in inner.items()}]
    return states


def _only_imports_ran(frame: FrameType | None) -> bool:
    """Tells whether the modules that are being imported have so far done nothing that a later import could see."""
    while frame:
        code = frame.f_code
        if code.co_name == "<module>" and not _IMPORTING.issuperset(code.co_code[: frame.f_lasti : 2]):
            return False
        frame = frame.f_back
    return True
