"""PySpark's functions. Most evaluate the code that they are given."""

from datetime import *
from decimal import Decimal  # noqa: F401

import numpy as np  # noqa: F401
from pyspark.sql import DataFrame, Row, SparkSession  # noqa: F401
from pyspark.sql.functions import SkipRestOfInputTableException, col, pandas_udf, udf, udtf  # noqa: F401
from pyspark.sql.streaming import StatefulProcessor
from pyspark.sql.window import Window  # noqa: F401
from wasmudf.guest import export


def evaluate(code):
    return eval(code)


def driver(df: DataFrame | None):
    return df.select(col("a"))


spark_text = udf(evaluate)
spark_int = udf(evaluate, "tinyint")
spark_bool = udf(evaluate, "boolean")
spark_double = udf(evaluate, "double")
spark_decimal = udf(evaluate, "decimal(4,2)")
spark_pickled_decimal = udf(evaluate, "decimal(4,2)", useArrow=False)
spark_date = udf(evaluate, "date")
spark_instant = udf(evaluate, "timestamp")
spark_struct = udf(evaluate, "a int not null, b int")
spark_titled = udf(evaluate, "title string")
spark_repr = udf(repr)
spark_largest = udf(max, "long")
_spark_private = udf(evaluate)


@udtf(returnType="label string, total long")
class UpTo:
    def __init__(self):
        self.total = 0

    def eval(self, row: Row, most: int):
        if self.total + row.n > most:
            raise SkipRestOfInputTableException
        self.total += row.n

    def terminate(self):
        yield "end", self.total


up_to = export(udtf(UpTo.func, returnType="label string, total long"), key="k long")


@udtf(returnType="total long")
class Scaled:
    def eval(self, n, factor=10):
        yield (n * factor,)

    def terminate(self):
        pass


class Processor(StatefulProcessor):
    calls = 0

    def init(self, handle):
        self.handle = handle
        self.value = handle.getValueState("a value", "n int, at timestamp")
        self.items = handle.getListState("items", "n int")
        self.entries = handle.getMapState("entries", "k string", "n int")

    def handleInputRows(self, key, rows, timerValues):
        for row in rows:
            self.calls += 1
            try:
                answer = repr(eval(row.code))
            except Exception as error:  # noqa: BLE001
                answer = f"{type(error).__name__}: {error}"
            yield Row(extra=1, answer=answer)

    def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
        yield Row(answer=f"{key} at {expiredTimerInfo.getExpiryTimeInMs()}")


spark_processor = export(Processor, key="k long", returns="absent int, answer string")
