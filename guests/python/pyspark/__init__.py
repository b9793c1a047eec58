"""As much of PySpark's interface as a function needs, for a guest that has no Spark.

Only the modules that declare a function import the SDK, and only when the guest's exports are collected.
"""

from .sql import Row
from .sql._driver import absent_class

__all__ = ["Row"]
__getattr__ = absent_class
