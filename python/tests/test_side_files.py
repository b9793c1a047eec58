"""Side files outside Spark. sessions.py has those on it."""

import multiprocessing
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest

import wasmudf

LONG = "é" * 100


def start(m, *names):
    return m.run(pa.table({"name": names}), "read(name)")


def read(m, *names):
    return start(m, *names).read_all()["read"].to_pylist()


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/deep").mkdir(parents=True)
    Path("data/deep", LONG).write_text("long" * 1000)
    Path("data/empty").touch()
    Path("data/link").symlink_to("deep/")
    Path("word").write_text("one")
    return tmp_path / "data"


def test_every_host_sees_the_files_as_they_were(odd_wasm, data):
    word = next(entry for entry in os.scandir() if entry.name == "word")  # its str is not its path
    m = wasmudf.load(odd_wasm, files={"my/data": "data", "z": word})
    shutil.rmtree(data)
    Path("word").write_text("two")
    os.chdir("/")
    names, want = ("z", "my/data/empty", f"my/data/link/{LONG}"), ["one", "", "long" * 1000]

    overlapping = [start(m, *names) for _ in range(2)]
    assert [result.read_all()["read"].to_pylist() for result in overlapping] == [want] * 2
    for host in m._pool._idle:
        host.kill()
    assert read(m, *names) == want
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(read(m, *names) != want))
    child.start()
    child.join()
    assert child.exitcode == 0
    pickled = pickle.dumps(m)
    m.close()
    with pickle.loads(pickled) as copy:
        assert read(copy, *names) == want


def test_a_new_load_sees_a_change_and_compiles_nothing(odd_wasm, data):
    def compiled():
        return {path: path.stat().st_ino for path in Path(os.environ["WASMUDF_CACHE"], "compiled").rglob("*")}

    with wasmudf.load(odd_wasm, files={"word": "word"}) as old:
        before = compiled()
        Path("word").write_text("two")
        with wasmudf.load(odd_wasm, files={"word": "word"}) as new:
            assert (read(old, "word"), read(new, "word")) == (["one"], ["two"])
    assert before
    assert compiled() == before


def test_the_copy_is_private_and_ends_with_the_module(odd_wasm, data, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(data))
    with wasmudf.load(odd_wasm, files={"word": "word"}) as m:
        pickle.dumps(m)
        descriptor = m._pool.files().descriptor
        copy = os.fstat(descriptor)
        assert (copy.st_nlink, copy.st_mode & 0o077) == (0, 0)
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.fstat(descriptor)
    with pytest.raises(wasmudf.UsageError, match="closed"):
        pickle.dumps(m)


@pytest.mark.parametrize(
    ("files", "error", "text"),
    [
        ({"x": "missing"}, wasmudf.UsageError, "files=.*cannot grant missing"),
        ({"../x": "word"}, wasmudf.UsageError, "files=.*is no name"),
        (["word"], wasmudf.UsageError, "files= must be a dictionary from names to paths"),
        ({"x": "data"}, wasmudf.InputError, "must be relative and lead to something within"),
        ({"x": "pipe"}, wasmudf.InputError, "x is a pipe"),
        ({"x": "/proc/self/status"}, wasmudf.InputError, "x changed its size"),
        ({"x": "vast"}, wasmudf.LimitError, "more than 8 ?GiB"),
    ],
)
def test_the_hosts_rules_apply(odd_wasm, data, files, error, text):
    (data / "out").symlink_to("../word")
    os.mkfifo("pipe")
    with open("vast", "wb") as sparse:
        sparse.truncate(9 << 30)
    with pytest.raises(error, match=text):
        wasmudf.load(odd_wasm, files=files)
