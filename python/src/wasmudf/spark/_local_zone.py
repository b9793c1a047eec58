"""The zone of this process's local time. A Python `udf` sees times in that, whatever the session's zone is."""

import base64
import contextlib
import functools
import io
import os
import struct
import time
from pathlib import Path
from zoneinfo import ZoneInfo

# The C library gives these dates to a rule that has summer time but does not say when.
_USUAL_DATES = ",M3.2.0,M11.1.0"


def local_zone() -> str:
    """Gives a TZif file in base64, or nothing for UTC. Rules serve better than a name, which a zone may lack."""
    return _encoded(os.environ.get("TZ", "/etc/localtime").removeprefix(":"))


@functools.lru_cache(maxsize=1)
def _encoded(setting: str) -> str:
    """Reads the variable TZ as the C library does: as a file, or else as a POSIX rule, or else as UTC."""
    forms = [_of_rule(setting), _of_rule(setting + _USUAL_DATES)] if setting else []
    with contextlib.suppress(OSError):
        forms.insert(0, Path(os.environ.get("TZDIR") or "/usr/share/zoneinfo", setting).read_bytes())
    for rules in forms:
        with contextlib.suppress(ValueError):
            zone = ZoneInfo.from_file(io.BytesIO(rules))
            return "" if zone.tzname(None) == "UTC" and not zone.utcoffset(None) else base64.b64encode(rules).decode()
    return ""


def _of_rule(rule: str) -> bytes:
    """Gives a TZif file of version 2 without transitions, to which its last line applies at all times."""
    name = os.fsencode(time.tzname[0]) + b"\0"
    part = b"TZif2" + struct.pack(">31xIIiBB", 1, len(name), -time.timezone, 0, 0) + name
    return part + part + b"\n" + os.fsencode(rule) + b"\n"
