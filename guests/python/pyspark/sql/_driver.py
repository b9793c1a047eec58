"""Names of a driver's API. A file may import them and use them in type hints, and any other use fails."""

from __future__ import annotations

from ..errors import PySparkRuntimeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_VECTORISED = ("pandas_udf", "arrow_udf", "arrow_udtf", "PandasUDFType")


class _DriverOnly(type):
    def __call__(cls, *args: object, **named: object) -> NoReturn:
        if cls.__name__ in _VECTORISED:
            remedy = "needs native code: take wasmudf.guest's Columns, use NumPy on them, and put @export above"
        else:
            remedy = 'needs Spark, which the sandbox lacks: move the driver\'s code under if __name__ == "__main__"'
        raise PySparkRuntimeError(f"{cls.__name__} {remedy}")

    def __getattr__(cls, name: str) -> NoReturn:
        if not name.startswith("_"):
            cls()
        raise AttributeError(name)


def absent(name: str) -> type:
    """Serves as a module's `__getattr__`."""
    if name.startswith("_"):
        raise AttributeError(name)
    return _DriverOnly(name, (), {})


def absent_class(name: str) -> type:
    """The same for a package, whose other names are modules."""
    if not name[0].isupper():
        raise AttributeError(name)
    return absent(name)
