"""A module's side files, as they were at load."""

from __future__ import annotations

import fcntl
import mmap
import os
import tempfile
import weakref
from typing import Any


class Snapshot:
    """An archive that the first host writes and the others read. It has no name, so it ends with its last user."""

    def __init__(self, content: bytes = b"") -> None:
        with tempfile.TemporaryFile() as file:
            file.write(content)
            # A host's pipes take the numbers below 3, which a daemon may have left free.
            self.descriptor = fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3)
        weakref.finalize(self, os.close, self.descriptor)

    def __reduce__(self) -> tuple[Any, ...]:
        # Threads and forks share the file's position, which a mapping does not use.
        with mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ) as content:
            return Snapshot, (content[:],)
