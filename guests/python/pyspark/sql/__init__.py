from ._driver import absent_class
from ._row import Row

__all__ = ["Row"]
__getattr__ = absent_class
