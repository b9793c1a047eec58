"""Spark's DDL strings: one type, or a list of fields."""

from __future__ import annotations

from ..errors import ParseException
from . import types as t

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PLAIN: dict[str, type[t.DataType]] = {
    "void": t.NullType,
    "boolean": t.BooleanType,
    "tinyint": t.ByteType,
    "byte": t.ByteType,
    "smallint": t.ShortType,
    "short": t.ShortType,
    "int": t.IntegerType,
    "integer": t.IntegerType,
    "bigint": t.LongType,
    "long": t.LongType,
    "float": t.FloatType,
    "real": t.FloatType,
    "double": t.DoubleType,
    "binary": t.BinaryType,
    "variant": t.VariantType,
    "date": t.DateType,
    "timestamp_ltz": t.TimestampType,
    "timestamp_ntz": t.TimestampNTZType,
}
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_MOST_DIGITS, _MOST_TIME_DIGITS, _MOST_LENGTH = 38, 9, 2**31 - 1


def parse(text: str) -> t.DataType:
    parser = _Parser(text)
    try:
        return parser.whole(parser.type())
    except ParseException:
        # A field's name may be that of a type, so only now is it plain that these are fields.
        parser.at = 0
        if parser.peek() and parser.peek(1) != ":" and not _is_word(parser.peek(1)):
            raise
    return parser.whole(parser.fields(""))


def _is_word(token: str) -> bool:
    return token.isascii() and token.replace("_", "a").isalnum()


def _error(text: str, place: int, problem: str) -> ParseException:
    return ParseException(f"in the type {text!r}, at character {place + 1}: {problem}")


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Gives each word, quoted text and other character, with its place. Spaces and comments are left out."""
    end = 0
    while (start := end) < len(text):
        first, end = text[start], start + 1
        if text.startswith("--", start):
            end = (text + "\n").index("\n", start)
        elif text.startswith("/*", start):
            if "*/" not in text[start + 2 :]:
                raise _error(text, start, "this comment is never closed")
            end = text.index("*/", start + 2) + 2
        elif first in "`'\"":
            while text[end : end + 1] != first or text[end + 1 : end + 2] == first:
                if end >= len(text):
                    raise _error(text, start, "this quote is never closed")
                end += 2 if text[end] == first or text[end] == "\\" and first != "`" else 1
            end += 1
            yield start, text[start:end]
        elif not first.isspace():
            while _is_word(first) and _is_word(text[end : end + 1]):
                end += 1
            yield start, text[start:end]


class _Parser:
    def __init__(self, text: str) -> None:
        # An empty token marks the end.
        self.text, self.tokens, self.at = text, [*_tokens(text), (len(text), "")], 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)][1]

    def take(self) -> str:
        self.at += 1
        return self.peek(-1)

    def accept(self, phrase: str) -> bool:
        words = phrase.split()
        found = all(self.peek(i).lower() == word for i, word in enumerate(words))
        self.at += len(words) if found else 0
        return found

    def need(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(repr(token))

    def expected(self, what: str) -> ParseException:
        place, token = self.tokens[self.at]
        return _error(self.text, place, f"expected {what} but found {repr(token) if token else 'the end'}")

    def whole(self, kind: t.DataType) -> t.DataType:
        if self.peek():
            raise self.expected("nothing more")
        return kind

    def number(self, what: str, most: int) -> int:
        if not (_is_word(self.peek()) and self.peek().isdigit() and int(self.peek()) <= most):
            raise self.expected(f"{what} of at most {most}")
        return int(self.take())

    def size(self, what: str, most: int) -> int:
        self.need("(")
        size = self.number(what, most)
        self.need(")")
        return size

    def name(self) -> str:
        if self.peek().startswith("`"):
            return self.take()[1:-1].replace("``", "`")
        if not _is_word(self.peek()) or self.peek().isdigit():
            raise self.expected("a name, in backticks unless it has only ASCII letters, digits and _,")
        return self.take()

    def string(self) -> str:
        if (quote := self.peek()[:1]) not in ("'", '"'):
            raise self.expected("text in quotes")
        rest, text = iter(self.take()[1:-1]), ""
        for character in rest:
            if character in (quote, "\\"):
                character = next(rest)
                character = _ESCAPES.get(character, character)
            text += character
        return text

    def fields(self, closing: str) -> t.StructType:
        struct = t.StructType()
        while self.peek() != closing:
            if struct.fields and not self.accept(","):
                raise self.expected(f"',' or {repr(closing) if closing else 'the end'}")
            name = self.name()
            self.accept(":")
            kind, nullable = self.type(), not self.accept("not null")
            struct.add(name, kind, nullable, {"comment": self.string()} if self.accept("comment") else None)
        return struct

    def type(self) -> t.DataType:
        match word := self.take().lower():
            case "array" | "map" | "struct":
                return self.nested(word)
            case "decimal" | "dec" | "numeric":
                return self.decimal()
            case "interval":
                return self.interval()
            case "string":
                return self.collated() if self.accept("collate") else t.StringType()
            case "char" | "character" | "varchar":
                return (t.VarcharType if word == "varchar" else t.CharType)(self.size("a length", _MOST_LENGTH))
            case "time":
                time = t.TimeType(self.size("a precision", _MOST_TIME_DIGITS)) if self.peek() == "(" else t.TimeType()
                self.accept("without time zone")
                return time
            case "timestamp" if self.accept("without time zone"):
                return t.TimestampNTZType()
            case "timestamp":
                self.accept("with local time zone")
                return t.TimestampType()
        if word not in _PLAIN:
            self.at -= 1
            raise self.expected("a type")
        return _PLAIN[word]()

    def nested(self, word: str) -> t.DataType:
        self.need("<")
        kind: t.DataType
        if word == "struct":
            kind = self.fields(">")
        elif word == "array":
            kind = t.ArrayType(self.type())
        else:
            key = self.type()
            self.need(",")
            kind = t.MapType(key, self.type())
        self.need(">")
        return kind

    def decimal(self) -> t.DataType:
        if not self.accept("("):
            return t.DecimalType()
        precision = self.number("a precision", _MOST_DIGITS)
        scale = self.number("a scale", precision) if self.accept(",") else 0
        self.need(")")
        return t.DecimalType(precision, scale)

    def interval(self) -> t.DataType:
        for kind in (t.DayTimeIntervalType, t.YearMonthIntervalType):
            if self.peek().lower() in kind._units:
                start = kind._units.index(self.take().lower())
                if not self.accept("to"):
                    return kind(start)
                if self.peek().lower() not in kind._units[start + 1 :]:
                    raise self.expected(f"a smaller unit than {kind._units[start]}")
                return kind(start, kind._units.index(self.take().lower()))
        return t.CalendarIntervalType()

    def collated(self) -> t.DataType:
        name = self.name()
        # The others are named after locales, whose letters keep their case.
        return t.StringType(name.upper() if name.lower().startswith(("utf8_", "unicode")) else name)
