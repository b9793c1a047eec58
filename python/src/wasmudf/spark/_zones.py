"""Time zones, by the names that Spark takes. Those are Java's, and neither Python nor Arrow knows them all."""

import calendar
import functools
import re
import zoneinfo
from collections.abc import Callable
from datetime import datetime, timedelta, timezone

from pyspark import TaskContext
from pyspark.sql import SparkSession

from .._options import Settings
from ._local_zone import local_zone

Zone = Callable[[int], int]
"""Gives the seconds by which clocks are ahead of UTC, at a second since 1970."""

DAY = 86_400
CYCLE = 146_097 * DAY
"""The calendar repeats after 400 years."""

_SETTING = "spark.sql.session.timeZone"
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_YEAR_2, _YEAR_9000 = -62_104_060_800, 221_845_392_000
_OFFSET = re.compile(r"(?:UTC|GMT|UT)?([+-])(?:(\d\d)(\d\d)(\d\d)?|(\d\d?)(?::(\d\d?)|:(\d\d):(\d\d))?)", re.ASCII)
_SYSTEM_V = re.compile(r"SystemV/[A-Z]ST(\d+)([A-Z]DT)?")
_SHORT = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "EST": "-05:00",
    "HST": "-10:00",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "MST": "-07:00",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
    **dict.fromkeys(("Z", "UT", "UTC", "GMT"), "+00:00"),
}


class SessionZone:
    """The session's zone at the time when a query runs, which a registered function can outlive."""

    def __init__(self, spark: SparkSession) -> None:
        self._default = str(spark.conf.get(_SETTING))

    def get(self) -> Zone:
        return zone_named(self._name())

    def options(self) -> Settings:
        """What a guest needs to see times as Python does in this task. A zone that is UTC is left out."""
        name = self._name()
        name = _SHORT.get(name, name)
        if _OFFSET.fullmatch(name):
            name = timezone(timedelta(seconds=zone_named(name)(0))).tzname(None).removeprefix("UTC")
        zones = {"session_zone": name, "local_zone": local_zone()}
        return {option: zone for option, zone in zones.items() if zone}

    def _name(self) -> str:
        # Spark gives a task only the settings that were set.
        task = TaskContext.get()
        return task and task.getLocalProperty(_SETTING) or self._default


@functools.lru_cache(maxsize=1024)
def zone_named(name: str) -> Zone:
    """Raises ValueError if there is none."""
    name = _SHORT.get(name, name)
    if match := _OFFSET.fullmatch(name):
        hours, minutes, seconds, *_ = [int(part) for part in match.groups()[1:] if part] + [0, 0]
        size = hours * 3600 + minutes * 60 + seconds
        if size <= 18 * 3600 and max(minutes, seconds) < 60:
            fixed = -size if match[1] == "-" else size
            return lambda _: fixed
    if match := _SYSTEM_V.fullmatch(name):
        standard = -3600 * int(match[1])
        return lambda at: standard + 3600 * bool(match[2] and _is_system_v_summer(at + standard))
    try:
        rules = zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name!r}") from None
    return lambda at: (_moment(at).astimezone(rules).utcoffset() or timedelta()) // timedelta(seconds=1)


def offset_of_clock(zone: Zone, clock: int) -> int:
    """As in Java, a time that clocks repeat or skip has the offset from before the change."""
    before, after = zone(clock - DAY), zone(clock + DAY)
    return after if zone(clock - before) != before and zone(clock - after) == after else before


def _moment(at: int) -> datetime:
    """Brings a time within Python's years, to one for which the same rules hold."""
    return _EPOCH + timedelta(seconds=max(at, _YEAR_2) if at < _YEAR_9000 else _YEAR_9000 + (at - _YEAR_9000) % CYCLE)


def _is_system_v_summer(standard_clock: int) -> bool:
    now = _moment(standard_clock)

    def last_sunday(month: int) -> tuple[int, int]:
        return month, max(week[calendar.SUNDAY] for week in calendar.Calendar().monthdayscalendar(now.year, month))

    start = {1974: (1, 6), 1975: (2, 23)}.get(now.year) or last_sunday(4)
    end = last_sunday(11 if now.year == 1974 else 10)
    return now.year >= 1900 and (*start, 2) <= (now.month, now.day, now.hour) < (*end, 1)
