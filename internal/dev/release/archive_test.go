package main

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/wasmudf/wasmudf/internal/dev/links"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
)

const native = target(runtime.GOOS + "/" + runtime.GOARCH)

func TestTheArchiveWorksElsewhere(t *testing.T) {
	root, s := checkout(t), newShell(t)
	version, dist := os.Getenv("WASMUDF_RELEASE"), filepath.Join(root, "dist")
	s.in(dist).expect(native.name(version), "sha256sum --check SHA256SUMS")
	s.run(`tar -xzf "$1"`, filepath.Join(dist, native.name(version)+".tar.gz"))
	folder := filepath.Join(s.dir, native.name(version))

	info, err := buildinfo.ReadFile(filepath.Join(folder, "wasmudf"))
	must(t, err)
	wanted := []string{"LICENSE", "README.md", "docs/architecture.md", "licenses/go/LICENSE", interpreter.Bundled() + "/licences/cpython.txt"}
	for _, linked := range info.Deps {
		wanted = append(wanted, "licenses/"+linked.Path)
	}
	for _, name := range wanted {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
	for _, setting := range []debug.BuildSetting{{Key: "-trimpath", Value: "true"}, {Key: "CGO_ENABLED", Value: "0"}} {
		if !slices.Contains(info.Settings, setting) {
			t.Errorf("the binary was built without %v", setting)
		}
	}

	checkLinks(t, os.DirFS(folder))

	s = s.withPath(folder)
	s.expect(version, "wasmudf version")
	s.tryNewProject()
	s.expect("hello, Ada", "wasmudf new py --lang python && wasmudf run py py/people.csv -f 'greet(name)'")
}

// Compiling a target takes minutes, so only the native one is built on every change.
func TestTheOtherTargetsTypeCheck(t *testing.T) {
	root := checkout(t)
	for _, other := range targets {
		if other == native {
			continue
		}
		loaded, err := packages.Load(&packages.Config{
			Context: t.Context(), Dir: root, Env: other.env(),
			// With NeedDeps, the types come from source and nothing is compiled.
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		}, commandPackage)
		must(t, err)
		for pkg := range packages.Postorder(loaded) {
			for _, err := range pkg.Errors {
				t.Errorf("%s: %v", other, err)
			}
		}
	}
}

func TestThePackedDocsHaveNoBrokenLink(t *testing.T) {
	t.Chdir("../../..")
	files := contents{}
	must(t, files.addDocs())
	archive, err := packZip("folder", files)
	must(t, err)
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	must(t, err)
	folder, err := fs.Sub(r, "folder")
	must(t, err)
	checkLinks(t, folder)

	readme, err := fs.ReadFile(folder, "README.md")
	must(t, err)
	for _, kept := range []string{"](docs/tutorial.md)", "](docs/reference/abi.md)", "](CHANGELOG.md)", "](LICENSE)"} {
		if !bytes.Contains(readme, []byte(kept)) {
			t.Errorf("the README has lost its link %s", kept)
		}
	}
}

// checkLinks checks our own pages in an archive's folder.
func checkLinks(t *testing.T, folder fs.FS) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, err := fs.Glob(folder, pattern)
		if len(pages) == 0 {
			t.Errorf("the archive has no %s: %v", pattern, err)
		}
		for _, page := range pages {
			if err := links.Check(folder, page); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestZip(t *testing.T) {
	archive, err := packZip("folder", contents{"bin/tool": {source: "main.go", mode: 0o755}})
	must(t, err)
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	must(t, err)
	got, err := fs.ReadFile(r, "folder/bin/tool")
	must(t, err)
	if string(got) != read(t, "main.go") || r.File[0].Mode() != 0o755 {
		t.Errorf("it holds %d bytes with mode %v", len(got), r.File[0].Mode())
	}
}

func TestAModuleNeedsALicence(t *testing.T) {
	root, files := t.TempDir(), contents{}
	inner := filepath.Join(root, "inner")
	must(t, os.Mkdir(inner, 0o777))
	write(t, root, "NOTICE", "")
	write(t, inner, "license.go", "")
	if files.addLicencesOf("m", root, inner) == nil {
		t.Error("a notice or a source file passed for a licence")
	}
	write(t, inner, "LICENSE.txt", "")
	must(t, files.addLicencesOf("m", root, inner))
	if len(files) != 2 || files["licenses/m/NOTICE"].source == "" || files["licenses/m/inner/LICENSE.txt"].source == "" {
		t.Errorf("it found %v", files)
	}
}
