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


def check_numpy_indices():
    import numpy as np

    same(int((np.bincount(np.zeros(10_000, int)) ** 3).sum()), 10**12)
    x = np.array([3, 1, 3, 0])
    table, masked = x.reshape(2, 2), np.ma.array(x, mask=[0, 0, 1, 0])
    results = [
        (np.bincount(x), [1, 1, 0, 2]),
        (np.bincount(x[:0], minlength=1), [0]),
        (np.histogram(x, 2)[0], [2, 2]),
        (np.histogram(x, [0, 1, 9])[0], [1, 3]),
        (x.argsort(kind="stable"), [3, 1, 0, 2]),
        (masked.argsort(), [3, 1, 0, 2]),
        (x.argpartition(0)[0], 3),
        (np.lexsort([x]), [3, 1, 0, 2]),
        (x.nonzero()[0], [0, 1, 2]),
        (np.where(table)[1], [0, 1, 0]),
        (np.argwhere(x == 1), [[1]]),
        (np.searchsorted([1, 2], 2), 1),
        (x.searchsorted([2], sorter=x.argsort()), [2]),
        (np.digitize(x, [1, 2]), [2, 1, 2, 0]),
        (x.argmin(), 3),
        (table.argmax(axis=0), [0, 0]),
        (table.argmin(axis=1, out=np.full(2, 2**40, np.intp)), [1, 1]),
        (np.count_nonzero(table, axis=0), [2, 1]),
        (masked.count(), 3),
        (np.ravel_multi_index((1, 1), (2, 2)), 3),
        (np.unravel_index(3, (2, 2))[0], 1),
        (np.unravel_index(x, (2, 2))[1], [1, 1, 1, 0]),
        (np.triu_indices(2)[1], [0, 1, 1]),
        (x.astype(np.intp), [3, 1, 3, 0]),
        *zip(np.unique(x, True, True, True)[1:], [[3, 1, 0], [2, 1, 2, 0], [1, 1, 2]], strict=True),
    ]
    for kind in "S", "U", "T":
        words = np.array(["a\tba", "c"], kind)
        a, tab = np.array("a", kind), np.array("\t", kind)
        results += [
            (np.strings.str_len(words), [4, 1]),
            (np.strings.rfind(words, a), [3, -1]),
            (np.strings.count(words, a), [2, 0]),
            (np.strings.str_len(np.strings.expandtabs(words, 4)), [6, 1]),
            (np.strings.str_len(np.strings.replace(words, a, words)), [10, 1]),
            (np.strings.str_len(np.strings.partition(words, tab)[2]), [2, 0]),
        ]
    for i, (got, want) in enumerate(results):
        same((i, got.dtype, got.tolist()), (i, np.int64, want))

    same(np.bincount(x, x / 4).tolist(), [0, 0.25, 0, 1.5])
    same((x[x > 1].tolist(), x[x.argsort()].tolist(), x.take(x.argmin())), ([3, 3], [0, 1, 3, 3], 0))
    same((np.isin(x, [1, 2], kind="table").sum(), np.delete(x, [0]).size, np.pad(x, 1).size), (1, 3, 6))
    same((x.astype(np.int32) * 2).dtype, np.int32)
    raises(ValueError, x[:0].argmax)


def check_numpy_draws():
    import numpy as np

    for name, args, want in [
        ("binomial", (9, 0.5), [4, 7]),
        ("binomial", ([9, 2**40], 0.5), [4, 549756546241]),
        ("choice", (9,), [6, 3]),
        ("geometric", (1e-11,), [46926805115, 301012118185]),
        ("hypergeometric", (9, 9, 5), [3, 3]),
        ("logseries", (0.9,), [9, 2]),
        ("multinomial", (2**40, [0.5, 0.5]), [[549755290311, 549756337465], [549756239949, 549755387827]]),
        ("negative_binomial", (9, 0.5), [11, 7]),
        ("poisson", (1e10,), [9999964050, 10000069570]),
        ("tomaxint", (), [3454522818714476249, 8768791796696926855]),
        ("zipf", (1.1,), [523062, 5]),
    ]:
        got = getattr(np.random.RandomState(42), name)(*args, size=2)
        same((name, got.dtype, got.tolist()), (name, np.int64, want))
    same(np.random.default_rng(42).multinomial(9, [[1, 0], [0, 1]]).tolist(), [[9, 0], [0, 9]])


def start():
    check_library()
    check_recursion()
    check_zone()
    check_strftime()
    if "/wasmudf/numpy.zip" in sys.path:
        check_numpy()
        check_numpy_indices()
        check_numpy_draws()


def manifest():
    return b'{"functions": [{"name": "checked", "eval_type": "scalar", "args": [], "result": {"format": "b"}}]}'
