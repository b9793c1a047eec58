"""The Go host as a child process, and the packets that pass to and from it.

The other end is internal/pyhost. Arrow IPC passes over pipes, with only the columns that a call reads. A library in
this process would save that copy, but would break in two common cases:

- Go's runtime does not survive fork, which multiprocessing and PySpark use.
- Go and wasmtime catch a guest's bad address as a signal. Python's faulthandler, which PySpark can switch on and off
  for each task, replaces their handlers. The same fault would then kill the worker.
"""

import contextlib
import fcntl
import io
import json
import os
import struct
import subprocess
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from ._errors import Error, from_failure

PROGRAM = Path(__file__).with_name("wasmudf-host")

# The streams of a request.
INPUT, RIGHT, INITIAL, PACK = range(4)

TABLE, NEW_PACK, REPLY = b"T", b"K", b"A"
_REQUEST, _PIECE, _LAST_PIECE, _COMMIT, _PULL, _FAILURE = b"R", b"D", b"L", b"C", b"P", b"F"
_HEADER = struct.Struct("<cBQ")

Pieces = Iterator[tuple[bytes, bool]]
"""The bytes of a stream, each piece with whether it is the last."""


class Host:
    """One process, which serves one request at a time. It ends when its input does, even if Python is killed."""

    def __init__(self, environment: Mapping[str, str], descriptors: Sequence[int]) -> None:
        # In a session of its own, it is spared a Ctrl-C that was meant for something else.
        self._process = subprocess.Popen(
            [PROGRAM, "serve-python"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=descriptors,
            start_new_session=True,
            env={**os.environ, **environment},
        )
        self._to, self._from = cast(io.FileIO, self._process.stdin), cast(io.FileIO, self._process.stdout)
        for pipe in (self._to, self._from):
            with contextlib.suppress(AttributeError, OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._reader = io.BufferedReader(self._from, 1 << 16)
        self._streams: Mapping[int, Pieces] = {}
        self._finalizer = weakref.finalize(self, _stop, self._process, self._to, self._from)
        self.idle = True
        """False from a request until its last answer."""
        _hosts.add(self)

    def alive(self) -> bool:
        return self._finalizer.alive and self._process.poll() is None

    def close(self) -> None:
        """Stops a running guest too, and drops state that is not committed."""
        self._finalizer()

    def kill(self) -> None:
        self._process.kill()
        self.close()

    def request(self, request: Mapping[str, Any], streams: Mapping[int, Pieces]) -> None:
        self._streams, self.idle = streams, False
        body = json.dumps(request).encode()
        parts = [_HEADER.pack(_REQUEST, 0, len(body)), body]
        for stream in streams:
            parts += self._next_piece(stream)
        self._write(parts)

    def commit(self) -> None:
        self._write([_HEADER.pack(_COMMIT, 0, 0)])

    def answer(self) -> tuple[bytes, bytes]:
        """Waits for a packet's kind and body. Inputs are read meanwhile, on this thread."""
        while True:
            kind, stream, size = _HEADER.unpack(self._read(_HEADER.size))
            body = self._read(size)
            if kind == _PULL:
                self._write(self._next_piece(stream))
            elif kind == _FAILURE:
                self.finish()
                raise from_failure(json.loads(body))
            else:
                return kind, body

    def finish(self) -> None:
        """Notes that the last answer has come."""
        self._streams, self.idle = {}, True

    def _next_piece(self, stream: int) -> list[bytes]:
        piece, last = next(self._streams[stream])
        return [_HEADER.pack(_LAST_PIECE if last else _PIECE, stream, len(piece)), piece]

    def _write(self, parts: list[bytes]) -> None:
        try:
            written = os.writev(self._to.fileno(), parts)
            for part in parts:
                while written < len(part):
                    written += self._to.write(memoryview(part)[written:])
                written -= len(part)
        except (BrokenPipeError, ValueError):
            raise self._gone() from None

    def _read(self, size: int) -> bytes:
        try:
            data = self._reader.read(size)
        except ValueError:
            raise self._gone() from None
        if len(data) < size:
            raise self._gone()
        return data

    def _gone(self) -> Error:
        if not self._finalizer.alive:
            return Error("the run's module was closed, or the run began before this process was forked")
        self.close()
        return Error(f"the host process ended with status {self._process.returncode}")

    def _disown(self) -> None:
        """Leaves the process to the parent of a fork."""
        self._finalizer.detach()
        self._process.returncode = 0
        self._to.close()
        self._from.close()


def _stop(process: "subprocess.Popen[bytes]", *pipes: io.FileIO) -> None:
    for pipe in pipes:
        pipe.close()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


_hosts: "weakref.WeakSet[Host]" = weakref.WeakSet()


def _disown_all() -> None:
    for host in list(_hosts):
        host._disown()


os.register_at_fork(after_in_child=_disown_all)
