package gogen

import (
	"errors"
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// mergeableShape is the shape of a type, so it is not among the shapes of functions.
var mergeableShape = shape{
	title: "a mergeable aggregate",
	example: "a struct T, whose exported fields are the partial result, with these methods:\n" +
		"\t\tfunc (t *T) Add(a A, b B), or Add(a udf.Column[A], b udf.Column[B])\n" +
		"\t\tfunc (t *T) Merge(later T)\n" +
		"\t\tfunc (t *T) Result() R",
}

// mergeable is a mergeable aggregate whose glue is being written.
type mergeable struct {
	*function
	add, merge *signature
	args       []arg
	constants  []constant
	partial    codec
	// partials is the output of every phase but the last, and values of that.
	partials, values *result
}

func generateMergeable(g *function, t *types.Named) error {
	g.manifest.EvalType = abi.MergeableAgg
	partial, err := partialCodec(t)
	if err != nil {
		return err
	}
	g.manifest.Partial = new(partial.field())
	m := &mergeable{function: g, partial: partial, partials: g.newOutput(partial, false)}

	add, err := m.declareMethod("Add", m.declareAdd)
	if err != nil {
		return err
	}
	merge, err := m.declareMethod("Merge", m.declareMerge)
	if err != nil {
		return err
	}
	result, err := m.declareMethod("Result", m.declareResult)
	if err != nil {
		return err
	}
	if err := g.checkHiddenFields(partial, add, merge, result); err != nil {
		return err
	}
	m.task()
	return nil
}

func (m *mergeable) declareMethod(name string, declare func(*types.Func, *signature) error) (*types.Func, error) {
	method := m.methodOf(m.partial.goType(), name)
	if method == nil {
		return nil, fmt.Errorf("it has no method %s", name)
	}
	sig, err := newSignature(method.Signature())
	if err == nil {
		err = declare(method, sig)
	}
	if err != nil {
		return nil, fmt.Errorf("method %s: %w", name, err)
	}
	return method, nil
}

// checkChanges is for a method whose whole effect is on its receiver.
func checkChanges(method *types.Func, sig *signature) error {
	if sig.result.form != noForm {
		return errors.New("it must change its receiver, and return nothing or an error")
	}
	if !hasPointerReceiver(method) {
		return errors.New("its receiver must be a pointer, or its changes are lost")
	}
	return nil
}

func (m *mergeable) declareAdd(method *types.Func, sig *signature) (err error) {
	if err := checkChanges(method, sig); err != nil {
		return err
	}
	for _, p := range sig.params {
		if p.form != plainForm && p.form != columnForm {
			return fmt.Errorf("parameter %s must be a value or a udf.Column, not %s", p.name, show(p.typ))
		}
		if p.form != sig.params[0].form {
			return errors.New("it mixes columns with values: make them all columns, or all values, and give constants to Result")
		}
	}
	m.add, m.manifest.WholeGroups = sig, sig.takes() == columnForm
	m.args, err = m.newArgs(sig.params)
	return err
}

func (m *mergeable) declareMerge(method *types.Func, sig *signature) error {
	if err := checkChanges(method, sig); err != nil {
		return err
	}
	t := m.partial.goType()
	if len(sig.params) != 1 || !types.Identical(sig.params[0].typ, t) && !types.Identical(sig.params[0].typ, types.NewPointer(t)) {
		return fmt.Errorf("it must take only the later partial, as %s or *%[1]s", show(t))
	}
	m.merge = sig
	return nil
}

func (m *mergeable) declareResult(_ *types.Func, sig *signature) (err error) {
	if !gives(plainForm)(sig) {
		return errors.New("it must return one value, and perhaps an error after it")
	}
	for _, p := range sig.params {
		if p.form != plainForm {
			return fmt.Errorf("parameter %s must be a constant, not %s: columns go to Add", p.name, show(p.typ))
		}
	}
	if m.constants, err = m.declare(m.args, sig.params); err != nil {
		return err
	}
	m.values, err = m.valueResult(sig)
	return err
}
