"""How a module reaches the executors of a stateful stream.

PySpark broadcasts a function of over 1 MiB. But the driver sets up transformWithState in a worker that gets no
broadcasts, and so could not unpickle it. That worker needs no module, so the module alone is broadcast.
"""

import pickle

from pyspark.sql import SparkSession

from .._parcel import Parcel
from .._pool import Pool


def broadcast(spark: SparkSession, parcel: Parcel) -> Parcel:
    # Spark Connect has no context, and sends a function whole.
    return _Broadcast(spark, parcel) if hasattr(spark, "sparkContext") else parcel


class _Broadcast(Parcel):
    _reference: bytes

    def __init__(self, spark: SparkSession, parcel: Parcel) -> None:
        self._variable = spark.sparkContext.broadcast(parcel)

    def __getstate__(self) -> dict[str, object]:
        """Pickling the variable is what makes PySpark send it. As bytes, it is not looked up until it is needed."""
        return {"_reference": pickle.dumps(self._variable)}

    def shared_pool(self) -> Pool:
        if self._pool is None:
            self._pool = pickle.loads(self._reference).value.shared_pool()
        return self._pool
