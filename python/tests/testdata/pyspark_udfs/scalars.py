"""Scalar functions, in each of the ways to spell `udf`."""

import base64
import calendar
import csv
import difflib
import functools
import hashlib
import ipaddress
import json
import math
import re
import statistics
import unicodedata
import uuid
import zlib
from collections import Counter, namedtuple
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from urllib.parse import parse_qs, urlparse
from zoneinfo import ZoneInfo

import numpy as np
import pyspark.sql.functions as F
import pyspark.sql.types as T
from dateutil import parser
from dateutil.relativedelta import relativedelta
from pyspark.sql import Row
from pyspark.sql.functions import udf
from pyspark.sql.types import ArrayType, DecimalType, IntegerType, MapType, StringType, StructField, StructType

# Text


@udf("string")
def slug(text):
    if text is None:
        return None
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")


@udf
def initials(name):
    return "".join(word[0].upper() for word in (name or "").split())


@udf()
def casefolded(text):
    return text and text.casefold()


@udf(returnType=IntegerType())
def word_count(text: str | None) -> int:
    return len(text.split()) if text else 0


length = F.udf(lambda text: -1 if text is None else len(text), T.LongType())
backwards = F.udf(lambda text: text[::-1] if text else text)
is_missing = udf(lambda value: value is None, "boolean")

EMAIL = re.compile(r"([\w.+-]+)@([\w-]+(?:\.[\w-]+)+)")


@F.udf(ArrayType(StringType()))
def email_domains(text):
    return [match.group(2).lower() for match in EMAIL.finditer(text or "")]


@udf(returnType="string", useArrow=True)
def mask_emails(text):
    return text and EMAIL.sub(lambda match: f"{match[1][0]}***@{match[2]}", text)


@udf("double", useArrow=False)
def similarity(a, b):
    return None if a is None or b is None else difflib.SequenceMatcher(None, a, b).ratio()


@udf("string")
def shorten(text, width=8, ending="…"):
    return text if text is None or len(text) <= width else text[: width - len(ending)] + ending


@udf("string")
def joined(*values):
    return "|".join(str(value) for value in values if value is not None)


@udf("string")
def labelled(*values, sep=", "):
    return sep.join(type(value).__name__ for value in values)


def _pad(text, width, fill):
    return (text or "").rjust(width, fill)


padded = udf(functools.partial(_pad, width=6, fill="0"), StringType())


class Lookup:
    def __init__(self, table, default):
        self.table, self.default = table, default

    def __call__(self, key):
        return self.table.get(key, self.default)


number_name = udf(Lookup({0: "zero", 7: "seven", None: "unknown"}, "other"), "string")


def _stable_id(text):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, text or ""))


stable_id = udf(f=_stable_id, returnType=StringType()).asNondeterministic()
version = udf(lambda: "v1", "string")


@udf("array<string>")
def csv_cells(text):
    return next(csv.reader([text.replace("\n", " ")])) if text else None


@udf("host string, port int, query map<string, array<string>>")
def url_parts(url):
    if not url:
        return None
    parts = urlparse(url)
    return parts.hostname, parts.port, parse_qs(parts.query)


@udf(T.BooleanType())
def is_private(url):
    try:
        return ipaddress.ip_address(urlparse(url).hostname).is_private
    except ValueError:
        return None


# Bytes

sha256 = udf(lambda text: None if text is None else hashlib.sha256(text.encode()).hexdigest())
to_base64 = udf(lambda data: None if data is None else base64.b64encode(data).decode())
checksum = udf(lambda data: zlib.crc32(data or b""), "bigint")
scrambled = udf(lambda data: data and bytearray(byte ^ 0x5A for byte in data), T.BinaryType())


# JSON


def _load(text):
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


@udf("string")
def json_field(text, name):
    value = _load(text).get(name)
    return value if value is None or isinstance(value, str) else json.dumps(value, sort_keys=True)


@udf(MapType(StringType(), StringType()))
def flatten_json(text):
    def walk(prefix, value):
        if isinstance(value, dict):
            for key, item in value.items():
                yield from walk([*prefix, key], item)
        else:
            yield ".".join(prefix), None if value is None else str(value)

    return dict(walk([], _load(text)))


@udf(StructType([StructField("id", T.LongType()), StructField("tags", ArrayType(StringType()))]))
def parse_event(text):
    return _load(text)


@udf("string")
def row_to_json(row):
    return row and json.dumps(row.asDict(recursive=True), default=str, ensure_ascii=False)


# Dates and times


@udf(T.DateType())
def parse_date(text):
    for form in ("%Y-%m-%d", "%d/%m/%Y", "%b %d, %Y"):
        try:
            return datetime.strptime(text or "", form).date()
        except ValueError:
            pass
    return None


@udf("timestamp")
def parse_any_time(text):
    try:
        return parser.parse(text, default=datetime(2000, 1, 1))
    except (TypeError, ValueError, OverflowError):
        return None


age = udf(lambda born: born and relativedelta(date(2024, 2, 28), born).years, "int")
month_end = udf(lambda day: day and day.replace(day=calendar.monthrange(day.year, day.month)[1]), "date")
iso_week = udf(lambda day: day and "{}-W{:02}".format(*day.isocalendar()))
local_text = udf(lambda at: at and at.isoformat())
local_hour = udf(lambda at: at and at.hour, T.ByteType())
start_of_day = udf(lambda at: at and at.replace(hour=0, minute=0, second=0, microsecond=0), T.TimestampType())
epoch_seconds = udf(lambda at: at and at.timestamp(), T.DoubleType())
from_epoch = udf(lambda n: None if n is None else datetime.fromtimestamp(n % 2**31), "timestamp")
in_tokyo = udf(lambda at: at and at.astimezone(ZoneInfo("Asia/Tokyo")).strftime("%a %d %b %Y %H:%M %Z"))
clock_as_utc = udf(lambda clock: clock and clock.replace(tzinfo=timezone.utc), "timestamp")
a_day_later = udf(lambda clock: clock and clock + timedelta(days=1), T.TimestampNTZType())
since = udf(lambda at, clock: at - clock if at and clock else None, T.DayTimeIntervalType())
minutes = udf(lambda span: None if span is None else span / timedelta(minutes=1), "double")


# Numbers


@udf(DecimalType(12, 2))
def with_tax(amount, rate=Decimal("0.19")):
    return None if amount is None else (amount * (1 + rate)).quantize(Decimal("0.01"), ROUND_HALF_UP)


@udf("decimal(38, 10)")
def parse_amount(text):
    try:
        return Decimal(re.sub(r"[^\d.-]", "", text or "")[:20])
    except InvalidOperation:
        return None


third = udf(lambda amount: amount and amount / 3, "decimal(20,6)")
money = udf(lambda amount: None if amount is None else f"${amount:,.2f} ({amount})")
ratio = udf(lambda x, n: x / n if x is not None and n else None, T.FloatType())
bucket = udf(lambda x: math.floor(math.log10(abs(x))) if x and math.isfinite(x) else None, T.ShortType())


@udf("boolean")
def luhn(n):
    digits = [int(digit) for digit in reversed(str(abs(n or 0)))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


@udf("array<double>")
def unit_vector(values):
    if not values:
        return values
    vector = np.nan_to_num(np.array(values, dtype=float))
    return np.round(vector / (np.linalg.norm(vector) or 1), 9).tolist()


# Nested types


@udf("double")
def median(values):
    present = [value for value in values or [] if value is not None]
    return float(statistics.median(present)) if present else None


@udf("array<struct<word: string, n: int>>")
def top_words(text):
    return Counter(re.findall(r"\w+", (text or "").lower())).most_common(2)


inverted = udf(lambda counts: counts and {n: key for key, n in counts.items() if n is not None}, "map<int,string>")
pairs = udf(lambda values: values and [values[i : i + 2] for i in range(0, len(values), 2)], "array<array<double>>")
described = udf(lambda *values: repr(values))


@udf(StructType().add("customer", "string").add("total", DecimalType(12, 2)).add("placed", "timestamp"))
def order_total(order):
    if order is None:
        return None
    total = sum((item.price * item["quantity"] for item in order.items or [] if item), Decimal(0))
    return Row(customer=order.customer, total=total, placed=order.placed)


Extent = namedtuple("Extent", "low high")


@dataclass
class Name:
    last: str
    first: str


@udf("struct<low: double, high: double>")
def extent(values):
    present = [value for value in values or [] if value is not None]
    return Extent(min(present, default=None), max(present, default=None))


@udf("first string, last string")
def split_name(text):
    first, _, last = (text or "").strip().partition(" ")
    return Name(last, first)
