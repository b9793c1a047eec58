"""Keyword options, which go to the host as JSON. It checks their values."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, TypedDict

from ._errors import UsageError

Names = str | Sequence[str]
Size = int | str
"""Bytes, or text such as "256MiB"."""
Duration = float | str | timedelta
"""Seconds, or text such as "500ms"."""
Offset = float | Decimal | timedelta | str | None
"""A distance from a row's value. None is unbounded."""


class LoadOptions(TypedDict, total=False):
    engine: Literal["auto", "wazero", "wasmtime"]
    memory: Size
    timeout: Duration
    files: Mapping[str, str | os.PathLike[str]]


class Options(TypedDict, total=False):
    group_by: Names
    right_group_by: Names
    order_by: Names
    frame: str | tuple[int | None, int | None]
    range: str | tuple[Offset, Offset]
    keep: Names
    on_error: Literal["fail", "null"]
    processing_time: datetime | str
    event_time: str
    watermark_delay: Duration
    drain: bool
    rename_variable: Mapping[str, str]
    new_variable: Names
    batch_rows: int
    workers: int
    group_memory: Size


class LocalOptions(Options, total=False):
    sorted: bool
    state: str | os.PathLike[str]
    state_name: str
    batch_id: int
    late_rows: str | os.PathLike[str]


Settings = dict[str, Any]
"""Options as the host takes them: the keys of a job.Spec or a job.Sandbox in internal/job."""


def settings(options: Mapping[str, Any], known: Mapping[str, object]) -> Settings:
    """None stands for an option's default."""
    for name in options:
        if name not in known:
            raise TypeError(f"there is no option {name!r}; there are {', '.join(known)}")
    return {name: _setting(name, value) for name, value in options.items() if value is not None}


def job_settings(calls: tuple[str, ...], options: Mapping[str, Any], known: Mapping[str, object]) -> Settings:
    if not calls or not all(isinstance(call, str) for call in calls):
        raise UsageError('give each call as a string, such as "name(column)"')
    return {"calls": list(calls), **settings(options, known)}


def without(given: Settings, *unwanted: str) -> Settings:
    return {name: value for name, value in given.items() if name not in unwanted}


def names(value: Names | None) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else list(value)


def _setting(name: str, value: Any) -> object:
    if name in ("group_by", "right_group_by", "order_by", "keep", "new_variable"):
        return names(value)
    if name == "frame" and isinstance(value, Iterable) and not isinstance(value, str):
        return [None if offset == "unbounded" else _plain(offset) for offset in value]
    if name == "range" and isinstance(value, Iterable) and not isinstance(value, str):
        return ":".join(map(_offset, value))
    if name in ("sorted", "drain") and value in (0, 1):
        return bool(value)
    if name in ("state", "late_rows") and value:
        return str(Path(value).absolute())  # a host stays in the folder where it started
    if name == "files":
        if not isinstance(value, Mapping) or not all(
            isinstance(path, str | bytes | os.PathLike) for path in value.values()
        ):
            raise UsageError("files= must be a dictionary from names to paths")
        return {os.fsdecode(key): os.fsdecode(path) for key, path in value.items()}
    return str(value) if name == "state_name" else _plain(value)


def _offset(value: object) -> str:
    """Spells an end of a range exactly, which a JSON number would not."""
    if isinstance(value, timedelta):
        # pandas has a subclass with nanoseconds.
        micros = (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
        nanos = getattr(value, "nanoseconds", 0)
        return f"{micros * 1000 + nanos}ns" if nanos else f"{micros}us"
    return "unbounded" if value is None else str(value)


def _plain(value: Any) -> object:
    """Gives a value that JSON can hold."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        return value.astimezone().isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    return value if value is None or isinstance(value, bool) else str(value)
