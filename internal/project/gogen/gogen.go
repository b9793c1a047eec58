// Package gogen reads the marked functions of a Go package, and writes the glue that makes it a
// guest.
//
// A shape (shape_*.go) recognises the signatures of an eval type and writes its loop. A codec
// (codec_*.go) writes the statements that move one Go type from and to Arrow arrays and state.
// Those statements go straight into the loop, however deep the type nests: calls are slow in a guest.
package gogen

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"

	"github.com/wasmudf/wasmudf/abi"
)

// Import paths of the SDK.
const (
	SDKModule = "github.com/wasmudf/wasmudf"
	GluePath  = SDKModule + "/guests/go/glue"
	udfPath   = SDKModule + "/guests/go/udf"
)

// FileName is the name that the glue must have in the user's package. The SDK knows it, and leaves
// it out when it looks for the line of a panic.
const FileName = "wasmudf_glue.go"

// Package is a package without type errors, parsed with its comments.
type Package struct {
	// Module is the path of its Go module.
	Module string
	Fset   *token.FileSet
	Files  []*ast.File
	Types  *types.Package
	Info   *types.Info
	// Volatile names the functions that were found to be so. Their directives have the last word.
	Volatile map[string]bool
}

// Guest is what Generate makes of a package.
type Guest struct {
	Manifest abi.Manifest
	// Exports are the names in the package of the manifest's functions.
	Exports []string
	// Source is the file to add to the package.
	Source []byte
	// NeedsZones says that a type names a time zone, so the module must have their database.
	NeedsZones bool
}

// Generate writes the glue for pkg. Its error lists every function that is at fault, for the author.
func Generate(pkg Package) (*Guest, error) {
	exports, errs := findExports(pkg)
	if len(exports) == 0 && len(errs) == 0 {
		return nil, fmt.Errorf("package %s exports no function: put the line %s right above each function to export",
			pkg.Types.Name(), directive)
	}

	var guest Guest
	out := newFile(pkg)
	byName := map[string]*export{}
	for _, e := range exports {
		fail := func(err error) {
			errs = append(errs, fmt.Errorf("%s: %s: %w", pkg.position(e.object.Pos()), e.object.Name(), err))
		}
		if other := byName[e.name]; other != nil {
			fail(fmt.Errorf("the name %s is taken by %s at %s: give one of them another with %s name=NAME",
				e.name, other.object.Name(), pkg.position(other.object.Pos()), directive))
			continue
		}
		byName[e.name] = e

		g := out.function(e)
		if err := cmp.Or(generate(g), g.checkDirective()); err != nil {
			fail(err)
			continue
		}
		if g.manifest.Volatile == nil && pkg.Volatile[e.object.Name()] {
			g.manifest.Volatile = new(true)
		}
		out.add(g)
		guest.Exports = append(guest.Exports, e.object.Name())
		guest.Manifest.Functions = append(guest.Manifest.Functions, g.manifest)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}

	manifest, err := json.Marshal(guest.Manifest)
	if err != nil {
		return nil, err
	}
	if guest.Source, err = out.source(manifest); err != nil {
		return nil, fmt.Errorf("wasmudf generated bad code, which is a bug: %w", err)
	}
	guest.NeedsZones = out.needsZones
	return &guest, nil
}

// position gives file:line, relative to the working directory if the file lies under it.
func (p Package) position(pos token.Pos) string {
	at := p.Fset.Position(pos)
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, at.Filename); err == nil && filepath.IsLocal(rel) {
			at.Filename = rel
		}
	}
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}
