import datetime
import itertools
import pickle

import cases
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wasmudf

TRADES = pa.table({"id": ["b", "a", "b"], "note": ["x", "y", "z"], "v": [10.0, 50.0, 20.0], "w": [3, 1, 1]})
USERS = pa.table({"user": ["ada"]})


@pytest.fixture(scope="module")
def m(conformance_wasm):
    with wasmudf.load(conformance_wasm) as module:
        yield module


@pytest.mark.parametrize("name", cases.NAMES)
def test_conformance(m, name, tmp_path):
    for step in cases.steps(name):
        options = step.options | ({"state": tmp_path / "state"} if "state" in step.options else {})
        if not step.status:
            cases.compare(m.run(step.data, *step.calls, **options).read_all(), step.expected, step.ordered, tmp_path)
            continue
        with pytest.raises({1: wasmudf.FunctionError, 2: wasmudf.InputError}[step.status]) as caught:
            m.run(step.data, *step.calls, **options).read_all()
        assert all(text in str(caught.value) for text in step.texts)


@pytest.mark.parametrize(
    "make",
    [
        lambda: TRADES,
        lambda: TRADES.to_batches()[0],
        lambda: TRADES.to_reader(1),
        lambda: pd.DataFrame(TRADES.to_pydict()),
        lambda: pd.DataFrame(TRADES.to_pydict()).astype({"id": "category"}),
        lambda: pl.DataFrame(TRADES.to_pydict()),
        lambda: pl.DataFrame(TRADES.to_pydict()).cast({"id": pl.Categorical}),
        lambda: duckdb.sql("from (values ('b', 10.0, 3), ('a', 50.0, 1), ('b', 20.0, 1)) t(id, v, w)"),
    ],
    ids=["table", "batch", "reader", "pandas", "pandas category", "polars", "polars category", "duckdb"],
)
def test_libraries(m, make):
    result = m.run(make(), "weighted_mean(v, w) as m", group_by=["id"])
    assert pl.DataFrame(result).rows() == [("a", 50.0), ("b", 12.5)]


def test_large_input_with_changing_dictionaries(m):
    parts = [pa.table({"s": pa.array([f"{p}{i % 7}" for i in range(70_000)]).dictionary_encode()}) for p in "ab"]
    data = pa.concat_tables(parts)
    got = m.run(data, "greet(s)").read_all()
    assert got["s"].to_pylist() == data["s"].to_pylist()
    assert got["greet"].to_pylist() == [f"hello, {s}" for s in data["s"].to_pylist()]


def test_odd_names(m):
    data = pa.table({'a,"b"': [1, 1], "--x": [2, 3]})
    assert m.run(data, 'total("--x")', group_by='a,"b"').read_all().to_pylist() == [{'a,"b"': 1, "total": 5}]


def test_functions_describe_themselves(m):
    head = m.functions["head"]
    assert (head.eval_type, head.constants, head.keys) == ("grouped_map_iter", ("n",), (pa.int64(),))
    assert (m.functions["gcd"].result, m.functions["identity"].result) == (pa.int64(), None)


def test_endless_input_streams_and_runs_chain(m):
    batch = pa.record_batch({"a": [12]})
    endless = pa.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))
    result = m.run(m.run(endless, "gcd(a, 18) as g"), "running_total(g) as t", keep=[])
    assert [next(result)["t"][0].as_py() for _ in range(3)] == [6, 12, 18]


def test_errors_have_types_and_places(m):
    data = pa.table({"a": [1, 2], "b": [1, 0]})
    with pytest.raises(wasmudf.FunctionError, match="division by zero") as caught:
        m.run(m.run(data, "safe_div(a, b)"), "identity()").read_all()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.function, copy.row) == (wasmudf.FunctionError, "safe_div", 2)
    with pytest.raises(wasmudf.UsageError, match='no column "c"; it has "a", "b"'):
        m.run(data, "gcd(a, c)")
    with pytest.raises(wasmudf.UsageError, match="batch_rows=0: it must be"):
        m.run(data, "gcd(a, b)", batch_rows=0)
    with pytest.raises(TypeError, match="no option 'groupby'"):
        m.run(data, "total(a)", groupby="b")
    with pytest.raises(TypeError, match="__arrow_c_stream__"):
        m.run([1], "total(a)")
    with pytest.raises(wasmudf.ModuleError):
        wasmudf.load(b"not a module")


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"batch_id": 1}, "batch_id= needs state="),
        ({"event_time": "v"}, "event_time= and watermark_delay= go together"),
        ({"on_error": "skip"}, "on_error= must be one of fail, null"),
        ({"frame": (1, 2, 3)}, r"frame=.*such as \(-2, 0\)"),
        ({"group_memory": "lots"}, 'group_memory="lots": it must be a size'),
        ({"sorted": "no"}, 'sorted="no": it cannot take a string'),
        ({"state": ""}, 'state="": it must not be empty'),
        ({"on_error": ""}, 'on_error="": it must not be empty'),
    ],
)
def test_messages_name_options_as_python_does(m, options, text):
    with pytest.raises(wasmudf.UsageError, match=text):
        m.run(TRADES, "total(w)", **options)


def test_numpy_values_as_options(m):
    got = m.run(TRADES, "total(w)", frame=(np.int64(-1), 0), batch_rows=np.int32(2), sorted=np.False_)
    assert got.read_all()["total"].to_pylist() == [3, 4, 2]


def test_invalid_arrow_data_is_refused(m):
    text = pa.array([b"ok", b"\xff"]).view(pa.string())
    with pytest.raises(wasmudf.InputError, match="UTF-8") as caught:
        m.run(pa.table({"s": text}), "greet(s)").read_all()
    assert (caught.value.column, caught.value.row) == ("s", 2)


def test_an_inputs_own_exception_comes_through(m):
    def batches():
        yield pa.record_batch({"a": [1]})
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        m.run(pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()), "total(a)").read_all()
    assert m.run(TRADES, "total(w)").read_all()["total"].to_pylist() == [5]


def test_a_failed_result_never_seems_to_end(m):
    result = m.run(pa.table({"a": [1], "b": [0]}), "safe_div(a, b)")
    with pytest.raises(wasmudf.FunctionError):
        result.read_all()
    with pytest.raises(wasmudf.UsageError, match="the run failed"):
        result.read_all()


def test_a_state_folder_is_relative_to_the_current_one(m, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for count, state in enumerate(["state", tmp_path / "state"], 1):
        result = m.run(USERS, "running_count()", group_by="user", state=state)
        assert result.read_all()["count"].to_pylist() == [count]


def test_micro_batch_commits_only_after_its_block(m, tmp_path):
    def batch(number):
        return m.micro_batch(USERS, "running_count()", group_by="user", state=tmp_path / "state", batch_id=number)

    with pytest.raises(OSError, match="disk full"), batch(0) as out:
        out.read_all()
        raise OSError("disk full")
    with pytest.raises(wasmudf.UsageError, match="not read to its end"), batch(0):
        pass
    for number in (0, 1):
        with batch(number) as out:
            assert out.read_all()["count"].to_pylist() == [number + 1]
    with batch(1) as out:
        assert out is None
    with pytest.raises(wasmudf.StateError, match="the next is 2"), batch(5):
        pass
    with pytest.warns(UserWarning, match="already committed"):
        replay = m.run(USERS, "running_count()", group_by="user", state=tmp_path / "state", batch_id=1)
    assert replay.read_all().num_rows == 0


def test_python_values_as_options(m):
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.timezone.utc)
    clicks = USERS.append_column("ts", [[noon]])
    for seconds, visits in ((29, 0), (30, 1)):
        now = noon + datetime.timedelta(seconds=seconds)
        assert m.run(clicks, "sessionize()", group_by="user", processing_time=now).read_all().num_rows == visits
    assert m.run(TRADES, "total(w)", frame=(None, 0)).read_all()["total"].to_pylist() == [3, 4, 5]


def test_late_rows_are_told_and_kept(m, tmp_path):
    def run(year, **more):
        clicks = USERS.append_column("ts", [[datetime.datetime(year, 1, 1)]]).append_column("page", [["/a"]])
        times = {"event_time": "ts", "watermark_delay": 0}
        return m.run(clicks, "running_count()", group_by="user", state=tmp_path / "state", **times, **more).read_all()

    run(2042), run(2024)
    with pytest.warns(UserWarning, match=r"dropped every row \(1\).*late_rows="):
        assert run(2024).num_rows == 0
    with pytest.warns(UserWarning, match="late.arrows"):
        run(2024, late_rows=tmp_path / "late.arrows")
    assert cases.read(tmp_path / "late.arrows")["page"].to_pylist() == ["/a"]


def test_a_renamed_variable_is_refused_until_explained(m, conformance_wasm, tmp_path):
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.timezone.utc)

    def events(module, state, **more):
        times = {"event_time": "ts", "watermark_delay": 60}
        clicks = USERS.append_column("ts", [[noon]])
        result = module.run(clicks, "sessionize()", group_by="user", state=tmp_path / state, **times, **more)
        return result.read_all()["events"].to_pylist()

    assert events(m, "renamed") == events(m, "new") == []
    # The module's next version differs only in its manifest.
    with wasmudf.load(conformance_wasm.read_bytes().replace(b'"name":"times"', b'"name":"ticks"')) as later:
        with pytest.raises(wasmudf.StateError, match=r'rename_variable=\{"times": "ticks"}.*new_variable="ticks"'):
            events(later, "renamed")
        assert events(later, "renamed", drain=True, rename_variable={"times": "ticks"}) == [2]
        assert events(later, "new", drain=True, new_variable="ticks") == [1]


def test_unused_columns_of_other_inputs_are_not_read(m):
    start = pa.table({"user": ["ada"], "count": [10], "bad": pa.array([b"\xff"]).view(pa.string())})
    assert m.run(USERS, "running_count()", group_by="user", initial_state=start).read_all()["count"].to_pylist() == [11]
