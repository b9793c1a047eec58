"""Table functions."""

import json
import re
from datetime import timedelta
from decimal import Decimal

from pyspark.sql import Row
from pyspark.sql.functions import udtf
from pyspark.sql.types import DateType, StructType


@udtf(returnType="place: int, word: string")
class Words:
    def __init__(self):
        self.pattern = re.compile(r"\w+")

    def eval(self, text: str):
        yield from enumerate(self.pattern.findall(text or ""))


@udtf(returnType="gram string", useArrow=True)
class Grams:
    def eval(self, text, n=3):
        for start in range(len(text or "") - n + 1):
            yield (text[start : start + n],)


class _Days:
    def eval(self, first, count):
        if first is None:
            return None
        return [(first - timedelta(days=i),) for i in range(count)]


days_before = udtf(_Days, returnType=StructType().add("day", DateType())).asDeterministic()


@udtf(returnType="key string, value string")
class JsonEntries:
    def eval(self, text):
        try:
            entries = json.loads(text).items()
        except (AttributeError, TypeError, ValueError):
            return
        for key, value in entries:
            yield Row(key=key, value=json.dumps(value))


@udtf(returnType="sku string, cost decimal(12,2), placed timestamp")
class OrderLines:
    def eval(self, order):
        for item in filter(None, order and order.items or []):
            yield [item.sku, item.price * item.quantity, order.placed]


@udtf(returnType="place int, value string")
class Unpivot:
    def eval(self, *values):
        return ((place, str(value)) for place, value in enumerate(values) if value is not None)


@udtf(returnType="id int, total decimal(20,4)")
class RunningTotal:
    """It takes a TABLE, and ends with a row for the whole of it."""

    def __init__(self):
        self.total = Decimal(0)

    def eval(self, row: Row):
        self.total += row["amount"] or 0
        yield row.id, self.total

    def terminate(self):
        yield None, self.total
