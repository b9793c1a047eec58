"""The conformance cases as SQL, on several threads. docs/duckdb.md lists what SQL cannot express."""

import os
import re
import shutil

import duckdb
import pyarrow as pa
import pytest
from cases import NAMES, compare, steps
from conftest import REPOSITORY

import wasmudf

# The others have no ORDER BY, so that their states are combined.
ORDERED = ("first", "joined", "head")
NOT_IN_SQL = r"running_total|identity|keep_positive|reconcile|=>"
NO_STEP = {
    "cogroup_reconcile",
    "map_identity",
    "map_keep_positive",
    "scalar_iter_running_total",
    "scalar_on_error_null",
}


def connect(module):
    con = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 4})
    wasmudf.duckdb.load(con, module, prefix="u_")
    con.execute("SET TimeZone = 'UTC'")
    return con


@pytest.fixture(scope="module")
def con(conformance_wasm):
    with connect(conformance_wasm) as con:
        yield con


def is_expressible(step):
    unsorted = step.status and step.options.get("sorted")
    return not (re.search(NOT_IN_SQL, " ".join(step.calls)) or "on_error" in step.options or unsorted)


def bound(text, side):
    if text == "unbounded":
        return f"UNBOUNDED {side}"
    amount = re.sub(
        r"(\d+)([dh])", lambda m: f"INTERVAL {int(m[1]) * (24 if m[2] == 'd' else 1)} HOURS", text.lstrip("-")
    )
    return "CURRENT ROW" if text == "0" else f"{amount} {'PRECEDING' if text[0] == '-' else 'FOLLOWING'}"


def query(step, kinds):
    """The rows come with _row, the number of the input's row that has their other columns."""
    options, results = step.options, []
    keys = ", ".join(f'"{key}"' for key in options.get("group_by", []))
    order = [
        name.replace(":desc", " DESC NULLS LAST") if ":" in name else f"{name} NULLS FIRST"
        for name in options.get("order_by", [])
    ]
    stable, over = ", ".join([*order, "_row"]), ""
    if extent := options.get("frame") or options.get("range"):
        first, last = extent.split(":")
        unit = f"{stable} ROWS" if "frame" in options else f"{order[0]} RANGE"
        over = f" OVER ({keys and 'PARTITION BY ' + keys} ORDER BY {unit} BETWEEN {bound(first, 'PRECEDING')} AND {bound(last, 'FOLLOWING')})"
    for call in step.calls:
        name, arguments, alias = re.fullmatch(
            r"(\w+)\((.*)\)(?: as (\w+))?", re.sub(r"(?<=.)\b(\w+\()", r"u_\1", call)
        ).groups()
        kind = kinds.get(f"u_{name}", "")
        if kind.startswith("grouped_map"):
            arguments = ", ".join(filter(None, [keys, "v", arguments]))
        if name in ORDERED and "frame" not in options:
            arguments += f" ORDER BY {stable}"
        value = f"u_{name}({arguments}){over}"
        if name == "joined" and over:  # Constants come with the rows, so an empty frame gives null.
            value = f"coalesce({value}, '')"
        results.append(
            f"unnest({value}, recursive := true)" if re.search("map|table", kind) else f'{value} AS "{alias or name}"'
        )
    if over or not kind.endswith(("agg", "agg_iter", "map", "map_iter")):
        return f"SELECT _row, {', '.join(results)} FROM input"
    return f"SELECT min(_row), {', '.join(results)} FROM input GROUP BY {keys or '()'} HAVING count(*) > 0"


def run_case(con, name, tmp_path):
    kinds = dict(con.execute("SELECT name, eval_type FROM wasmudf_functions()").fetchall())
    chosen = list(filter(is_expressible, steps(name)))
    for step in chosen:
        numbered = step.data.append_column("_row", pa.array(range(len(step.data)), pa.int64()))
        con.register("input", pa.Table.from_batches(numbered.to_batches(3), numbered.schema))
        if step.status:
            with pytest.raises(duckdb.Error) as raised:
                con.execute(query(step, kinds)).fetchall()
            assert step.texts[0] in str(raised.value) and (step.status != 1 or step.texts[-1] in str(raised.value))
            continue
        got, want = con.sql(query(step, kinds)).to_arrow_table(), step.expected
        results, rows = got.remove_column(0), got[0].to_pylist()
        carried = [field for field in want.schema if field.name not in results.column_names]
        for field in carried:
            values = step.data[field.name].to_pylist()
            results = results.append_column(field, pa.array([values[row] for row in rows], field.type))
        compare(results.select(want.column_names), want, False, tmp_path)
    return len(chosen)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("state_")])
def test_case(con, name, tmp_path):
    assert bool(run_case(con, name, tmp_path)) == (name not in NO_STEP)


@pytest.mark.parametrize("language", ["rust", "c", "python"])
def test_other_languages(language, tmp_path, request):
    if language == "python":
        request.getfixturevalue("interpreter")
    elif not shutil.which({"rust": "cargo", "c": "clang-19"}[language]) and not os.environ.get("WASMUDF_NO_SKIP"):
        pytest.skip("needs a compiler")
    with connect(REPOSITORY / "guests/conformance" / language) as con:
        for name in ("scalar_greet", "table_split_words", "grouped_head", "mergeable_shared_pass", "mergeable_windows"):
            assert run_case(con, name, tmp_path)
