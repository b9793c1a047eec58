package python_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

const unwanted = "raise SystemExit('this was imported')\n"

func TestALoneFileBringsOnlyWhatItImports(t *testing.T) {
	dir := folder(t, map[string]string{
		"my-udfs.v2.py":   "import near\ndef late():\n    from lib.deep import X\n    return X\n" + exporting("near.Y + late()"),
		"near.py":         "from far import Y",
		"far.py":          "Y = 40",
		"lib/__init__.py": "",
		"lib/deep.py":     "X = 2",
		"lib/other.py":    unwanted,
		"lib/data.csv":    "a",
		"other.py":        "def (",
		"pyproject.toml":  "not read",
	})
	module := build(t, dir, "my-udfs.v2.py")
	wantAttached(t, module, "src/", "far.py lib/__init__.py lib/deep.py my-udfs_v2.py near.py")
	wantValue(t, load(t, module), "42")
	if !bytes.Contains(module, []byte("src/lib/__pycache__/deep.cpython-313.pyc")) {
		t.Error("a module that is imported late has no bytecode")
	}

	testkit.Must(t, os.WriteFile(filepath.Join(dir, "far.py"), []byte("Y = 50"), 0o600))
	wantValue(t, load(t, build(t, dir, "my-udfs.v2.py")), "52")
}

func TestAProjectLeavesOutWhatIsNotItsCode(t *testing.T) {
	for _, root := range []string{"", "src/"} {
		files := map[string]string{"pyproject.toml": "", "setup.py": unwanted, ".env": "KEY=1", "people.csv": "name"}
		for name, text := range map[string]string{
			"shop/__init__.py":         "",
			"shop/udfs.py":             "import importlib.resources as r\nWORD = r.files('shop').joinpath('data/word.txt').read_text()" + exporting("WORD") + "if __name__ == '__main__':\n    import pandas",
			"shop/data/word.txt":       "found",
			"shop/data/big.csv":        strings.Repeat("a", 1<<20+1),
			"shop/.env":                "KEY=1",
			"shop/credentials.json":    "{}",
			"shop/server.pem":          "",
			"shop/link.txt":            "-> .env",
			"shop/__main__.py":         unwanted,
			"shop/udfs_test.py":        unwanted,
			"shop/testdata/a.txt":      "",
			"shop/tests/__init__.py":   unwanted,
			"shop/cli.py":              "import pandas\nif __name__ == '__main__':\n    pass",
			"job.py":                   "import pandas\ndef main():\n    udf(len)\nif __name__ == '__main__':\n    main()",
			"my_secrets.py":            unwanted,
			"conftest.py":              unwanted,
			"test_udfs.py":             unwanted,
			"tests/__init__.py":        unwanted,
			".hidden/__init__.py":      unwanted,
			"venv/lib/a/__init__.py":   unwanted,
			"notebooks/exploration.py": unwanted,
		} {
			files[root+name] = text
		}
		module := build(t, folder(t, files))
		wantAttached(t, module, "src/", "shop/__init__.py shop/data/word.txt shop/udfs.py")
		wantValue(t, load(t, module), "found")
	}
}

func TestSettingsNameModulesAndData(t *testing.T) {
	module := build(t, folder(t, map[string]string{
		"pyproject.toml": "[tool.wasmudf]\nmodules = ['udfs']\ndata = ['words', 'public.pem']",
		"udfs.py":        "from pathlib import Path" + exporting("Path(__file__).with_name('public.pem').read_text()"),
		"driver.py":      "import pandas",
		"public.pem":     "listed",
		"words/a.txt":    "",
		"words/.env":     "",
	}))
	wantAttached(t, module, "src/", "public.pem udfs.py words/a.txt")
	wantValue(t, load(t, module), "listed")
}

func TestBadProjects(t *testing.T) {
	good := exporting("1")
	for want, files := range map[string]map[string]string{
		"no setting tool.wasmudf.module;": {"pyproject.toml": "[tool.wasmudf]\nmodule = []"},
		"pyproject.toml: toml: line 1":    {"pyproject.toml": "= 1"},
		`there is no module "../secret"`:  {"pyproject.toml": "[tool.wasmudf]\nmodules = ['../secret']"},
		"is not within the project":       {"pyproject.toml": "[tool.wasmudf]\ndata = ['../secret.py']", "udfs.py": good},
		"matches no file":                 {"pyproject.toml": "[tool.wasmudf]\ndata = ['*.csv']", "udfs.py": good},
		"out.py is reached by a link":     {"out.py": "-> ../outside.py"},
		"env.py is reached by a link":     {"env.py": "-> .env", ".env": "KEY=1"},
		"up/outside.py is reached by":     {"udfs.py": "import up.outside", "up": "-> .."},
		"a.txt is reached by a link":      {"pyproject.toml": "[tool.wasmudf]\ndata = ['*.txt']", "udfs.py": good, "a.txt": "-> ../outside.py"},
		"statistics.py has the name of":   {"statistics.py": good},
		"exports no function":             {"udfs.py": "def f(): pass"},
		"tests and scripts are not":       {"test_udfs.py": good},
		"list it in data under":           {"udfs.py": "open(__file__ + '.txt')", "udfs.py.txt": ""},
	} {
		t.Run(want, func(t *testing.T) {
			all := map[string]string{"outside.py": good}
			for name, text := range files {
				all["project/"+name] = text
			}
			wantError(t, folder(t, all), "project", want)
		})
	}
}

func TestTheSameSourceGivesTheSameBytes(t *testing.T) {
	files := map[string]string{"udfs.py": "import random, logging, helper\nNAMES = {'a', 'b', object()}" + exporting("NAMES"), "helper.py": ""}
	dir := folder(t, files)
	first := build(t, dir)
	testkit.Must(t, os.RemoveAll(filepath.Join(os.Getenv("WASMUDF_CACHE"), "build-python")))
	if !bytes.Equal(first, build(t, folder(t, files))) {
		t.Error("a build in another folder, with an empty cache, differs")
	}
	if bytes.Contains(first, []byte(filepath.Dir(dir))) {
		t.Error("the module has its author's path")
	}
}
