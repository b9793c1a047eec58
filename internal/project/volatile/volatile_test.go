package volatile

import (
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// find loads packages as a guest, and judges the functions and types of theirs that choose accepts.
func find(t *testing.T, choose func(types.Object) bool, patterns ...string) map[types.Object]bool {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{
		Mode:       packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
		Env:        append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"),
		BuildFlags: []string{"-trimpath"},
	}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load:", err)
	}
	var pkgs []Package
	var exports []types.Object
	for _, pkg := range loaded {
		pkgs = append(pkgs, Package{pkg.Syntax, pkg.Types, pkg.TypesInfo})
		for _, name := range pkg.Types.Scope().Names() {
			switch object := pkg.Types.Scope().Lookup(name); object.(type) {
			case *types.Func, *types.TypeName:
				if object.Exported() && choose(object) {
					exports = append(exports, object)
				}
			}
		}
	}
	if len(exports) == 0 {
		t.Fatal("no function was chosen")
	}
	found := map[types.Object]bool{}
	for i, is := range Find(pkgs, exports) {
		found[exports[i]] = is
	}
	return found
}

func TestFunctionsAreWhatTheirNamesSay(t *testing.T) {
	ours := func(fn types.Object) bool { return fn.Pkg().Name() == "guest" }
	for fn, is := range find(t, ours, "./testdata/guest/...", "github.com/google/uuid") {
		if is != strings.HasPrefix(fn.Name(), "Volatile") {
			t.Errorf("%s: volatile is %v", fn.Name(), is)
		}
	}
}

func TestConformanceGuestAndExamplesArePure(t *testing.T) {
	const root = "github.com/wasmudf/wasmudf/"
	all := func(types.Object) bool { return true }
	for fn, is := range find(t, all, root+"guests/conformance/go", root+"examples/events", root+"examples/scrub", root+"examples/trades", root+"examples/visits") {
		if is {
			t.Errorf("%s is volatile", fn)
		}
	}
}
