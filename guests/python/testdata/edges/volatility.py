"""Each name says what the build should find."""

import functools
import logging
import math
import os
import time
import uuid
from datetime import UTC, date, datetime
from random import choice

import numpy as np
from wasmudf.guest import export

calls = 0
cache = {}
log = logging.getLogger(__name__)
TABLE = {"clock": time.monotonic}
today = date.today


@functools.cache
def _helper():
    return os.urandom(1)[0]


class _Dice:
    def __call__(self) -> int:
        return self.roll()

    def roll(self):
        return choice([1, 2])


def _closing_over(source):
    def function() -> str:
        return str(source())

    return function


volatile_instance = export(_Dice())
volatile_uuid4 = export(_closing_over(uuid.uuid4))
volatile_today = export(_closing_over(today))
volatile_helper = export(_closing_over(_helper))
volatile_table = export(_closing_over(lambda: TABLE["clock"]()))
volatile_now = export(_closing_over(lambda: datetime.now(UTC)))
volatile_numpy = export(_closing_over(lambda: np.random.rand()))
volatile_declared = export(_closing_over(str), volatile=True)
pure_declared = export(_closing_over(time.time), volatile=False)
pure_uuid5 = export(_closing_over(lambda: uuid.uuid5(uuid.NAMESPACE_URL, os.path.basename("a"))))
pure_cache = export(_closing_over(lambda: cache.setdefault(1, np.sqrt(math.pi))))
pure_logging = export(_closing_over(lambda: log.info("a")))
pure_parsing = export(_closing_over(lambda: date.fromisoformat("2024-01-01").strftime("%Y")))


@export
def volatile_import() -> str:
    from secrets import token_hex

    return token_hex()


@export
def volatile_count() -> int:
    global calls
    calls += 1
    return calls
