"""For each type, a function that gives its argument back."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from pyspark.sql.functions import udf, udtf

from wasmudf import guest as g


@dataclass
class Inner:
    text: str | None
    pair: Annotated[list[int | None], g.Arrow("+w:2")] | None


TYPES = {
    "bool": bool,
    "int8": g.Int8,
    "uint16": g.UInt16,
    "uint64": g.UInt64,
    "int": int,
    "half": g.Float16,
    "float": float,
    "text": str,
    "blob": bytes,
    "uuid": UUID,
    "date": date,
    "time": time,
    "instant": datetime,
    "clock": g.NaiveDatetime,
    "nanos": Annotated[int, g.Arrow("tsn:")],
    "seconds": Annotated[int, g.Arrow("tss:Asia/Tokyo")],
    "duration": timedelta,
    "interval": g.Interval,
    "months": Annotated[g.Interval, g.Arrow("tiM")],
    **{f"decimal{digits}": Annotated[Decimal, g.Precision(digits, 2)] for digits in (4, 9, 18, 38, 39)},
    "nested": list[dict[str, Inner | None] | None],
    "inner": Inner,
}

for name, hint in TYPES.items():

    def same(v):
        return v

    def last(v):
        return v[-1]

    same.__annotations__ = {"v": hint | None, "return": hint | None}
    last.__annotations__ = {"v": g.Column[hint], "return": hint | None}
    g.export(same, name=f"same_{name}")
    g.export(last, name=f"last_{name}")


@g.export
def shown(first: Any | None, second: int = 2, *more: Any | None) -> str:
    return repr((first, second, *more))


slug = udf(lambda text: "-".join(text.lower().split()))


@udtf(returnType="total long")
class _Total:
    total = 0

    def eval(self, n):
        self.total += n

    def terminate(self):
        yield (self.total,)


totals = g.export(_Total, key="k long")


@g.export
def with_constant(rows: g.Column[int], values: list[float]) -> str:
    return repr(values)
