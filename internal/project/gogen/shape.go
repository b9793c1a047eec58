package gogen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// shape is a family of function signatures with one loop. No signature fits two shapes.
type shape struct {
	// title and example describe it in messages.
	title, example string
	// takes and gives say whether the parameters and the result are of this shape's forms.
	takes, gives func(*signature) bool
	// generate checks the rest, fills in the manifest and writes the glue.
	generate func(*function, *signature) error
}

// shapes are added by their own files.
var shapes []shape

func takes(forms ...form) func(*signature) bool {
	return func(s *signature) bool { return slices.Contains(forms, s.takes()) }
}

// starts looks only at the first parameter.
func starts(f form) func(*signature) bool {
	return func(s *signature) bool { return s.leading(f) > 0 }
}

func gives(f form) func(*signature) bool {
	return func(s *signature) bool { return s.result.form == f && s.extra == 0 }
}

// generate infers the shape of g's export, and writes its glue.
func generate(g *function) error {
	fn, ok := g.export.object.(*types.Func)
	if !ok {
		return generateType(g)
	}
	sig, err := newSignature(fn.Signature())
	if err != nil {
		return err
	}
	var near []shape
	for _, s := range shapes {
		if !s.takes(sig) {
			continue
		}
		if s.gives(sig) {
			return withShapes(s.generate(g, sig), s)
		}
		near = append(near, s)
	}
	switch {
	case sig.result.form == noForm:
		err = errors.New("it returns no value")
	case sig.extra > 0:
		err = errors.New("it returns several values: return one struct, and perhaps an error after it")
	default:
		err = fmt.Errorf("no eval type gives %s for these parameters", show(sig.result.typ))
	}
	return withShapes(err, near...)
}

// generateType is generate for a type, whose methods tell its shape.
func generateType(g *function) error {
	t, ok := types.Unalias(g.export.object.Type()).(*types.Named)
	has := func(name string) bool { return g.methodOf(t, name) != nil }
	var err error
	switch {
	case !ok || !isStruct(t) || t.TypeParams().Len() > t.TypeArgs().Len():
		err = errors.New("an exported type must be a struct without type parameters")
	case has("Rows"):
		return withShapes(generateStateful(g, t), statefulShape)
	case has("Add") || has("Merge") || has("Result"):
		return withShapes(generateMergeable(g, t), mergeableShape)
	default:
		err = errors.New("it has no method Rows, Add, Merge or Result")
	}
	return withShapes(err, statefulShape, mergeableShape)
}

// methodOf returns the method of t or of a pointer to it, or nil.
func (g *function) methodOf(t types.Type, name string) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, true, g.pkg.Types, name)
	method, _ := object.(*types.Func)
	return method
}

// withShapes adds the nearest valid shapes to an error.
func withShapes(err error, near ...shape) error {
	if err == nil {
		return nil
	}
	var b strings.Builder
	for _, s := range near {
		fmt.Fprintf(&b, "\n\t%s is %s", s.title, s.example)
	}
	return fmt.Errorf("%w%s", err, b.String())
}
