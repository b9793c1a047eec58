"""What a front end makes of an exported object.

Type hints are one front end. Another gives its objects' class a method

    def __wasmudf_export__(self, name: str, options: dict[str, Any]) -> Declaration | None

It is called for an object that was passed to `export`, with the options other than name and volatile. It is also
called, with none, for a global of the user's modules whose name does not start with `_`, and may then decline with
None. It raises DeclarationError with the problem alone, as the place is added. _loops.py has what `bind` can return.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from inspect import Parameter
from typing import Any, NamedTuple

from . import _native
from ._codecs import codec, tuple_codec
from ._field import ANY, Field
from ._native import Codec

Run = Callable[[int], object]
"""One task, given its phase."""

Schema = tuple[bytes, bytes, int, bytes, list[Any]]
"""A field as the C code has it: name, format, nullable, metadata and children."""

INPUT, RIGHT, INITIAL, TIMERS = range(4)
KEY = 3

_NO_TIME = -(2**63)


class Argument(NamedTuple):
    """A column argument. Its codec is None for the format `*`."""

    field: Field
    codec: Codec | None
    optional: bool = False
    repeated: bool = False
    keyword_only: bool = False


def argument(field: Field, parameter: Parameter | None = None) -> Argument:
    known = None if field.format == ANY else codec(field, field.name)
    if parameter is None:
        return Argument(field, known)
    optional, kind = parameter.default is not Parameter.empty, parameter.kind
    return Argument(field, known, optional, kind is Parameter.VAR_POSITIONAL, kind is Parameter.KEYWORD_ONLY)


class Passed(NamedTuple):
    """The arguments of one call. The last of them go by keyword."""

    codec: Codec
    keywords: tuple[str, ...]


class Request:
    """What the host says as it binds a function. Times are milliseconds since 1970."""

    result: Field | None = None
    """A function whose result is `*` sets this."""

    def __init__(
        self,
        schemas: Sequence[Schema | None],
        processing_time: int,
        watermark: int,
        local_zone: bytes,
        session_zone: str,
    ) -> None:
        self._schemas, self.local_zone, self.session_zone = schemas, local_zone, session_zone
        self.processing_time = None if processing_time == _NO_TIME else processing_time
        self.watermark = None if watermark == _NO_TIME else watermark

    def columns(self, which: int) -> list[Field]:
        """Gives those of INPUT, RIGHT, INITIAL or KEY."""
        schema = self._schemas[which]
        return list(map(_field, schema[4])) if schema else []

    def constants(self, declared: Codec) -> tuple[Any, ...]:
        return _native.constants(declared)

    def passed(self, declared: Sequence[Argument], form: Callable[[Field], Field] | None = None) -> Passed:
        """Finds the arguments that the call has. `form` may give those of the format `*` their form in Python."""
        columns, codecs, keywords = self.columns(INPUT), list[Codec](), []
        # Only the columns of optional and repeated arguments are sure to have their names.
        spare = len(columns) - sum(not (each.optional or each.repeated) for each in declared)
        gap = False
        for each in declared:
            name, count = each.field.name, 1
            if each.optional or each.repeated:
                count = 0
                while spare and (each.repeated or not count) and columns[len(codecs) + count].name == name:
                    count, spare = count + 1, spare - 1
            for column in columns[len(codecs) : len(codecs) + count]:
                actual = column._with(name=name, nullable=each.field.nullable or column.format == "n")
                codecs.append(each.codec or codec(form(actual) if form else actual, name))
            gap = gap or not count
            if count and (gap or each.keyword_only):
                keywords.append(name)
        return Passed(tuple_codec(codecs), tuple(keywords))


class Declaration:
    """`parts` are keys of the manifest, with Fields and Arguments where it has fields.

    Unless `volatile` is one of them, it is inferred from all that `code` can reach.
    """

    def __init__(self, eval_type: str, bind: Callable[[Request], Run], code: object, **parts: Any) -> None:
        self.bind, self.code, self.parts = bind, code, {"eval_type": eval_type, **parts}


def _field(schema: Schema) -> Field:
    name, format, nullable, metadata, children = schema
    texts, at = [], 4
    while at < len(metadata):
        end = at + 4 + int.from_bytes(metadata[at : at + 4], "little")
        texts.append(_text(metadata[at + 4 : end]))
        at = end
    return Field(_text(name), _text(format), bool(nullable), map(_field, children), dict(zip(texts[::2], texts[1::2])))


def schema_of(field: Field) -> Schema:
    texts: Iterable[bytes] = (_bytes(text) for entry in field.metadata.items() for text in entry)
    metadata = b"".join(len(text).to_bytes(4, "little") + text for text in texts)
    metadata = metadata and len(field.metadata).to_bytes(4, "little") + metadata
    return _bytes(field.name), _bytes(field.format), field.nullable, metadata, list(map(schema_of, field.children))


# Metadata need not be UTF-8, and must come back as it was.
def _text(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
