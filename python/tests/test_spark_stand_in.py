"""The `pyspark` that Python guests import, against the real one. Both evaluate the same expressions."""

import json
import subprocess
import sys

import pytest
from conftest import REPOSITORY

EVALUATE = """
import copy, pickle
from pyspark.sql.types import *
from pyspark.sql.types import AtomicType, FractionalType, IntegralType, NumericType

def forms(kind):
    return kind, kind.simpleString(), kind.json(), kind.typeName(), kind == copy.deepcopy(kind)

def renamed(row, names):
    row.__fields__ = names
    return row

def outcome(expression):
    try:
        return repr(eval(expression))
    except Exception as error:
        return "raises " + ", ".join(c.__name__ for c in (KeyError, IndexError, ValueError, TypeError,
            AttributeError, RuntimeError) if isinstance(error, c))

class Point(Row):
    def total(self):
        return self.x + self.y

row = Row(b=1, a=[Row(x=None)], count=3, m={"k": Row(y=(Row(z=1),))}, _n=5)
schema = StructType([StructField("a b", ArrayType(ByteType(), False), False, {"k": 1})]).add("c", "long")
"""

GOOD_DDL = r"""
void; boolean; TinyInt; byte; smallint; short; INT; integer; bigint; long; float; real; double; binary; variant; date
string; string collate utf8_lcase; char(3); character (3); varchar(10); dec; numeric(5); DECIMAL( 38 , 38 )
timestamp; timestamp_ltz; timestamp_ntz; timestamp without time zone; time; time(3); time without time zone
interval; interval day; interval HOUR to second; interval year to month; interval month
array<array<int>>; map<string, array<map<int,date>>>; struct<>; struct< >; struct<a int, B: string not null>;
a int, b array<struct<x:decimal(10,2)>>; a: int; a:int,b:string; a: int, b string; a int NOT NULL, a long
`a``b` int; `` int; `é, \` date; 1a int; _ int; int int; date date, time time; interval date; select int, from string
string string, array array<int>; not int not null, comment string comment 'c'; a /* , */ int -- the end
a int not null comment 'x\'y\n'; struct<a int comment "d">; a interval day, day int
"""
BAD_DDL = r"""
a; null; bool; text; array; array<>; array<int; array<int>>; array<int not null>; map<int>; int(3); varchar; `int`
decimal(39); decimal(5,6); decimal(-1); decimal(); time(10); interval days; interval second to day; interval day to day
a int,; ,a int; a int b int; a.b int; a-b int; é int; 1 int; 'a' int; `a int; a int null; int not null; a int default 3
a int comment 'x' not null; a int comment x; a int comment 'x; a:: int; struct<a>; struct<a int,>
"""

EXPRESSIONS = """
forms(schema); schema.names; schema.fieldNames(); len(schema); list(schema); schema["c"]; schema[-1]; schema[1:]
schema["x"]; schema[2]; schema[1.0]; schema.toNullable(); schema[0].simpleString(); schema[0].metadata
StructType.fromJson(schema.jsonValue()) == schema; StructType().add("a"); StructType().add(schema[0]); bool(StructType())
StructType().add("a", DateType(), False, {"k": 2}).json(); StructField.fromJson({"name": "a", "type": "short"})
forms(MapType.fromJson(MapType(StringType(), schema, False).jsonValue())); MapType(DateType(), schema, False).toNullable()
DayTimeIntervalType(); DayTimeIntervalType(DayTimeIntervalType.HOUR); DayTimeIntervalType(7); YearMonthIntervalType()
DecimalType(scale=2).precision; DecimalType(5) == DecimalType(5, 1); LongType() == IntegerType(); LongType() != "long"
len({LongType(), LongType(), ArrayType(LongType()), ArrayType(LongType()), CharType(1), VarcharType(1)})
[[isinstance(k(), c) for c in (AtomicType, NumericType, IntegralType, FractionalType)] for k in (DecimalType, ByteType)]
row; str(row); row.b; row._n; row["count"]; row.count(3); row[-1]; row[:2]; row[9]; row["x"]; row.x; len(row); row.__x
row.asDict(); row.asDict(True); row.__fields__; "a" in row; 1 in row; hasattr(row, "x"); setattr(row, "b", 2)
Row(a=1) == Row(b=1) == (1,); hash(Row(a=1)) == hash((1,)); Row(a=1) < Row(a=2); Row(a=1) + (2,); Row(1, a=2)
isinstance(row, Row); type(row).__name__; type(row)(q=1); Row(**{"a b": 1})["a b"]; dict(Row(a="xy")); "%s" % Row(a=1)
Row(); Row(1, "a"); 1 in Row(1); Row(1).asDict(); Row(1).a; Row(1)["a"]; hasattr(Row(1), "__fields__")
Row("a", "b")(1, 2); Row("a", "b")(1); Row("a", "b")(1).b; Row("a")(1, 2); Row("a", "a")(1, 2).a; Row("a", "a")(1, 2).asDict()
pickle.loads(pickle.dumps(row)); copy.deepcopy(row).a; renamed(Row(1, 2), ["x", "y"]).y; Point(x=1, y=2).total()
[Row(**{f"f{i}": i}) for i in range(3000)][::1499]
"""


def items(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(";")]


def in_stand_in(program):
    command = [sys.executable, "-S", "-B", "-c", program]
    return subprocess.run(command, cwd=REPOSITORY / "guests/python", stdout=subprocess.PIPE, check=True).stdout


def both(expressions):
    real = {}
    exec(EVALUATE, real)  # noqa: S102
    ours = in_stand_in(f"{EVALUATE}\nimport json\nprint(json.dumps([outcome(e) for e in {expressions!r}]))")
    return dict(zip(expressions, json.loads(ours), strict=True)), {e: real["outcome"](e) for e in expressions}


def test_types_and_rows():
    ours, real = both(items(EXPRESSIONS))
    assert ours == real


@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize(("texts", "refused"), [(GOOD_DDL, False), (BAD_DDL, True)], ids=["good", "bad"])
def test_ddl_is_read_as_the_jvm_reads_it(texts, refused):
    ours, real = both([f"forms(DataType.fromDDL({text!r}))" for text in items(texts)])
    assert ours == real
    assert {outcome.startswith("raises") for outcome in real.values()} == {refused}


def test_errors_name_the_place_and_little_is_imported():
    program = """
import sys
from pyspark.errors import ParseException
from pyspark.sql.types import DataType
for text in ["strng", "a int, b array<itn>", "a decimal(4,5)", "a int b int", "a int, `b"]:
    try:
        DataType.fromDDL(text)
    except ParseException as error:
        print(error)
print(sorted({"collections", "datetime", "json", "re", "typing"} & set(sys.modules)))
"""
    assert in_stand_in(program).decode().splitlines() == [
        "in the type 'strng', at character 1: expected a type but found 'strng'",
        "in the type 'a int, b array<itn>', at character 16: expected a type but found 'itn'",
        "in the type 'a decimal(4,5)', at character 13: expected a scale of at most 4 but found '5'",
        "in the type 'a int b int', at character 7: expected ',' or the end but found 'b'",
        "in the type 'a int, `b', at character 8: this quote is never closed",
        "[]",
    ]
