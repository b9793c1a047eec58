"""Runs a module's functions on Apache Spark, through PySpark's public API alone."""

from ._module import SparkModule, load

__all__ = ["SparkModule", "load"]
