"""Sends what `logging` would print to the host's log, with its level."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import _native


def install() -> None:
    """It comes before the user's modules, so that their settings count. It does not import `logging`, which is slow."""
    if "logging" in sys.modules:
        _redirect(sys.modules["logging"])
    else:
        sys.meta_path.insert(0, _Finder())


def _redirect(logging: Any) -> None:
    # A handler of our own would make the user's basicConfig do nothing.
    emit = logging.StreamHandler.emit

    def to_host(handler: Any, record: Any) -> None:
        if handler.stream not in (sys.stdout, sys.stderr):
            emit(handler, record)
            return
        try:
            text = handler.format(record)
        except (TypeError, ValueError, KeyError):
            handler.handleError(record)
            return
        level = min(max((record.levelno - logging.INFO) // 10, -1), 2) * 4
        for line in text.splitlines():
            _native.log(level, line.encode(errors="backslashreplace"))

    logging.StreamHandler.emit = to_host
    # The host shows INFO, as it does what is printed.
    logging.lastResort.setLevel(logging.NOTSET)
    logging.root.setLevel(logging.INFO)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name) if name == "logging" else None
        if spec:
            spec.loader = _Loader(spec.loader)
        return spec  # type: ignore[no-any-return]


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _redirect(module)
