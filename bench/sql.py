"""Times functions in DuckDB's SQL against its built-ins and a Python UDF. `make bench-duckdb` runs it."""

import sys
import time

import duckdb
import pyarrow.compute as pc
import wasmudf.duckdb

import build
import report

ROWS, TURNS = 10_000_000, 30
# Each job has a query, and what each side puts into it.
JOBS = {
    "gcd of 30-bit integers": ("SELECT sum({}(a, b)) FROM t", {"Built in": "gcd", "guest": "u_gcd64"}),
    "`a + 1`": ("SELECT sum({}) FROM t", {"Built in": "a + 1", "Python": "arrow_plus(a)", "guest": "u_plus_one(a)"}),
    "Mergeable sum by 100,000 keys": (
        "SELECT sum(s * k) FROM (SELECT k, {}(v) s FROM t GROUP BY k)",
        {"Built in": "sum", "guest": "u_merged_total"},
    ),
    "Iterator sum by 100,000 keys": (
        "SELECT sum(s * k) FROM (SELECT k, {}(v) s FROM t GROUP BY k)",
        {"Built in": "sum", "guest": "u_total"},
    ),
}


def measure(con: duckdb.DuckDBPyConnection, queries: dict[str, str]) -> dict[str, float]:
    """The sides take turns, and must agree."""
    best, answers = dict.fromkeys(queries, float("inf")), set()
    for _ in range(TURNS):
        for side, query in queries.items():
            start = time.perf_counter()
            answers.add(con.execute(query).fetchall()[0])
            best[side] = min(best[side], time.perf_counter() - start)
    if len(answers) > 1:
        sys.exit(f"the answers differ: {answers}")
    return best


def main() -> None:
    languages = sys.argv[1:] or ["rust", "go"]
    con = duckdb.connect(config={"allow_unsigned_extensions": True})
    for language in languages:
        wasmudf.duckdb.load(con, build.guest_folder(language), prefix=f"{language}_")
    con.create_function("arrow_plus", lambda a: pc.add(a, 1), ["BIGINT"], "BIGINT", type="arrow")  # type: ignore[call-overload]
    sizes = enumerate({"a": 2**30, "b": 2**30, "k": 100_000, "v": 1000}.items())
    columns = ", ".join(f"(hash(4 * i + {n}) % {size})::BIGINT {name}" for n, (name, size) in sizes)
    con.execute(f"CREATE TABLE t AS SELECT {columns} FROM range({ROWS}) r(i)")
    rows = []
    for job, (query, sides) in JOBS.items():
        calls = {side: call for side, call in sides.items() if side != "guest"}
        calls |= {language: sides["guest"].replace("u_", f"{language}_") for language in languages}
        best = measure(con, {side: query.format(call) for side, call in calls.items()})
        cells = {side: f"{report.duration(t)} **{t / best['Built in']:.2f}×**" for side, t in best.items()}
        rows.append([job, report.duration(best["Built in"]), *(cells.get(side, "") for side in ("Python", *languages))])
    guests = [f"{language.title()} guest" for language in languages]
    print(report.table(["Time over the built-in's", "Built in", "Python Arrow UDF", *guests], rows))


if __name__ == "__main__":
    main()
