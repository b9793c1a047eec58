from ._driver import absent

__getattr__ = absent
