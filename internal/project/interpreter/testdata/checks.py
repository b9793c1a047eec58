"""Stands in for wasmudf.guest._boot, and checks the interpreter as it starts. Values are those of 64-bit Linux."""

import importlib
import sys
import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import _wasmudf_zone


def same(got, want):
    assert got == want, f"{got!r} is not {want!r}"


def raises(kind, function, *args):
    try:
        function(*args)
    except kind:
        return
    raise AssertionError(f"no {kind.__name__}")


def check_library():
    for name in [
        "_decimal",
        "_elementtree",
        "_json",
        "_wasmudf",
        "base64",
        "csv",
        "dataclasses",
        "ipaddress",
        "logging",
        "random",
        "re",
        "statistics",
        "typing",
        "urllib.parse",
        "uuid",
    ]:
        importlib.import_module(name)
    import gzip
    import hashlib
    import unicodedata
    from xml.etree import ElementTree

    same(gzip.decompress(gzip.compress(b"abc" * 99)), b"abc" * 99)
    same(hashlib.sha256(b"abc").hexdigest()[:8], "ba7816bf")
    same(unicodedata.name("é"), "LATIN SMALL LETTER E WITH ACUTE")
    same("日本".encode("shift_jis"), b"\x93\xfa\x96{")
    same(ElementTree.fromstring("<a>b</a>").text, "b")
    same((sys.stdout.write("é\n"), sys.stderr.write("é\n")), (2, 2))
    same((sys.flags.isolated, sys.flags.utf8_mode, sys.flags.hash_randomization, sys.flags.no_site), (1, 1, 0, 1))


def check_recursion():
    import json

    def through_c(n):
        return sorted([n], key=through_c)

    raises(RecursionError, through_c, 0)
    raises(RecursionError, json.loads, "[" * 100_000)


def check_zone():
    def rule(seconds):
        local = datetime.fromtimestamp(seconds, ZoneInfo("America/New_York"))
        return int(local.utcoffset().total_seconds()), bool(local.dst()), local.tzname()

    _wasmudf_zone.set_rule(rule)
    same((time.timezone, time.altzone, time.daylight, time.tzname), (18000, 14400, 1, ("EST", "EDT")))
    same(datetime.fromtimestamp(1720000000), datetime(2024, 7, 3, 5, 46, 40))
    same([datetime(2024, 11, 3, 1, 30, fold=fold).timestamp() for fold in (0, 1)], [1730611800, 1730615400])
    same(datetime(2024, 1, 1, tzinfo=UTC).astimezone().strftime("%F %R %Z %z"), "2023-12-31 19:00 EST -0500")
    same(time.strftime("%H %Z %z %s", time.localtime(1720000000)), "05 EDT -0400 1720000000")
    same([time.mktime((2024, 11, 3, 1, 30, 0, 0, 0, dst)) for dst in (1, 0)], [1730611800, 1730615400])
    same(time.mktime((2024, 3, 10, 2, 30, 0, 0, 0, -1)), 1710055800)
    same(time.mktime((2024, 3, 10, 12, 0, 0, 0, 0, -1)), 1710086400)
    same(time.mktime((2024, 7, 3, 5, 46, 40, 0, 0, 0)), 1720003600)
    raises(TypeError, _wasmudf_zone.set_rule, lambda seconds: None)
    same(time.localtime(0).tm_zone, "EST")
    _wasmudf_zone.set_rule(None)
    same((datetime.fromtimestamp(0), time.tzname), (datetime(1970, 1, 1), ("UTC", "UTC")))


def check_strftime():
    moment = datetime(2024, 3, 5, 7, 8, 9)
    same(moment.strftime("%-d|%e|%_m|%k|%l%P|%^b|%j|%-j|%5Y|%Q|%%|é"), "5| 5| 3| 7| 7am|MAR|065|65|02024|%Q|%|é")
    same(moment.strftime("%c|%x|%X|%s|%Z%z"), "Tue Mar  5 07:08:09 2024|03/05/24|07:08:09|1709622489|")


def check_numpy():
    import numpy as np

    big = 2**31 - 1
    same((np.array([big]) + 1).tolist(), [2**31])
    same(int(np.arange(100_000).dot(np.arange(100_000))), 333328333350000)
    same(int(np.array([big, big], np.int32).sum()), 2 * big)
    same(int(np.multiply(big, 2)), 2 * big)
    same((np.array([True]) * big * 2).tolist(), [2 * big])
    for array in np.zeros(1, int), np.zeros(1, np.int_), np.random.randint(9, size=1), np.random.permutation(3):
        same(array.dtype, np.int64)
    same((np.array([1], np.int8) + 1).dtype, np.int8)

    counts = np.array([1, 0, 1])
    same(np.bincount(counts).tolist(), [1, 2])
    same(np.repeat([7, 8, 9], counts).tolist(), [7, 9])
    same(np.take([7, 8], counts).tolist(), [8, 7, 8])
    raises(TypeError, np.repeat, [7], np.array([2**32 + 1]))
    same(float(np.percentile(np.arange(11), 50)), 5)
    same(np.histogram(np.arange(6), 2)[0].tolist(), [3, 3])
    same(np.unique(counts, return_counts=True)[1].tolist(), [1, 2])
    same(str(np.array([1.5, 2])), "[1.5 2. ]")

    matrix = np.array([[2.0, 1], [1, 3]])
    assert np.allclose(np.linalg.solve(matrix, [3, 4]), [1, 1])
    assert np.allclose(sorted(np.linalg.eig(matrix)[0]), sorted(np.linalg.svd(matrix)[1]))
    raises(np.linalg.LinAlgError, np.linalg.inv, matrix * 0)
    raises(np.linalg.LinAlgError, np.linalg.cholesky, -matrix)
    with np.errstate(divide="raise"):
        raises(FloatingPointError, np.floor_divide, counts, 0)
    assert np.allclose(np.polyfit([0, 1, 2], [1, 3, 5], 1), [2, 1])
    assert np.allclose(np.fft.fft([1, 2, 3, 4]), [10, -2 + 2j, -2, -2 - 2j])
    same(np.random.default_rng(42).random(), 0.7739560485559633)
    same(np.random.default_rng(42).poisson(5, 3).tolist(), [8, 7, 7])
    same(np.random.RandomState(42).randint(100, size=3).tolist(), [51, 92, 14])
    same(np.random.RandomState(42).poisson(5, 3).tolist(), [5, 4, 4])


def start():
    check_library()
    check_recursion()
    check_zone()
    check_strftime()
    if "/wasmudf/numpy.zip" in sys.path:
        check_numpy()


def manifest():
    return b'{"functions": [{"name": "checked", "eval_type": "scalar", "args": [], "result": {"format": "b"}}]}'
