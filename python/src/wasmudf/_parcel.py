"""A module on its way to another process."""

import functools
import json
import zlib

from ._pool import Pool
from ._snapshot import Snapshot


class Parcel:
    """It can be pickled, and starts no host until a pool is asked of it."""

    _pool: Pool | None = None

    def __init__(self, pool: Pool) -> None:
        self._content = (zlib.compress(pool.wasm, 1), pool.name, json.dumps(pool.sandbox), pool.files())

    def shared_pool(self) -> Pool:
        """A worker that runs task after task keeps its hosts."""
        if self._pool is None:
            self._pool = _shared_pool(*self._content)
        return self._pool

    def __getstate__(self) -> dict[str, object]:
        return {"_content": self._content}

    def own_pool(self) -> Pool:
        return _shared_pool.__wrapped__(*self._content)


@functools.lru_cache(maxsize=8)
def _shared_pool(packed: bytes, name: str, sandbox: str, files: Snapshot | None) -> Pool:
    return Pool(zlib.decompress(packed), name, json.loads(sandbox), files)
