"""The exceptions. The host names one of them in each failure."""

from typing import Any


class Error(Exception):
    """A failure of wasmudf. The attributes give its place, where that is known."""

    __module__ = "wasmudf"

    function: str | None = None
    column: str | None = None
    row: int | None = None
    """The input's row, counted from 1."""
    key: str | None = None
    """The group's key, as "column=value, ..."."""

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "wasmudf"


class FunctionError(Error):
    """The function returned an error, panicked, trapped or broke its contract."""


class InputError(Error):
    """The data or the call is at fault."""


class ModuleError(InputError):
    """The module cannot be built or loaded."""


class UsageError(InputError):
    """A name, type or option does not fit."""


class StateError(InputError):
    """Stored state is in use, damaged, or does not fit the run."""


class LimitError(Error):
    """A limit was reached."""


class MemoryLimitError(LimitError):
    """The function needs more than `memory`."""


class TimeLimitError(LimitError):
    """The function spent more than `timeout` on one batch."""


def from_failure(failure: dict[str, Any]) -> Error:
    error: Error = globals()[failure.pop("kind")](failure.pop("text"))
    vars(error).update(failure)
    return error
