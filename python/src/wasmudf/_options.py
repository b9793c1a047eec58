"""Keyword options, which become the command line's flags. The host checks their values."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict

from ._errors import UsageError

Names = str | Sequence[str]
Size = int | str
"""Bytes, or text such as "256MiB"."""
Duration = float | str | timedelta
"""Seconds, or text such as "500ms"."""


class Limits(TypedDict, total=False):
    engine: Literal["auto", "wazero", "wasmtime"]
    memory: Size
    timeout: Duration


class Options(TypedDict, total=False):
    group_by: Names
    right_group_by: Names
    order_by: Names
    frame: str | tuple[int | None, int | None]
    keep: Names
    on_error: Literal["fail", "null"]
    processing_time: datetime | str
    event_time: str
    watermark_delay: Duration
    drain: bool
    batch_rows: int
    workers: int
    group_memory: Size


class LocalOptions(Options, total=False):
    sorted: bool
    state: str | os.PathLike[str]
    state_name: str
    batch_id: int


def flags(options: Mapping[str, Any], known: Mapping[str, object]) -> list[str]:
    """None stands for an option's default."""
    for name in options:
        if name not in known:
            raise TypeError(f"there is no option {name!r}; there are {', '.join(known)}")
    return [f"--{name.replace('_', '-')}={_text(name, value)}" for name, value in options.items() if value is not None]


def call_flags(calls: tuple[str, ...]) -> list[str]:
    if not calls or not all(isinstance(call, str) for call in calls):
        raise UsageError('give each call as a string, such as "name(column)"')
    return [f"--function={call}" for call in calls]


def names(value: Names | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _text(name: str, value: Any) -> str:
    if name in ("group_by", "right_group_by", "order_by", "keep"):
        return ",".join(quoted(column) for column in names(value))
    if name == "frame" and not isinstance(value, str):
        return ":".join("unbounded" if offset is None else str(offset) for offset in value)
    if name in ("timeout", "watermark_delay") and not isinstance(value, str):
        return f"{value.total_seconds() if isinstance(value, timedelta) else value:.9f}s"
    if isinstance(value, datetime):
        return value.astimezone().isoformat()
    if name == "state" and value:
        return str(Path(value).absolute())  # a host stays in the folder where it started
    return str(value)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
