"""The local zone, which belongs to a binding, and which libc asks this module about."""

import functools
import io
from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from . import _boot_native as native
from ._declaration import Run

# A TZif file, or nothing for UTC.
current = b""
# What to call at a bind, before its function is looked up, once the zone is in force.
before_bind: Callable[[], None] | None = None


def enter(zone: bytes) -> None:
    """Readies the instance for a bind."""
    _use(zone)
    if before_bind:
        before_bind()


def within(zone: bytes, run: Run) -> Run:
    """Another handle of the instance may have changed the zone by the time of a task."""

    def run_in_zone(phase: int) -> object:
        _use(zone)
        return run(phase)

    return run_in_zone


def _use(zone: bytes) -> None:
    global current
    if zone != current:
        native.set_rule(_rule(zone) if zone else None)
        current = zone


@functools.lru_cache(maxsize=8)
def _rule(zone: bytes) -> Callable[[int], tuple[int, bool, str]]:
    rules = ZoneInfo.from_file(io.BytesIO(zone))

    def period(seconds: int) -> tuple[int, bool, str]:
        local = datetime.fromtimestamp(seconds, rules)
        offset = rules.utcoffset(local)
        return int(offset.total_seconds()) if offset else 0, bool(rules.dst(local)), rules.tzname(local) or ""

    return period
