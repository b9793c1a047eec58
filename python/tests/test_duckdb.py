import os
import re
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

import wasmudf

TESTDATA = Path(__file__).parent / "testdata"
UNSIGNED = {"allow_unsigned_extensions": True}


def connect(database=":memory:", **config):
    return duckdb.connect(database, config={**UNSIGNED, "threads": 4, **config})


def one(con, query):
    return con.execute(query).fetchall()[0][0]


def refused(con, query, text):
    with pytest.raises(duckdb.Error) as raised:
        con.execute(query).fetchall()
    assert text in str(raised.value)


@pytest.fixture(scope="module")
def con(conformance_wasm, odd_wasm):
    with connect() as con:
        wasmudf.duckdb.load(con, conformance_wasm, prefix="u_")
        wasmudf.duckdb.load(
            con, odd_wasm.read_bytes(), prefix="odd_", timeout=0.2, memory="64MiB", files={"a/b": __file__}
        )
        con.execute(
            "CREATE TABLE big AS SELECT i, hash(i) % 1000 AS r, (hash(i, 1) % 1000)::BIGINT - 300 AS n FROM range(600000) t(i)"
        )
        yield con


@pytest.fixture(scope="module")
def typed(interpreter):
    with connect() as con:
        wasmudf.duckdb.load(con, TESTDATA / "sql_types.py")
        con.execute("SET TimeZone = 'Asia/Kolkata'")
        yield con


INNER = "STRUCT(text VARCHAR, pair BIGINT[2])"
VALUES = {
    "bool": ("BOOLEAN", "true, false"),
    "int8": ("TINYINT", "-128, 127"),
    "uint16": ("USMALLINT", "0, 65535"),
    "uint64": ("UBIGINT", "0, 18446744073709551615"),
    "half": ("FLOAT", "1.5, -65504"),
    "float": ("DOUBLE", "'nan', '-inf', '1e-300'"),
    "text": ("VARCHAR", "'', 'twelve bytes', 'thirteen é 😀', chr(0), repeat('x', 5000)"),
    "blob": ("BLOB", r"'', '\xFF\x00 and more than twelve'"),
    "uuid": ("UUID", "'00000000-0000-0000-0000-000000000001', 'ffeeddcc-bbaa-9988-7766-554433221100'"),
    "date": ("DATE", "'0001-01-01', '9999-12-31'"),
    "time": ("TIME", "'00:00', '23:59:59.999999'"),
    "instant": ("TIMESTAMPTZ", "'1969-12-31 23:59:59.5+00', '2024-03-10 02:30:00'"),
    "clock": ("TIMESTAMP", "'1900-02-28 23:59:59.999999'"),
    "nanos": ("TIMESTAMP_NS", "'2024-01-01 00:00:00.123456789'"),
    "seconds": ("TIMESTAMPTZ", "'2024-01-01 00:00:01'"),
    "duration": ("INTERVAL", "'-1 microsecond', '36 hours'"),
    "interval": ("INTERVAL", "'1 year -2 days 3 microseconds'"),
    "months": ("INTERVAL", "'-14 months'"),
    **{f"decimal{n}": (f"DECIMAL({n},2)", f"'-{'9' * (n - 2)}.99', '0.01'") for n in (4, 9, 18, 38)},
    "inner": (INNER, "{'text': 'a', 'pair': [1, NULL]}, {'text': NULL, 'pair': NULL}"),
    "nested": (f"MAP(VARCHAR, {INNER})[]", "[], [NULL, MAP {}, MAP {'a': NULL, 'b': {'text': 'c', 'pair': [1, 2]}}]"),
}


@pytest.mark.parametrize("name", VALUES)
def test_a_type_comes_back(typed, name):
    kind, values = VALUES[name]
    # The join makes vectors whose lists overlap and are out of order.
    typed.execute(
        f"CREATE OR REPLACE TABLE few AS SELECT unnest(a) v, generate_subscripts(a, 1) n FROM (SELECT [{values}, NULL]::{kind}[] a)"
    )
    rows = "(SELECT i, v FROM range(2500) t(i) JOIN few ON n = 1 + hash(i) % (SELECT max(n) FROM few))"
    differ = "count(*) FILTER (got::VARCHAR IS DISTINCT FROM v::VARCHAR OR typeof(got) != typeof(v)), count(*)"
    assert typed.execute(f"SELECT {differ} FROM (SELECT v, same_{name}(v) got FROM {rows})").fetchall() == [(0, 2500)]
    last = f"SELECT last(v ORDER BY i) v, last_{name}(v ORDER BY i) got FROM {rows} GROUP BY i // 5"
    assert typed.execute(f"SELECT {differ} FROM ({last})").fetchall() == [(0, 500)]


def test_arguments(typed):
    assert one(typed, "SELECT shown(NULL)") == "(None, 2)"
    assert (
        one(typed, "SELECT shown('b'::ENUM('a', 'b'), 3::HUGEINT, 1.50, [NULL])") == "('b', 3, Decimal('1.50'), [None])"
    )
    assert str(one(typed, "SELECT same_duration(INTERVAL '1 day 1 second')")) == "1 day, 0:00:01"
    assert one(typed, "SELECT slug('A b')") == "a-b"
    assert typed.execute("SELECT totals(t) FROM (VALUES (1, 2), (1, 3)) t(k, n) GROUP BY k").fetchall() == [
        ([{"total": 5}],)
    ]
    for call, text in {
        "same_int8(300)": "cannot cast 300 to int8",
        "same_int(1.5)": "1.5",
        "same_int()": "its parameters are (v), but the call has 0",
        "same_instant(TIMESTAMP '2024-01-01')": "same_instant: v: the function takes a time with a zone here",
        "same_clock(now())": "cast it with ::TIMESTAMP or",
        "same_date('infinity'::DATE)": "the time infinity",
        "same_duration(INTERVAL 1 MONTH)": "an interval of 1 months",
        "shown('1'::BIT)": "cannot take a BIT",
        "shown(170141183460469231731687303715884105727)": "over 38 digits",
        "same_decimal39(1)": "SQL cannot call same_decimal39, as its result has a decimal of over 38 digits",
        "totals(1)": "give it a struct",
    }.items():
        refused(typed, f"SELECT {call}", text)


@pytest.mark.parametrize("key", ["i % 7", "r", "hash(i) % 100000", "i", "i // 3000"])
def test_many_groups_on_threads(con, key):
    ours = "u_checked_sum(n), u_total(n), u_median(n), u_residues(n), length(u_joined(n::VARCHAR, '|'))"
    theirs = "sum(n), sum(n), median(n), count(DISTINCT n & 255), length(string_agg(n::VARCHAR, '|'))"
    source = "FROM big WHERE i < 150000 GROUP BY 1" if key == "i" else "FROM big GROUP BY 1"
    assert (
        one(con, f"SELECT count(*) FROM (SELECT {key}, {ours} {source} EXCEPT ALL SELECT {key}, {theirs} {source})")
        == 0
    )


@pytest.mark.parametrize(
    "window",
    [
        "PARTITION BY i % 3 ORDER BY i ROWS BETWEEN 70 PRECEDING AND 300 FOLLOWING",
        "ORDER BY i ROWS BETWEEN 40 PRECEDING AND 40 FOLLOWING EXCLUDE CURRENT ROW",
        "PARTITION BY i // 400",
        "PARTITION BY i // 400 ORDER BY i",
    ],
)
def test_windows_keep_their_order(con, window):
    same = "u_checked_sum(n) OVER w = sum(n) OVER w AND u_total(n) OVER w = sum(n) OVER w"
    if "ORDER" in window:
        same += " AND u_joined(n::VARCHAR, '|') OVER w = string_agg(n::VARCHAR, '|') OVER w AND u_first(n) OVER w = first(n) OVER w"
    assert (
        one(con, f"SELECT count_if(ok) FROM (SELECT {same} ok FROM big WHERE i < 6000 WINDOW w AS ({window}))") == 6000
    )


def test_other_forms_of_aggregates(con):
    for form in (
        "(DISTINCT n)",
        "(n) FILTER (n > 0)",
        "(n) OVER ()",
        "(n) OVER (ROWS UNBOUNDED PRECEDING)",
        "(DISTINCT n) OVER (ORDER BY i ROWS 50 PRECEDING)",
    ):
        rows = con.execute(f"SELECT u_checked_sum{form}, u_total{form}, sum{form} FROM big WHERE i < 3000").fetchall()
        assert rows and all(a == b == c for a, b, c in rows), form
    rows = con.execute("SELECT u_average(n), avg(n) FROM big GROUP BY ROLLUP (i % 2, i % 3)").fetchall()
    assert len(rows) == 9 and all(a == pytest.approx(b) for a, b in rows)
    assert con.execute(
        "SELECT u_checked_sum(n), u_total(n), u_mean(n), u_joined('a', ''), u_center(1, n) FROM big WHERE false"
    ).fetchall() == [(0, 0, None, None, None)]
    refused(con, "SELECT u_joined('a', n::VARCHAR) FROM big", "joined: separator: it must be a constant")
    refused(
        con,
        "SELECT u_joined('a', (i // 2048)::VARCHAR) FROM range(5000) t(i)",
        "constants must be the same for all rows",
    )
    refused(con, "SELECT u_center(i, n) FROM big WHERE i < 5", "the key must be the same in all rows of a group")


def test_queries_at_once_keep_their_errors(con):
    def work(number):
        with con.cursor() as own:
            if number % 2:
                return refused(
                    own,
                    "SELECT u_checked_sum(if(i % 100000 = 9, 2 ** 62, n)::BIGINT) FROM big GROUP BY i % 2",
                    "overflow",
                )
            assert one(own, "SELECT sum(s) FROM (SELECT u_checked_sum(n) s FROM big GROUP BY r)") == one(
                own, "SELECT sum(n) FROM big"
            )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_faults_and_limits_are_errors(con):
    for how, text in {"panic": "as asked", "spin": "time limit of 200ms (timeout)", "grow": "64 MiB"}.items():
        refused(con, f"SELECT odd_misbehave('{how}', 1)", text)
        assert one(con, "SELECT sum(odd_misbehave('', i)) FROM range(5000) t(i)") == sum(range(5000))
    assert con.execute("SELECT try(u_safe_div(6, i)) FROM range(3) t(i)").fetchall() == [(None,), (6,), (3,)]


def test_kept_rows_stay_within_the_memory_limit(conformance_wasm):
    with connect(memory_limit="40MB") as con:
        wasmudf.duckdb.load(con, conformance_wasm, prefix="u_")
        refused(con, "SELECT u_total(i) FROM range(20000000) t(i)", "(memory_limit)")
        # DuckDB never destroys the states of such a window after an error.
        for frame in (5000, 4095):
            window = f"u_total(i ORDER BY -i) OVER (ORDER BY i ROWS BETWEEN CURRENT ROW AND {frame} FOLLOWING)"
            refused(con, f"SELECT {window} FROM range(30000) t(i)", "(memory_limit)")
        # Each node of a window's tree costs far more than its partial.
        refused(
            con, "SELECT u_checked_sum(i) OVER (ORDER BY i ROWS 9 PRECEDING) FROM range(600000) t(i)", "(memory_limit)"
        )
        distinct = "u_checked_sum(DISTINCT i) OVER w = sum(i) OVER w ok FROM range(8000) t(i)"
        assert (
            one(con, f"SELECT count_if(ok) FROM (SELECT {distinct} WINDOW w AS (ORDER BY i ROWS 50 PRECEDING))") == 8000
        )
        assert one(con, "SELECT u_total(i) FROM range(2000000) t(i)") == sum(range(2000000))
        assert one(con, "SELECT u_checked_sum(i) FROM range(20000000) t(i)") == 199999990000000


def test_constants_files_and_volatility(con):
    assert con.execute("SELECT odd_label(i, 'a'), odd_label(i, 'b') FROM range(2) t(i)").fetchall() == [
        ("a0", "b0"),
        ("a1", "b1"),
    ]
    assert [one(con, f"SELECT odd_label(1, '{n}')") for n in range(20)] == [f"{n}1" for n in range(20)]
    assert one(con, "SELECT odd_read('a/b')") == Path(__file__).read_text()
    assert one(con, "SELECT count(DISTINCT odd_noise(1)) FROM range(100)") == 100
    assert con.execute("SELECT len(odd_repeat(7, i)) FROM (VALUES (0), (30000), (NULL), (2)) t(i)").fetchall() == [
        (0,),
        (30000,),
        (0,),
        (2,),
    ]


def test_constants_differ_by_their_bits(typed):
    for values in ("[0.0, 1.0]", "[-0.0, 1.0]", "[nan]"):
        assert one(typed, f"SELECT with_constant(i, '{values}'::DOUBLE[]) FROM range(3) t(i)") == values


def test_listing(con):
    listed = "SELECT kind, parameters, return_type, volatile, problem FROM wasmudf_functions() WHERE name = "
    assert con.execute(listed + "'u_head'").fetchall() == [
        ("aggregate", "id, v, n", 'STRUCT("id" BIGINT, "v" DOUBLE)[]', False, None)
    ]
    problem = con.execute(listed + "'u_running_total'").fetchall()[0][-1]
    assert "as it is a scalar_iter function; run it with `wasmudf run`" in problem
    refused(con, "SELECT u_running_total(1)", problem)


def test_loading_again(tmp_path, interpreter):
    def load(text, **options):
        (tmp_path / "udfs.py").write_text(
            "from wasmudf.guest import *\n" + "".join(f"@export\ndef {line}\n" for line in text.split(";"))
        )
        return wasmudf.duckdb.load(con, tmp_path / "udfs.py", **options)

    with connect() as con:
        assert load("f(a: int) -> int: return a;g(v: Column[int]) -> int: return v[0];gone() -> int: return 1") == [
            "f",
            "g",
            "gone",
        ]
        con.execute("PREPARE p AS SELECT g(f(i)) FROM range(1) t(i)")
        assert one(con, "EXECUTE p") == 0
        load("f(a: int) -> int: return a + 1;g(v: Column[int]) -> int: return 10 * v[0];gone() -> int: return 1")
        assert one(con, "EXECUTE p") == 10
        load("f(a: str) -> str: return a + '!';g(v: Column[int]) -> int: return 2")
        assert con.execute("SELECT f(1), g(1)").fetchall() == [("1!", 2)]
        refused(con, "EXECUTE p", "f was removed, or changed its type")
        refused(con, "SELECT gone()", "gone was removed")
        con.execute("CREATE MACRO mine(a) AS a")
        for text, message in {
            "f() -> int: return 0;g(v: Column[int]) -> str: return ''": "g has changed its kind or type",
            "f() -> int: return 0;Upper() -> int: ...;coalesce() -> int: ...;mine() -> int: ...": "DuckDB already has Upper, coalesce, mine; load",
            "f(a) -> int: ...": "parameter a needs a type hint",
        }.items():
            with pytest.raises(wasmudf.ModuleError, match=message):
                load(text)
        with pytest.raises(wasmudf.ModuleError, match="memory must be a size"):
            load("f() -> int: return 0", memory="1'; DROP MACRO mine; --")
        assert con.execute("SELECT f(mine(1)), upper('a')").fetchall() == [("1!", "A")]


def test_external_access(conformance_wasm, tmp_path):
    with pytest.raises(wasmudf.UsageError, match="allow_unsigned_extensions"):
        wasmudf.duckdb.load(duckdb.connect(), conformance_wasm)
    for settings, text in {
        f"SET allowed_paths = ['{conformance_wasm}']; SET enable_external_access = false": "enable_external_access is off",
        "SET disabled_filesystems = 'LocalFileSystem'": "disabled",
    }.items():
        with connect() as con:
            con.execute(f"LOAD '{wasmudf.duckdb.extension()}'; {settings}")
            refused(con, f"CALL wasmudf_load('{tmp_path}/other.wasm')", "disabled")
            refused(con, f"CALL wasmudf_load('{TESTDATA}/guest')", text)
            refused(con, f"CALL wasmudf_load('{conformance_wasm}', files := MAP {{'a': '{__file__}'}})", text)
            if "allowed" in settings:
                con.execute(
                    f"CALL wasmudf_load('{conformance_wasm}', prefix := 'u_', engine := 'wazero', timeout := 5)"
                )
                assert one(con, "SELECT u_gcd(12, 18)") == 6


def in_new_process(script, *args):
    head = f"import os, sys, duckdb, wasmudf\nconfig = {UNSIGNED}\n"
    done = subprocess.run(
        [sys.executable, "-c", head + textwrap.dedent(script), *args],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert not done.returncode, done.stderr
    return done.stdout


def test_a_bad_address_after_faulthandler():
    script = """
        import faulthandler
        con = duckdb.connect(config=config)
        wasmudf.duckdb.load(con, sys.argv[1])
        con.execute("SELECT peek(0)").fetchall()
        faulthandler.enable()
        try:
            con.execute("SELECT peek(4000000000)")
        except duckdb.Error as error:
            print(error, con.execute("SELECT peek(0)").fetchall())
    """
    if not shutil.which("clang-19") and not os.environ.get("WASMUDF_NO_SKIP"):
        pytest.skip("needs a compiler")
    assert re.search(r"an address outside its memory.*\[\(0,\)\]", in_new_process(script, TESTDATA / "stray"))


def test_a_fork_gets_an_error(conformance_wasm):
    script = """
        con = duckdb.connect(config={**config, "threads": 1})
        wasmudf.duckdb.load(con, sys.argv[1], prefix="u_")
        if not os.fork():
            for query in ("SELECT u_gcd(i, 2) FROM range(3) t(i)", "SELECT u_total(1)", "FROM wasmudf_functions()", "load"):
                try:
                    con.execute(query) if query != "load" else wasmudf.duckdb.load(duckdb.connect(config=config), sys.argv[1])
                except duckdb.Error as error:
                    print(error, flush=True)
            os._exit(0)
        assert not os.wait()[1]
        print(con.execute("SELECT u_gcd(4, 6)").fetchall())
    """
    output = in_new_process(script, conformance_wasm)
    assert output.count("a process that was forked") == 4 and output.endswith("[(2,)]\n")


def test_closing_frees_the_file(conformance_wasm, tmp_path):
    path = tmp_path / "data.duckdb"
    for _ in range(2):
        with connect(path) as con:
            wasmudf.duckdb.load(con, conformance_wasm, prefix="u_")
            con.execute("CREATE OR REPLACE TABLE t AS SELECT u_total(u_gcd(12, 18))")
        assert in_new_process("print(duckdb.connect(sys.argv[1]).execute('FROM t').fetchall())", path) == "[(6,)]\n"


def test_an_old_duckdb_is_refused(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path, "duckdb==1.5.6"], check=True
    )
    script = f"import duckdb; duckdb.connect(config={UNSIGNED}).execute(\"LOAD '{wasmudf.duckdb.extension()}'\")"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "DuckDB v1.5.6: it needs 2.0 or later" in done.stderr
