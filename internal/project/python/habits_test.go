package python_test

import (
	"slices"
	"testing"
)

func TestUsualPythonKeepsItsMeaning(t *testing.T) {
	m := load(t, buildFile(t, `
import csv, functools, locale, logging, sys
from sys import maxsize as most
from pyspark.conf import SparkConf
from pyspark.context import SparkContext
from pyspark.errors import PythonException
from pyspark.sql.functions import udf
from pyspark.sql.utils import AnalysisException

csv.field_size_limit(sys.maxsize)
logging.info("shown")
logging.getLogger().setLevel(logging.WARNING)

def with_least(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n, min(sys.maxsize, most, 2**40))
    return wrapper

@udf
@with_least
def value(n, least):
    logging.info("hidden")
    locale.setlocale(locale.LC_ALL, "")
    locale.setlocale(locale.LC_ALL, locale.setlocale(locale.LC_ALL))
    try:
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
    except locale.Error:
        return least
`))
	wantValue(t, m, "1099511627776")
	if !slices.Equal(slices.Compact(logged.all), []string{"INFO:root:shown"}) {
		t.Errorf("the log has %q", logged.all)
	}
}

func TestImportsWithinFunctionsCountForVolatility(t *testing.T) {
	m := load(t, build(t, folder(t, map[string]string{
		"pyproject.toml":  "[tool.wasmudf]\nmodules = ['pkg.udfs']",
		"pkg/__init__.py": "",
		"pkg/late.py":     "from random import random",
		"pkg/early.py":    "from random import random\ndef one(): return 1",
		"pkg/udfs.py": `
import pkg.early
from pyspark.sql.functions import udf
from wasmudf.guest import export
@export
def unseen() -> float:
    from . import late
    return late.random()
@export
def relative() -> float:
    from .early import random
    return random()
@export
def pure() -> int:
    import colorsys
    from .early import one
    return one()
@udf
def spark():
    from . import late
`,
	})))
	for _, f := range m.Manifest().Functions {
		if want := f.Name == "unseen" || f.Name == "relative"; f.IsVolatile() != want {
			t.Errorf("%s: volatile is not %t", f.Name, want)
		}
	}
}
