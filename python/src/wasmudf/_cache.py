"""The folder for compiled modules, which the processes of a machine share."""

import contextlib
import fcntl
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path


def folder() -> Path | None:
    """Executors often have no home folder, so the temporary one is the last resort."""
    user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for name in (os.environ.get("WASMUDF_CACHE"), f"{user}/wasmudf", f"{tempfile.gettempdir()}/wasmudf-{os.getuid()}"):
        if not name or name.startswith("~"):
            continue
        with contextlib.suppress(OSError):
            os.makedirs(name, 0o700, exist_ok=True)
            if os.lstat(name).st_uid == os.getuid():
                os.makedirs(f"{name}/locks", 0o700, exist_ok=True)
                return Path(name)
    return None


@contextlib.contextmanager
def first_load(cache: Path | None, name: str) -> Iterator[None]:
    """Makes other processes wait while one compiles a module. Once that is done, no one waits."""
    if cache is None:
        yield
        return
    with open(cache / "locks" / name, "ab", buffering=0) as lock:
        with contextlib.suppress(OSError):  # where there are no locks, each process compiles
            fcntl.flock(lock, fcntl.LOCK_EX)
            if os.fstat(lock.fileno()).st_size:
                fcntl.flock(lock, fcntl.LOCK_UN)
        try:
            yield
            with contextlib.suppress(OSError):
                lock.truncate(1)
        finally:
            with contextlib.suppress(OSError):  # a fork meanwhile would keep it locked
                fcntl.flock(lock, fcntl.LOCK_UN)
