package gogen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// checkHiddenFields refuses an aggregate that plainly needs an unexported field to outlast a phase.
// A cache or a buffer passes, because whoever reads one also fills it.
func (g *function) checkHiddenFields(partial codec, add, merge, result *types.Func) error {
	hidden := hiddenFields(partial)
	if len(hidden) == 0 {
		return nil
	}
	added, merged, finished, ofLater := g.pkg.usesOf(add), g.pkg.usesOf(merge), g.pkg.usesOf(result), g.pkg.readsOfLater(merge)
	for _, field := range hidden {
		var reader string
		switch {
		case field.Name() == "_":
			continue
		case field.Pkg() != g.pkg.Types:
			return fmt.Errorf("a type of package %s has the unexported field %s, which is not kept in a partial: %s",
				field.Pkg().Name(), field.Name(), marshalAdvice)
		case !added.written[field]:
			continue
		case ofLater[field] || merged.onlyReads(field):
			reader = merge.Name()
		case finished.onlyReads(field):
			reader = result.Name()
		default:
			continue
		}
		return fmt.Errorf("field %s is filled by Add and read by %s, but only exported fields are kept between them: "+
			"start its name with a capital, or if it may be lost tag it `udf:%q`", field.Name(), reader, skipTag)
	}
	return nil
}

// fieldUses says what some code does with struct fields, in any value of their types.
type fieldUses struct{ mentioned, written map[*types.Var]bool }

func (u fieldUses) onlyReads(field *types.Var) bool { return u.mentioned[field] && !u.written[field] }

// usesOf reads fn, and the functions of the package that it leads to.
func (p Package) usesOf(fn *types.Func) fieldUses {
	uses, seen := fieldUses{map[*types.Var]bool{}, map[*types.Var]bool{}}, map[*types.Func]bool{}
	var follow func(*types.Func)
	follow = func(fn *types.Func) {
		if seen[fn] {
			return
		}
		seen[fn] = true
		for node := range ast.Preorder(p.bodyOf(fn)) {
			if id, ok := node.(*ast.Ident); ok {
				switch object := p.Info.Uses[id].(type) {
				case *types.Func:
					follow(object.Origin())
				case *types.Var:
					uses.mentioned[object.Origin()] = true
				}
			}
			for _, target := range p.mayWrite(node) {
				for _, v := range p.pathOf(target) {
					uses.written[v] = true
				}
			}
		}
	}
	follow(fn.Origin())
	return uses
}

// readsOfLater finds the fields that Merge takes straight from its parameter. It finds none if
// something may have filled them first.
func (p Package) readsOfLater(merge *types.Func) map[*types.Var]bool {
	later, read := merge.Origin().Signature().Params().At(0), map[*types.Var]bool{}
	assigned := map[*types.Var]bool{}
	note := func(set map[*types.Var]bool, e ast.Expr) {
		if path := p.pathOf(e); len(path) > 0 && path[0] == later {
			set[path[len(path)-1]] = true
		}
	}
	otherUses := 0
	for node := range ast.Preorder(p.bodyOf(merge.Origin())) {
		switch node := node.(type) {
		case *ast.Ident:
			if p.Info.Uses[node] == later {
				otherUses++
			}
		case *ast.SelectorExpr:
			if _, isField := p.Info.Uses[node.Sel].(*types.Var); isField {
				note(read, node)
				if id, ok := node.X.(*ast.Ident); ok && p.Info.Uses[id] == later {
					otherUses--
				}
			}
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				note(assigned, target)
			}
		}
	}
	for field := range read {
		read[field] = otherUses == 0 && !assigned[field]
	}
	return read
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

// mayWrite lists what node assigns to, or takes the address of.
func (p Package) mayWrite(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.KeyValueExpr:
		return []ast.Expr{node.Key}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return []ast.Expr{node.X}
		}
	case *ast.SliceExpr:
		if _, isArray := p.Info.TypeOf(node.X).Underlying().(*types.Array); isArray {
			return []ast.Expr{node.X}
		}
	case *ast.SelectorExpr:
		if s := p.Info.Selections[node]; s != nil && s.Kind() == types.MethodVal && hasPointerReceiver(s.Obj().(*types.Func)) && !isPointer(s.Recv()) {
			return []ast.Expr{node.X}
		}
	}
	return nil
}

// pathOf lists the variable and the fields in an expression such as a.b[i].c.
func (p Package) pathOf(e ast.Expr) []*types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := p.Info.Uses[e].(*types.Var); ok {
			return []*types.Var{v.Origin()}
		}
	case *ast.SelectorExpr:
		return append(p.pathOf(e.X), p.pathOf(e.Sel)...)
	case *ast.IndexExpr:
		return p.pathOf(e.X)
	case *ast.StarExpr:
		return p.pathOf(e.X)
	}
	return nil
}
