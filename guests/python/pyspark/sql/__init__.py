from ._row import Row

__all__ = ["Row"]
