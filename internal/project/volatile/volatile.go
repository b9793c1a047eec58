// Package volatile finds the Go functions whose results can depend on more than their arguments.
//
// It makes a graph of what each function, variable and type mentions, and looks for a path to a
// source: the clock, random numbers, or a generator or counter that outlives a call. Whoever
// mentions a function is taken to call it, so function values need no tracking. A variable leads to
// the statements that fill it, and a type to those of its methods that an interface is asked for.
//
// The standard library is known by a table, and not read. That keeps the work small, and keeps out
// the clock and seeds that the runtime, maps, pools and logs use for themselves.
package volatile

import (
	"go/ast"
	"go/types"
)

// Version is part of the key of cached builds. Raise it with any change to what Find gives.
const Version = "2"

// Package is type-checked source.
type Package struct {
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
}

// Find says which of a guest's exports are volatile. pkgs are the guest and all that it imports, at
// any depth, but for the standard library and the SDK.
func Find(pkgs []Package, exports []types.Object) []bool {
	g := read(pkgs)
	roots := []edge{{to: g.startUp, how: runsOnce}}
	for _, export := range exports {
		roots = append(roots, edge{to: g.entry(export)})
	}
	g.linkVariables(reach(roots...))

	found := make([]bool, len(exports))
	for i := range exports {
		found[i] = reach(roots[1+i])[g.source] != 0
	}
	return found
}

// entry leads to what the glue calls. For a type, that is the methods of a mergeable aggregate: a
// stateful function is volatile whatever it calls.
func (g *graph) entry(export types.Object) *node {
	n := &node{}
	n.link(g.object(export))
	if _, ok := export.(*types.TypeName); ok {
		for _, name := range []string{"Add", "Merge", "Result"} {
			if method, _, _ := types.LookupFieldOrMethod(export.Type(), true, export.Pkg(), name); method != nil {
				n.link(g.object(method))
			}
		}
	}
	return n
}
