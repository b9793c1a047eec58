package python_test

import (
	"strings"
	"testing"
)

func TestImportsThatCannotWorkAreNamed(t *testing.T) {
	dir := folder(t, map[string]string{"fast.cpython-313-x86_64-linux-gnu.so": "", "pkg/__init__.py": "", "helper.py": "\nimport sqlite3", "udfs.py": `import pandas as pd
import helper, threading
def f():
    from scipy import stats
    import pyarrow.compute
    import fast
    import ctypes
    import ssl
    threading.Thread(target=f)
    from socket import create_connection
    import undeclared
    import fcntl
    import pkg.absent
    from . import sibling
    import pyspark.ml
    __import__("bz2")
    try:
        import yaml
    except Exception:
        return None
`})
	got := wantError(t, dir, "udfs.py",
		"udfs.py:1: pandas is native code", "wasmudf.guest.Column", "udfs.py:4: scipy ", "udfs.py:5: pyarrow.compute ",
		"udfs.py:6: fast is a native extension", "udfs.py:7: ctypes ", "udfs.py:8: ssl needs a network", "udfs.py:9: threading.Thread needs threads",
		"udfs.py:10: socket.create_connection ", "udfs.py:11: undeclared is not among", "udfs.py:12: fcntl is not in", "udfs.py:13: pkg.absent is not in the project",
		"udfs.py:14: . is a relative import", "udfs.py:15: pyspark.ml ", "udfs.py:16: bz2 ", "udfs.py:18: yaml ", "helper.py:2: sqlite3 ")
	if n := strings.Count(got, "\n") + 1; n != 16 {
		t.Errorf("got %d lines:\n%s", n, got)
	}
}

func TestGuardedImportsPass(t *testing.T) {
	module := build(t, folder(t, map[string]string{"udfs.py": `import contextlib, sys, threading, typing
LOCK = threading.Lock()
try:
    import ujson as json
except ImportError:
    import json
with contextlib.suppress(ModuleNotFoundError):
    import pyarrow
if typing.TYPE_CHECKING:
    import pandas, numpy
if sys.platform == "win32":
    import winreg
def f():
    try:
        import scipy
    except (ImportError, OSError):
        pass
if __name__ == "__main__":
    import numpy, sqlite3
` + exporting("json.__name__")}))
	wantValue(t, load(t, module), "json")
	wantAttached(t, module, "numpy", "")
}

func TestErrorsAtImportHaveTheUsersTraceback(t *testing.T) {
	dir := folder(t, map[string]string{"a.py": "import b", "b.py": "def f():\n    return 1 / 0\nf()", "c.py": "x = 1\ndef (", "d.py": "\x00", "e.py": unwanted})
	got := wantError(t, dir, "a.py", `File "a.py", line 1`, `File "b.py", line 2, in f`, "return 1 / 0", "ZeroDivisionError")
	if strings.Count(got, "File ") != 3 {
		t.Errorf("it has frames that are not the user's:\n%s", got)
	}
	wantError(t, dir, "c.py", `File "c.py", line 2`, "SyntaxError")
	wantError(t, dir, "d.py", "d.py: ", "null bytes")
	wantError(t, dir, "e.py", "SystemExit: this was imported")
}
