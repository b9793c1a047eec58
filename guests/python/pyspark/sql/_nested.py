"""The types that hold others."""

from __future__ import annotations

from ..errors import PySparkIndexError, PySparkKeyError, PySparkTypeError, PySparkValueError
from ._simple import DataType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType, self.containsNull = _checked(elementType), containsNull

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> ArrayType:
        return cls(_from_json(json["elementType"]), json["containsNull"])

    def jsonValue(self) -> dict[str, Any]:
        return {"type": "array", "elementType": self.elementType.jsonValue(), "containsNull": self.containsNull}

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def toNullable(self) -> ArrayType:
        return ArrayType(self.elementType._nullable())

    _nullable = toNullable


class MapType(DataType):
    def __init__(self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True) -> None:
        self.keyType, self.valueType = _checked(keyType), _checked(valueType)
        self.valueContainsNull = valueContainsNull

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> MapType:
        return cls(_from_json(json["keyType"]), _from_json(json["valueType"]), json["valueContainsNull"])

    def jsonValue(self) -> dict[str, Any]:
        parts = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {"type": "map", **parts, "valueContainsNull": self.valueContainsNull}

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def toNullable(self) -> MapType:
        return MapType(self.keyType._nullable(), self.valueType._nullable())

    _nullable = toNullable


class StructField(DataType):
    def __init__(
        self, name: str, dataType: DataType, nullable: bool = True, metadata: dict[str, Any] | None = None
    ) -> None:
        if not isinstance(name, str):
            raise PySparkTypeError(f"a field's name must be a string, but is {name!r}")
        self.name, self.dataType, self.nullable, self.metadata = name, _checked(dataType), nullable, metadata or {}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructField:
        return cls(json["name"], _from_json(json["type"]), json.get("nullable", True), json.get("metadata"))

    def jsonValue(self) -> dict[str, Any]:
        kind = self.dataType.jsonValue()
        return {"name": self.name, "type": kind, "nullable": self.nullable, "metadata": self.metadata}

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def __repr__(self) -> str:
        return f"StructField('{self.name}', {self.dataType!r}, {self.nullable})"


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or ())
        for field in self.fields:
            if not isinstance(field, StructField):
                raise PySparkTypeError(f"a StructType takes a list of StructFields, but it has {field!r}")

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructType:
        return cls([StructField.fromJson(field) for field in json["fields"]])

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> StructType:
        """Appends a field, and returns this same type."""
        if not isinstance(field, StructField):
            if data_type is None:
                raise PySparkValueError(f"the field {field!r} needs a type")
            kind = DataType.fromDDL(data_type) if isinstance(data_type, str) else data_type
            field = StructField(field, kind, nullable, metadata)
        self.fields.append(field)
        return self

    def fieldNames(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def names(self) -> list[str]:
        return self.fieldNames()

    def jsonValue(self) -> dict[str, Any]:
        return {"type": "struct", "fields": [field.jsonValue() for field in self.fields]}

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def toNullable(self) -> StructType:
        return StructType([StructField(f.name, f.dataType._nullable(), True, f.metadata) for f in self.fields])

    _nullable = toNullable

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        """Gives a StructField, or for a slice a StructType."""
        if isinstance(key, slice):
            return StructType(self.fields[key])
        if isinstance(key, str):
            if key not in self.names:
                raise PySparkKeyError(f"{self.simpleString()} has no field {key!r}")
            key = self.names.index(key)
        if not isinstance(key, int):
            raise PySparkTypeError(f"a field is found by its name or number, not by {key!r}")
        if not -len(self) <= key < len(self):
            raise PySparkIndexError(f"{self.simpleString()} has no field number {key}")
        return self.fields[key]


def _checked(kind: object) -> DataType:
    if not isinstance(kind, DataType):
        raise PySparkTypeError(f"expected a type such as StringType(), with its parentheses, but found {kind!r}")
    return kind


def _from_json(value: Any) -> DataType:
    if isinstance(value, str):
        return DataType.fromDDL(value)  # DDL has every name that JSON has
    readers = {"array": ArrayType.fromJson, "map": MapType.fromJson, "struct": StructType.fromJson}
    if value["type"] not in readers:
        raise PySparkValueError(f"a guest cannot use a type of the kind {value['type']!r}")
    return readers[value["type"]](value)
