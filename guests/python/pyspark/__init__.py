"""As much of PySpark's interface as a function needs, for a guest that has no Spark.

It is imported at each build, so it leaves modules such as `re`, `json` and `typing` until they are needed.
"""

from .sql import Row

__all__ = ["Row"]
