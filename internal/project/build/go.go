package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/wasmudf/wasmudf/internal/project/gogen"
	"github.com/wasmudf/wasmudf/internal/project/volatile"
)

// goFlags keep paths and version control out of the module. Loading uses them too, so that it
// compiles the guest's imports once for both steps.
var goFlags = []string{"-trimpath", "-buildvcs=false"}

// mainFolder is where the generated main package seems to be, under the guest's folder.
const mainFolder = "wasmudf_main"

func goToolchain(context.Context) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("building a Go guest needs the go command, which is not on PATH: install Go from https://go.dev/dl, or use a .wasm file that is already built")
	}
	return nil
}

func goGuest(ctx context.Context, dir string) ([]byte, error) {
	if err := goToolchain(ctx); err != nil {
		return nil, err
	}
	guest, glue, err := loadGo(ctx, dir)
	if err != nil {
		return nil, err
	}
	source := gogen.Package{Module: guest.Module.Path, Fset: guest.Fset, Files: guest.Syntax, Types: guest.Types, Info: guest.TypesInfo}
	generated, err := gogen.Generate(source)
	if err != nil {
		return nil, err
	}

	// Go names a compiled package by a hash that covers its source, its imports and the toolchain.
	// go.mod adds settings that only the linker sees.
	goMod, err := os.ReadFile(guest.Module.GoMod)
	if err != nil {
		return nil, err
	}
	_, files := addedFiles(guest, generated)
	inputs := []string{filepath.Base(guest.ExportFile), filepath.Base(glue.ExportFile), string(goMod), os.Getenv("GOFLAGS"), fmt.Sprint(files), volatile.Version}
	return builds.Cached(inputs, func() ([]byte, error) {
		// The inputs settle this too, so an unchanged guest is spared it.
		if source.Volatile, err = findVolatile(ctx, dir, guest, generated.Exports); err != nil {
			return nil, err
		}
		if generated, err = gogen.Generate(source); err != nil {
			return nil, err
		}
		return linkWithZones(ctx, dir, guest, generated)
	})
}

// addedFiles gives the files that make the package a program, and the package to build.
func addedFiles(guest *packages.Package, generated *gogen.Guest) (target string, files map[string]string) {
	files, target = map[string]string{gogen.FileName: string(generated.Source)}, "."
	switch {
	case guest.Name != "main":
		target = "./" + mainFolder
		files[filepath.Join(mainFolder, "main.go")] = fmt.Sprintf("package main\n\nimport _ %q\n\nfunc main() {}\n", guest.PkgPath)
	case guest.Types.Scope().Lookup("main") == nil:
		files[gogen.FileName] += "\nfunc main() {}\n"
	}
	return target, files
}

func loadPackages(ctx context.Context, dir string, patterns ...string) ([]*packages.Package, error) {
	return packages.Load(&packages.Config{
		Context: ctx, Dir: dir, Env: goEnv(dir), BuildFlags: goFlags,
		Mode: packages.NeedName | packages.NeedModule | packages.NeedImports | packages.NeedExportFile |
			packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
	}, patterns...)
}

// loadGo compiles and type-checks the package in dir, and the SDK that its module resolves.
func loadGo(ctx context.Context, dir string) (guest, glue *packages.Package, err error) {
	loaded, loadErr := loadPackages(ctx, dir, ".", gogen.GluePath)
	for _, pkg := range loaded {
		if pkg.ID == gogen.GluePath {
			glue = pkg
		} else {
			guest = pkg
		}
	}

	if guest != nil && guest.Module != nil && (glue == nil || glue.Module == nil) {
		return nil, nil, fmt.Errorf("module %s can't import the wasmudf SDK: in its folder, run\n"+
			"\tgo mod edit -require=%s@v0.0.0 -replace=%[2]s=PATH\n"+
			"where PATH is a clone of wasmudf, or ./"+sdkFolder+"/go for a copy that each build refreshes", guest.Module.Path, gogen.SDKModule)
	}
	if loadErr == nil && guest != nil && glue != nil && guest.Module != nil && len(guest.Errors)+len(glue.Errors) == 0 {
		return guest, glue, nil
	}
	// The go command words it best.
	if _, err := runGo(ctx, dir, "build", ".", gogen.GluePath); err != nil {
		return nil, nil, err
	}
	errs := []error{fmt.Errorf("can't load %s as a package of a Go module", dir), loadErr}
	for _, pkg := range loaded {
		for _, err := range pkg.Errors {
			errs = append(errs, err)
		}
	}
	return nil, nil, errors.Join(errs...)
}

// linkGo builds target as if dir also held files.
func linkGo(ctx context.Context, dir, target string, files map[string]string, flags ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "wasmudf-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	replace := map[string]string{}
	for name, text := range files {
		path := filepath.Join(scratch, filepath.Base(name))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
		replace[filepath.Join(dir, name)] = path
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return nil, err
	}
	overlayFile, module := filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "guest.wasm")
	if err := os.WriteFile(overlayFile, overlay, 0o600); err != nil {
		return nil, err
	}
	flags = append(flags, "-buildmode=c-shared", "-overlay", overlayFile, "-o", module, target)
	if _, err := runGo(ctx, dir, "build", flags...); err != nil {
		return nil, err
	}
	return os.ReadFile(module)
}

// runGo runs a go command for the guest's platform, and gives what it prints.
func runGo(ctx context.Context, dir, verb string, args ...string) ([]byte, error) {
	cmd := command(ctx, dir, "go", slices.Concat([]string{verb}, goFlags, args)...)
	cmd.Env = goEnv(dir)
	return output(cmd)
}

func goEnv(dir string) []string {
	return append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOPACKAGESDRIVER=off", "PWD="+dir)
}
