package gogen

import (
	"fmt"
	"go/ast"
	"go/types"
)

// checkHiddenFields refuses an unexported field that two of the methods use, as it would not pass from one to the other.
func (g *function) checkHiddenFields(partial codec, add, merge, result *types.Func) error {
	users := map[*types.Var][]string{}
	for _, method := range []*types.Func{add, merge, result} {
		for field := range g.pkg.mentions(method) {
			users[field] = append(users[field], method.Name())
		}
	}
	for _, field := range hiddenFields(partial) {
		switch names := users[field]; {
		case field.Name() == "_":
		case field.Pkg() != g.pkg.Types:
			return fmt.Errorf("a type of package %s has the unexported field %s, which is not kept in a partial: %s",
				field.Pkg().Name(), field.Name(), marshalAdvice)
		case len(names) > 1:
			return fmt.Errorf("field %s is used by %s and by %s, but only exported fields are kept between them: "+
				"start its name with a capital, or if it may be lost tag it `udf:%q`", field.Name(), names[0], names[1], skipTag)
		}
	}
	return nil
}

// mentions finds the variables and fields in fn, and in the functions of the package that it leads to.
func (p Package) mentions(fn *types.Func) map[*types.Var]bool {
	found, seen := map[*types.Var]bool{}, map[*types.Func]bool{}
	var follow func(*types.Func)
	follow = func(fn *types.Func) {
		if seen[fn] {
			return
		}
		seen[fn] = true
		for node := range ast.Preorder(p.bodyOf(fn)) {
			id, _ := node.(*ast.Ident)
			switch object := p.Info.Uses[id].(type) {
			case *types.Func:
				follow(object.Origin())
			case *types.Var:
				found[object.Origin()] = true
			}
		}
	}
	follow(fn.Origin())
	return found
}

// bodyOf is empty for a function of another package.
func (p Package) bodyOf(fn *types.Func) *ast.BlockStmt {
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil && p.Info.Defs[decl.Name] == fn {
				return decl.Body
			}
		}
	}
	return &ast.BlockStmt{}
}
