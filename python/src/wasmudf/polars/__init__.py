"""Makes a module's functions into Polars expressions."""

from ._module import PolarsModule, load

__all__ = ["PolarsModule", "load"]
