"""The exceptions of types and rows. Most are also the built-in exception that they are named after."""


class PySparkException(Exception):
    pass


class AnalysisException(PySparkException):
    pass


class ParseException(AnalysisException):
    """A DDL string cannot be read."""


class PythonException(PySparkException):
    pass


class IllegalArgumentException(PySparkException):
    pass


class PySparkAttributeError(PySparkException, AttributeError):
    pass


class PySparkIndexError(PySparkException, IndexError):
    pass


class PySparkKeyError(PySparkException, KeyError):
    pass


class PySparkRuntimeError(PySparkException, RuntimeError):
    pass


class PySparkTypeError(PySparkException, TypeError):
    pass


class PySparkValueError(PySparkException, ValueError):
    pass


class SkipRestOfInputTableException(Exception):
    """A table function raises it to go on to `terminate`."""
