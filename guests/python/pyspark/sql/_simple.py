"""DataType, and the types that hold no other."""

from __future__ import annotations

from ..errors import PySparkRuntimeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class DataType:
    """Two types are equal if their classes and attributes are."""

    _json_name = ""
    _sql_name = ""
    """These are set where the class's own name does not give them."""

    @classmethod
    def typeName(cls) -> str:
        return cls._json_name or cls.__name__.removesuffix("Type").lower()

    @classmethod
    def fromDDL(cls, ddl: str) -> DataType:
        """Reads a type such as "array<int>", or fields such as "a int, b string"."""
        from ._ddl import parse  # which imports this module

        return parse(ddl)

    def simpleString(self) -> str:
        return self._sql_name or self.typeName()

    def jsonValue(self) -> Any:
        return self.typeName() if self._sql_name else self.simpleString()

    def json(self) -> str:
        import json

        return json.dumps(self.jsonValue(), sort_keys=True, separators=(",", ":"))

    def _nullable(self) -> DataType:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


class NullType(DataType):
    _json_name = "void"


class CalendarIntervalType(DataType):
    _json_name = "interval"


class AtomicType(DataType):
    pass


class NumericType(AtomicType):
    pass


class IntegralType(NumericType):
    pass


class FractionalType(NumericType):
    pass


class BooleanType(AtomicType):
    pass


class ByteType(IntegralType):
    _sql_name = "tinyint"


class ShortType(IntegralType):
    _sql_name = "smallint"


class IntegerType(IntegralType):
    _sql_name = "int"


class LongType(IntegralType):
    _sql_name = "bigint"


class FloatType(FractionalType):
    pass


class DoubleType(FractionalType):
    pass


class DecimalType(FractionalType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision, self.scale = precision, scale

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


class StringType(AtomicType):
    def __init__(self, collation: str = "UTF8_BINARY") -> None:
        self.collation = collation

    def isUTF8BinaryCollation(self) -> bool:
        return self.collation == "UTF8_BINARY"

    def simpleString(self) -> str:
        return "string" if self.isUTF8BinaryCollation() else f"string collate {self.collation}"

    def __repr__(self) -> str:
        return "StringType()" if self.isUTF8BinaryCollation() else super().__repr__()


class _BoundedText(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length

    def simpleString(self) -> str:
        return f"{self.typeName()}({self.length})"


class CharType(_BoundedText):
    pass


class VarcharType(_BoundedText):
    pass


class BinaryType(AtomicType):
    pass


class VariantType(AtomicType):
    pass


class DateType(AtomicType):
    pass


class TimeType(AtomicType):
    def __init__(self, precision: int = 6) -> None:
        self.precision = precision

    def simpleString(self) -> str:
        return f"time({self.precision})"


class TimestampType(AtomicType):
    pass


class TimestampNTZType(AtomicType):
    _json_name = "timestamp_ntz"


class _Interval(AtomicType):
    _units: tuple[str, ...]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if endField is None:
            startField, endField = (0, len(self._units) - 1) if startField is None else (startField, startField)
        if startField is None or not {startField, endField} <= set(range(len(self._units))):
            raise PySparkRuntimeError(f"{type(self).__name__} has no fields from {startField} to {endField}")
        self.startField, self.endField = startField, endField

    def simpleString(self) -> str:
        start, end = self._units[self.startField], self._units[self.endField]
        return f"interval {start}" if start == end else f"interval {start} to {end}"


class DayTimeIntervalType(_Interval):
    _units = ("day", "hour", "minute", "second")
    DAY, HOUR, MINUTE, SECOND = range(4)


class YearMonthIntervalType(_Interval):
    _units = ("year", "month")
    YEAR, MONTH = range(2)
