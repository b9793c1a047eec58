package gogen

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/wasmudf/wasmudf/abi"
)

// variableKinds has, by qualified name, what declares a field of each of the SDK's state types. It
// adds the variable to the manifest, attaches it at bind time, and returns its backing in package glue.
var variableKinds = map[string]func(g *function, self string, m member) (string, error){
	udfPath + ".Value": declareValue,
}

// declareVariables declares the state fields of self, exported or not. Its other fields are the
// user's own.
func (g *function) declareVariables(self string, t types.Type) (backings []string, err error) {
	s := t.Underlying().(*types.Struct)
	var names []string
	for i := range s.NumFields() {
		field := s.Field(i)
		declare := variableKinds[qualifiedName(field.Type())]
		if declare == nil {
			if holdsVariable(field.Type(), nil) {
				return nil, fmt.Errorf("field %s: a state variable must be a field of the struct itself, not behind a pointer or inside another type", field.Name())
			}
			continue
		}
		m, err := newMember(field, s.Tag(i))
		if err != nil {
			return nil, err
		}
		if m.name == skipTag {
			continue
		}
		backing, err := declare(g, self, m)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name(), err)
		}
		names, backings = append(names, m.name), append(backings, backing)
	}
	if name := firstRepeat(names); name != "" {
		return nil, fmt.Errorf("two state variables are named %s", name)
	}
	return backings, nil
}

// holdsVariable finds state types where they would not be attached, and so would be shared by all
// keys and never stored.
func holdsVariable(t types.Type, outer []types.Type) bool {
	if variableKinds[qualifiedName(t)] != nil {
		return true
	}
	if slices.Contains(outer, t) {
		return false
	}
	outer = append(outer, t)
	switch u := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return holdsVariable(u.Elem(), outer)
	case *types.Struct:
		for field := range u.Fields() {
			if holdsVariable(field.Type(), outer) {
				return true
			}
		}
	}
	return false
}

func declareValue(g *function, self string, m member) (string, error) {
	item := typeArgs(m.typ, udfPath+".Value")[0]
	if p, ok := item.Underlying().(*types.Pointer); ok {
		return "", fmt.Errorf("a Value can always be absent: use udf.Value[%s]", show(p.Elem()))
	}
	c, err := codecFor(item, m.options)
	if err != nil {
		return "", err
	}
	if c.field().Nullable {
		return "", fmt.Errorf("a Value of %s would hold nothing", show(item))
	}
	name := g.typeName(item)
	backing := g.field("variable", "_glue.Value["+name+"]")
	g.line("%s.Attach(&%s%s, _c, %d, func(_e *_glue.Encoder, _v %s) {", backing, self, m.selector, len(g.manifest.State), name)
	c.encode(g, "_v")
	g.line("}, func(_d *_glue.Decoder) (_v %s) {", name)
	c.decode(g, "_v")
	g.line("return _v\n})")
	g.manifest.State = append(g.manifest.State, abi.Variable{Name: m.name, Kind: abi.ValueVariable, Value: c.field()})
	return backing, nil
}
