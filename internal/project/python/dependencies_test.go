package python_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// index is a folder of wheels, and all that pip and uv can reach.
type index struct {
	t   *testing.T
	dir string
}

func newIndex(t *testing.T) index {
	t.Helper()
	testkit.Need(t, "python")
	dir := t.TempDir()
	settings := filepath.Join(dir, "uv.toml")
	testkit.Must(t, os.WriteFile(settings, []byte("no-index = true\noffline = true\nno-cache = true"), 0o600))
	for name, value := range map[string]string{"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": dir, "UV_CONFIG_FILE": settings, "UV_FIND_LINKS": dir} {
		t.Setenv(name, value)
	}
	return index{t, dir}
}

// add takes a wheel's file name, less its ending.
func (x index) add(wheel string, files map[string]string, requires ...string) {
	parts := strings.SplitN(wheel, "-", 3)
	info := parts[0] + "-" + parts[1] + ".dist-info/"
	files[info+"WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + parts[2] + "\n"
	files[info+"METADATA"] = fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", parts[0], parts[1])
	for _, requirement := range requires {
		files[info+"METADATA"] += "Requires-Dist: " + requirement + "\n"
	}
	record := info + "RECORD,,\n"
	for name := range files {
		record += name + ",,\n"
	}
	files[info+"RECORD"] = record

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range files {
		entry, err := w.Create(name)
		testkit.Must(x.t, err)
		_, err = entry.Write([]byte(text))
		testkit.Must(x.t, err)
	}
	testkit.Must(x.t, w.Close())
	testkit.Must(x.t, os.WriteFile(filepath.Join(x.dir, wheel+".whl"), archive.Bytes(), 0o600))
}

func needTool(t *testing.T, command ...string) {
	t.Helper()
	if err := exec.CommandContext(t.Context(), command[0], command[1:]...).Run(); err != nil {
		t.Skipf("%s: %v", command, err)
	}
}

func requiring(list string) string { return "[project]\ndependencies = [" + list + "]" }

func TestDependencies(t *testing.T) {
	for lock, tool := range map[string][]string{"pip.lock": {"python3", "-m", "pip", "--version"}, "uv.lock": {"uv", "--version"}} {
		t.Run(lock, func(t *testing.T) {
			needTool(t, tool...)
			x, touched := newIndex(t), filepath.Join(t.TempDir(), "written")
			x.add("top-1.0-py3-none-any", map[string]string{
				"top/__init__.py": "import low\ndef array():\n    import numpy\n",
				"top.pth":         "import os; open(r'" + touched + "', 'w')",
			}, "low (<2)", "tzdata", "pyspark>=3", `new; python_version >= "3.13" and extra == "more"`, `absent; sys_platform == "linux"`, `absent; extra == "other"`)
			x.add("low-1.0-py3-none-any", map[string]string{"low.py": "import os\nSALT = os.urandom(8).hex()"})
			x.add("low-2.0-py3-none-any", map[string]string{"low.py": unwanted})
			x.add("new-1.0-py2.py3-none-any", map[string]string{"new.py": ""})
			dir := folder(t, map[string]string{
				"pyproject.toml": requiring(`"Top[More]", "low", "pandas", "wasmudf @ file:///clone"`) + "\n[tool.wasmudf]\nmodules = ['udfs']",
				"udfs.py":        "import top, importlib.metadata" + exporting("importlib.metadata.version('low') + top.low.SALT"),
				lock:             "", "pip.py": touching(touched), "sitecustomize.py": touching(touched), "setup.py": touching(touched),
			})
			t.Chdir(dir)
			t.Setenv("PYTHONPATH", dir)
			module := build(t, dir)
			wantAbsent(t, touched)
			wantAttached(t, module, "site/top", "-1.0.dist-info/METADATA -1.0.dist-info/WHEEL /__init__.py")
			wantAttached(t, module, "site/new.", "py")
			wantAttached(t, module, "numpy", "")
			m := load(t, module)
			if first, second := value(t, m), value(t, m); first == second || !strings.HasPrefix(first, "1.0") {
				t.Errorf("two instances gave %s and %s", first, second)
			}

			relative, err := filepath.Rel(dir, x.dir)
			testkit.Must(t, err)
			t.Setenv("PIP_FIND_LINKS", relative)
			t.Setenv("UV_FIND_LINKS", relative)
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "pyproject.toml"), []byte(requiring(`"new"`)+"\n[tool.wasmudf]\nmodules = ['udfs']"), 0o600))
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "udfs.py"), []byte("import new"+exporting("new.EDIT")), 0o600))
			for _, edit := range []string{"1", "22"} {
				x.add("new-1.0-py2.py3-none-any", map[string]string{"new.py": "EDIT = " + edit})
				module = build(t, dir)
				wantValue(t, load(t, module), edit)
			}

			t.Setenv("PATH", "")
			if !bytes.Equal(build(t, dir), module) {
				t.Error("a build from the cache differs")
			}
		})
	}
}

func TestADependencyBringsNumPyOnlyIfItIsUsed(t *testing.T) {
	needTool(t, "python3", "-m", "pip", "--version")
	newIndex(t).add("sums-1.0-py3-none-any", map[string]string{"sums.py": "def total():\n    import numpy\n    return numpy.arange(4).sum()"}, "numpy>=1")
	const block = "# /// script\n# dependencies = [\n#   'sums',\n# ]\n# ///\n"
	dir := folder(t, map[string]string{"used.py": block + "import sums" + exporting("sums.total()"), "unused.py": block + exporting("1")})
	wantValue(t, load(t, build(t, dir, "used.py")), "6")
	wantAttached(t, build(t, dir, "unused.py"), "numpy", "")
}

func TestDependenciesThatCouldRunOrAreNativeAreRefused(t *testing.T) {
	needTool(t, "python3", "-m", "pip", "--version")
	x, touched := newIndex(t), filepath.Join(t.TempDir(), "written")
	local := folder(t, map[string]string{"setup.py": touching(touched)})
	x.add("linked-1.0-py3-none-any", map[string]string{}, "local @ file://"+local)
	x.add("wrapper-1.0-py3-none-any", map[string]string{}, "native")
	x.add("native-1.0-cp313-cp313-manylinux2014_x86_64", map[string]string{})
	for requirement, want := range map[string]string{
		local: "is not a package's name", "--editable=.": "is not a package's name", "linked": `in linked, the dependency "local @`,
		"wrapper": "cannot fetch pure-Python wheels of native (for wrapper)",
	} {
		wantError(t, folder(t, map[string]string{"pyproject.toml": requiring("'" + requirement + "'"), "udfs.py": ""}), "", want)
	}
	wantAbsent(t, touched)
}
