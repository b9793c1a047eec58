"""The result of apply, in which a column that came from the input has its type and metadata again."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f
from pyspark.sql import types as t

from .._function import Function
from ._inputs import Feed, place
from ._keys import unescaped
from ._types import passable, to_arrow, to_spark


@dataclass(frozen=True)
class Output:
    MARK = b"wasmudf.feed"
    """The metadata by which a plan shows where the input's columns went."""

    fields: list[t.StructField]
    escaped: set[int]

    @property
    def passed(self) -> t.StructType:
        """What Python gives to Spark."""
        return t.StructType(
            [t.StructField(place(i), self._passed_type(i), p.nullable) for i, p in enumerate(self.fields)]
        )

    @property
    def arrow(self) -> pa.Schema:
        return pa.schema([(field.name, to_arrow(passable(field.dataType))) for field in self.fields])

    def column(self, index: int) -> Column:
        """Gives one of the passed columns in its own type."""
        own, passed = self.fields[index].dataType, self._passed_type(index)
        column = unescaped(f.col(place(index))) if index in self.escaped else f.col(place(index))
        return column if passed == own else column.cast(own)

    def restore(self, df: DataFrame) -> DataFrame:
        return df.select(*(self.column(i).alias(p.name, metadata=p.metadata) for i, p in enumerate(self.fields)))

    def _passed_type(self, index: int) -> t.DataType:
        return t.StringType() if index in self.escaped else passable(self.fields[index].dataType)


def output_of(schema: pa.Schema, function: Function, feeds: Sequence[Feed]) -> Output:
    fields, escaped = [], set()
    for i, field in enumerate(schema):
        feed = _origin(i, field, function, feeds)
        if feed is None:
            fields.append(t.StructField(field.name, to_spark(field.type)))
            continue
        own = feed.source.field
        # A function that gives rows may put nulls in them.
        fields.append(t.StructField(own.name, own.dataType, own.nullable or function._traits.takes_rows, own.metadata))
        if feed.offer and feed.offer.escaped:
            escaped.add(i)
    return Output(fields, escaped)


def _origin(index: int, field: pa.Field, function: Function, feeds: Sequence[Feed]) -> Feed | None:
    if not function._traits.takes_rows:
        mark = (field.metadata or {}).get(Output.MARK)
        found = [feeds[int(mark)]] if mark else []
    elif function.result is None:
        # Its schema follows from the input's, so a column with the same name and type is taken for the same.
        found = [feed for feed in (*feeds[index : index + 1], *feeds) if feed.offer and feed.type == feed.source.arrow]
    else:
        return None
    return next((feed for feed in found if feed.name == field.name and feed.type == field.type), None)
