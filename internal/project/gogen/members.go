package gogen

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"strings"
)

// skipTag, as a field's udf tag, hides the field.
const skipTag = "-"

// member is a struct field that stands for a column, an Arrow field or a state variable.
type member struct {
	name     string
	selector string // as in ".Base.ID"
	typ      types.Type
	options  options
}

func newMember(field *types.Var, tag string) (member, error) {
	name, rest, _ := strings.Cut(reflect.StructTag(tag).Get("udf"), ",")
	if strings.Contains(name, "=") {
		return member{}, fmt.Errorf("field %s: a tag starts with the name, so put a comma before %s", field.Name(), name)
	}
	o, err := parseOptions(rest)
	if err != nil {
		return member{}, fmt.Errorf("field %s: %w", field.Name(), err)
	}
	return member{cmp.Or(name, snakeCase(field.Name())), "." + field.Name(), field.Type(), o}, nil
}

var errNoExportedFields = errors.New("has no exported fields")

// membersOf lists the exported fields of a struct. Those of an embedded struct count as its own,
// unless a tag names it.
func membersOf(t types.Type) ([]member, error) {
	members, _, err := nesting{}.fieldsOf(t)
	return members, err
}

// fieldsOf also lists the fields that are left out only because they are not exported.
func (in nesting) fieldsOf(t types.Type) (members []member, hidden []*types.Var, err error) {
	s := t.Underlying().(*types.Struct)
	for i := range s.NumFields() {
		field := s.Field(i)
		m, err := newMember(field, s.Tag(i))
		if err != nil {
			return nil, nil, err
		}
		tagged := reflect.StructTag(s.Tag(i)).Get("udf") != ""
		switch {
		case m.name == skipTag:
		case field.Embedded() && !tagged && isStruct(m.typ) && columnItem(m.typ) == nil && !in.isMarshaled(m.typ, nil):
			inner, innerHidden, err := in.fieldsOf(m.typ)
			if err != nil {
				return nil, nil, err
			}
			hidden = append(hidden, innerHidden...)
			for _, promoted := range inner {
				if field.Exported() { // otherwise it may be in another package, and is reached by promotion
					promoted.selector = m.selector + promoted.selector
				}
				members = append(members, promoted)
			}
		case field.Exported():
			members = append(members, m)
		case tagged:
			return nil, nil, fmt.Errorf("field %s has a udf tag but is not exported: start its name with a capital", field.Name())
		default:
			hidden = append(hidden, field.Origin())
		}
	}
	if len(hidden) > 0 && len(members) == 0 {
		return nil, nil, fmt.Errorf("%s %w", show(t), errNoExportedFields)
	}
	var names, selectors []string
	for _, m := range members {
		names, selectors = append(names, m.name), append(selectors, m.selector[1:])
	}
	if name := cmp.Or(firstRepeat(names), firstRepeat(selectors)); name != "" {
		return nil, nil, fmt.Errorf("%s has two fields named %s", show(t), name)
	}
	return members, hidden, nil
}

// isStruct reports whether t is a struct of fields, which a value such as a time.Time is not.
func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok && namedCodecs[valueName(t)] == nil
}
