"""The hosts of one module. Each run has one to itself."""

import hashlib
import json
import weakref

import pyarrow as pa

from . import _cache
from ._errors import UsageError
from ._function import Function, from_manifest
from ._host import INPUT, Host
from ._options import Settings, without
from ._snapshot import Snapshot

MOST_IDLE = 8


class Pool:
    def __init__(self, wasm: bytes, name: str, sandbox: Settings, files: Snapshot | None = None) -> None:
        """Side files come as paths in `sandbox`, which only the first host reads, or else as `files`."""
        self.wasm, self.name, self.sandbox = wasm, name, without(sandbox, "files")
        self._files = Snapshot() if sandbox.get("files") else files
        self.digest = hashlib.sha256(wasm).hexdigest()
        self.functions: dict[str, Function] = {}
        # Only single operations of a list touch this, so threads and forks need no lock.
        self._idle: list[Host] = []
        self._all: weakref.WeakSet[Host] = weakref.WeakSet()
        self._closed = False
        self.give_back(self._start(sandbox))

    def files(self) -> Snapshot | None:
        files = self._files  # first, as another thread may close the pool
        self._check_open()
        return files

    def _check_open(self) -> None:
        if self._closed:
            raise UsageError("the module is closed")

    def take(self) -> Host:
        self._check_open()
        while True:
            try:
                host = self._idle.pop()
            except IndexError:
                return self._start(self.sandbox)
            if host.alive():
                return host
            host.close()

    def give_back(self, host: Host) -> None:
        """Closing a host is how an unfinished run is stopped."""
        if host.idle and not self._closed and len(self._idle) < MOST_IDLE:
            self._idle.append(host)
        else:
            host.close()

    def close(self) -> None:
        self._closed, self._files = True, None
        for host in list(self._all):
            host.close()

    def _start(self, sandbox: Settings) -> Host:
        cache, files = _cache.folder(), self.files()
        request = {"options": sandbox, "name": self.name, "snapshot": files.descriptor if files else 0}
        engine = str(self.sandbox.get("engine", ""))
        with _cache.first_load(cache, self.digest + (engine if engine.isalpha() else "")):
            host = Host({"WASMUDF_CACHE": str(cache)} if cache else {}, [files.descriptor] if files else [])
            try:
                host.request(request, {INPUT: iter([(self.wasm, True)])})
                types = pa.ipc.open_stream(host.answer()[1]).schema.types
                entries = json.loads(host.answer()[1])["functions"] or []
            except BaseException:
                host.kill()  # a compile cannot be interrupted
                raise
        host.finish()
        self.functions = {entry["name"]: from_manifest(entry, kind) for entry, kind in zip(entries, types, strict=True)}
        self._all.add(host)
        return host
