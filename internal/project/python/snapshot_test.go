package python_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

func buildFile(t *testing.T, text string) []byte {
	t.Helper()
	return build(t, folder(t, map[string]string{"udfs.py": text, "words.txt": "word", "pyproject.toml": "[tool.wasmudf]\ndata = ['*.txt']"}))
}

func TestCleanImportsRunOnce(t *testing.T) {
	for name, draw := range map[string]string{"random": "random.random()", "numpy.random": "numpy.random.random()"} {
		m := load(t, buildFile(t, `import dataclasses, datetime, decimal, json, logging, pathlib, random, re, sys, uuid, zoneinfo, `+name+`
print("out"); print("err", file=sys.stderr)
PARIS, SEEDED, LOG = zoneinfo.ZoneInfo("Europe/Paris"), random.Random(1).random(), logging.getLogger(__name__)
WORD = open(pathlib.Path(__file__).resolve().with_name("words.txt")).read()
`+exporting(draw)))
		if first, second := value(t, m), value(t, m); first == second {
			t.Errorf("two instances drew %s from %s", first, name)
		}
		if want := []string{"out", "err"}; !slices.Equal(logged.all, want) {
			t.Errorf("with %s the log has %q, want %q", name, logged.all, want)
		}
	}
}

func TestASnapshotFreezesNothing(t *testing.T) {
	const differs = ""
	for name, c := range map[string]struct{ setUp, expression, want string }{
		"date":              {"import datetime\nX = datetime.date.today()", "X", "2040-05-06"},
		"clock, no zone":    {"import time\nX = time.gmtime().tm_year", "X", "2040"},
		"seed":              {"import random\nrandom.seed(42)", "random.random()", "0.6394267984578837"},
		"NumPy's seed":      {"import numpy as np\nnp.random.seed(0)", "np.random.randint(100)", "44"},
		"side file":         {"X = open('side.txt').read()", "X", "granted"},
		"look for one":      {"import os\nX = os.path.exists('side.txt')", "X", "True"},
		"list of them":      {"import os\nX = os.listdir()[0]", "X", "side.txt"},
		"open file":         {"F = open(__file__[:-7] + 'words.txt')", "F.read()", "word"},
		"urandom":           {"import os\nX = os.urandom(16).hex()", "X", differs},
		"generator":         {"import random\nG = random.Random()", "G.random()", differs},
		"global draw":       {"from random import random\nX = random()", "X", differs},
		"NumPy's generator": {"import numpy as np\nG = np.random.default_rng()", "G.random()", differs},
		"NumPy's draw":      {"import numpy as np\nX = np.random.rand()", "X", differs},
	} {
		t.Run(name, func(t *testing.T) {
			options := []runtime.LoadOption{runtime.WithFiles(fstest.MapFS{"side.txt": {Data: []byte("granted")}})}
			if c.want != differs {
				options = append(options, runtime.WithFixedWorld(time.Date(2040, 5, 6, 12, 0, 0, 0, time.UTC), 7))
			}
			m := load(t, buildFile(t, c.setUp+exporting(c.expression)), options...)
			if a, b := value(t, m), value(t, m); c.want == differs && a == b || c.want != differs && (a != c.want || b != c.want) {
				t.Errorf("two instances gave %s and %s, want %q", a, b, c.want)
			}
		})
	}
}

func TestImportsAndFunctionsSeeTheLocalZone(t *testing.T) {
	zone, err := os.ReadFile("/usr/share/zoneinfo/Asia/Tokyo")
	if err != nil {
		t.Skip(err)
	}
	const epoch = "int(datetime(1970, 1, 1).timestamp())"
	for setUp, expression := range map[string]string{"": epoch, "X = " + epoch: "X", "from time import timezone": "timezone"} {
		m := load(t, buildFile(t, "from datetime import datetime\n"+setUp+exporting(expression)))
		for _, plan := range []handlers.Plan{{}, {LocalZone: zone}, {}} {
			if got, want := valueIn(t, m, plan), map[bool]string{true: "0", false: "-32400"}[plan.LocalZone == nil]; got != want {
				t.Errorf("%s: got %s, want %s", setUp, got, want)
			}
		}
	}
}

func TestAMissingSideFileFailsTheLoad(t *testing.T) {
	module := buildFile(t, "X = open('side.txt').read()"+exporting("X"))
	tenant, err := sandbox.Runtime.Tenant(t.Name(), runtime.Limits{})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, tenant.Close()) }()
	if _, err := tenant.Load(t.Context(), module); err == nil || !strings.Contains(err.Error(), "'side.txt' (at udfs.py:1)") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyCleanImportsStayInTheSnapshot(t *testing.T) {
	m := load(t, build(t, folder(t, map[string]string{
		"udfs.py": "'Doc.'\nimport slow\nimport os\nos.environ['SALT'] = os.urandom(8).hex()\nimport late" + exporting("late.SALT"),
		"slow.py": "print('slow')",
		"late.py": "import os\nprint('late')\nSALT = os.environ.get('SALT')",
	}), "udfs.py"))
	if first, second := value(t, m), value(t, m); first == second {
		t.Errorf("two instances have the salt %s", first)
	}
	if got := strings.Join(logged.all, " "); got != "late slow late" {
		t.Errorf("the log has %q", got)
	}
}

func TestLimitsStopAnImport(t *testing.T) {
	defer func() { sandbox.Limits = runtime.Limits{} }()
	for text, c := range map[string]struct {
		limits runtime.Limits
		want   error
	}{
		"while True: pass":   {runtime.Limits{Timeout: 100 * time.Millisecond}, runtime.ErrTimeout},
		"X = bytes(1 << 29)": {runtime.Limits{}, runtime.ErrMemory},
	} {
		sandbox.Limits = c.limits
		if _, err := sandbox.Build(t.Context(), folder(t, map[string]string{"udfs.py": text})); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnImportCannotTouchTheHost(t *testing.T) {
	target := filepath.Join(t.TempDir(), "written")
	wantValue(t, load(t, buildFile(t, "import sys\n"+touching(target)+exporting("sys.platform"))), "wasi")
	wantAbsent(t, target)
}

// touching is Python that would make a file, if it ran on the host.
func touching(file string) string {
	return "try:\n    open(r'" + file + "', 'w').close()\nexcept OSError:\n    pass\n"
}

func wantAbsent(t *testing.T, file string) {
	t.Helper()
	if _, err := os.Stat(file); err == nil {
		t.Error("the user's code ran on the host")
	} else if !os.IsNotExist(err) {
		testkit.Must(t, err)
	}
}
