"""How a module reaches each executor once, apart from the functions that use it."""

import contextlib
import functools
import hashlib
import pickle
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

from .._errors import Error
from .._parcel import Parcel
from .._pool import Pool


def ship(spark: SparkSession, parcel: Parcel) -> Parcel:
    """Gives a small parcel that stands for this one."""
    return _Broadcast(spark, parcel) if _is_classic(spark) else _Artifact(spark, parcel)


def for_stream(spark: SparkSession, parcel: Parcel) -> Parcel:
    """PySpark broadcasts a function of over 1 MiB, though not through Spark Connect.

    But the driver sets up transformWithState in a worker that gets no broadcasts, and so could not unpickle it.
    That worker needs no module, so the module alone is broadcast.
    """
    return _Broadcast(spark, parcel) if _is_classic(spark) and not isinstance(parcel, _Broadcast) else parcel


def _is_classic(spark: SparkSession) -> bool:
    return hasattr(spark, "sparkContext")


class _Broadcast(Parcel):
    _reference: bytes

    def __init__(self, spark: SparkSession, parcel: Parcel) -> None:
        self._variable = spark.sparkContext.broadcast(parcel)

    def __getstate__(self) -> dict[str, object]:
        """Pickling the variable is what makes PySpark send it. As bytes, it is not looked up until it is needed."""
        return {"_reference": pickle.dumps(self._variable)}

    def shared_pool(self) -> Pool:
        return _received(self._reference).shared_pool()


class _Artifact(Parcel):
    """Spark Connect has no broadcasts. A file named by its content is never taken for another load's."""

    def __init__(self, spark: SparkSession, parcel: Parcel) -> None:
        content = pickle.dumps(parcel)
        self._name = _name_of(content)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, self._name)
            file.write_bytes(content)
            spark.addArtifacts(str(file), file=True)

    def __getstate__(self) -> dict[str, object]:
        return {"_name": self._name}

    def shared_pool(self) -> Pool:
        return _received(self._name).shared_pool()


@functools.lru_cache(maxsize=8)
def _received(reference: bytes | str) -> Parcel:
    """Reads a broadcast or an artifact, once for all of a worker's tasks."""
    parcel: Parcel = pickle.loads(reference).value if isinstance(reference, bytes) else pickle.loads(_read(reference))
    return parcel


def _read(artifact: str) -> bytes:
    from pyspark.core.files import SparkFiles  # a client of Spark Connect may lack it

    root = Path(SparkFiles.getRootDirectory())
    # Each Spark session has a folder, but transformWithState is told only of the one above those.
    for file in (root / artifact, *root.glob(f"*/{artifact}")):
        with contextlib.suppress(FileNotFoundError):
            if _name_of(content := file.read_bytes()) == artifact:
                return content
    raise Error(
        f"Spark has not sent this executor the module ({artifact}); load it in the query's session"
    )


def _name_of(content: bytes) -> str:
    return f"wasmudf-{hashlib.sha256(content).hexdigest()}"
