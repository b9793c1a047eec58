package variables

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/state/stateval"
)

// Variables, and the fields of their values, are known by name. So a renamed one would start empty, with
// its data left behind or lost. Only the user can tell that from a removal and an addition, and says
// which it is by a path: "visit" is a variable, and "visit.start" a field, within any lists and maps.

// LikelyRename is the error for a path that is gone while it has data, where one like it is new.
type LikelyRename struct {
	Func, Old, New string
}

// Advise words the error, with how to say that it is a rename and how that it is none.
func (e *LikelyRename) Advise(renamed, added string) *fault.Error {
	return &fault.Error{Code: fault.ErrState, Func: e.Func, Message: fmt.Sprintf(
		"the stored state has data in %s, which is gone, while %s is new and like it; if it was renamed, give %s, and if %[2]s should start empty, %[4]s",
		e.Old, e.New, renamed, added)}
}

func (e *LikelyRename) Unwrap() error { return e.Advise("Plan.RenameVariables", "Plan.NewVariables") }
func (e *LikelyRename) Error() string { return e.Unwrap().Error() }

// named is a variable or a field: one of some siblings that have names.
type named struct {
	name  string
	kind  abi.VariableKind
	key   *abi.Field
	value abi.Field
	// stored is the variable that it is in, and is nil for one that is only declared.
	stored *variable
}

// fields gives the named parts of its value.
func (n named) fields() (fields []named) {
	for _, f := range structFields(n.value) {
		fields = append(fields, named{name: f.Name, value: f, stored: n.stored})
	}
	return fields
}

// structFields looks through lists, and maps to their values. The result shares f's memory.
func structFields(f abi.Field) []abi.Field {
	switch {
	case f.Format == "+s" || len(f.Children) == 0:
		return f.Children
	case f.Format == "+m" && len(f.Children[0].Children) == 2:
		return structFields(f.Children[0].Children[1])
	}
	return structFields(f.Children[0])
}

// like reports whether next could hold n's data, whatever either calls its fields.
func (n named) like(next named) bool {
	fits := func(from, to abi.Field) bool {
		a, errA := stateval.New(from)
		b, errB := stateval.New(to)
		if errA != nil || errB != nil {
			return false
		}
		_, err := stateval.Compare("", a, b)
		return err == nil
	}
	return n.kind == next.kind && (n.key == nil || next.key != nil && fits(*n.key, *next.key)) &&
		(fits(n.value, next.value) || fits(byPosition(n.value), byPosition(next.value)))
}

func byPosition(f abi.Field) abi.Field {
	f.Children = slices.Clone(f.Children)
	for i, child := range f.Children {
		f.Children[i] = byPosition(child)
		f.Children[i].Name = fmt.Sprint(i)
	}
	return f
}

func (m *meta) named() (all []named) {
	for _, v := range m.Variables {
		all = append(all, named{v.Name, v.Kind, v.Key, v.Values[len(v.Values)-1], v})
	}
	return all
}

func (o *Options) named() (all []named) {
	for _, v := range o.Variables {
		all = append(all, named{name: v.Name, kind: v.Kind, key: v.Key, value: v.Value})
	}
	return all
}

// paths lists those of some siblings and of all within them.
func paths(prefix string, siblings []named, into map[string]bool) map[string]bool {
	for _, n := range siblings {
		into[prefix+n.name] = true
		paths(prefix+n.name+".", n.fields(), into)
	}
	return into
}

// rename applies the run's renames. One that has been applied before changes nothing, so a command can be
// repeated. A field's paths have the new names of all that it lies in.
func (b *Batch) rename(ctx context.Context) error {
	m, o := b.meta, &b.options
	if len(o.Renamed) == 0 && len(o.New) == 0 {
		return nil
	}
	declared := paths("", o.named(), map[string]bool{})
	for _, path := range slices.Concat(slices.Sorted(maps.Values(o.Renamed)), o.New) {
		if !declared[path] {
			return fault.Errorf(fault.ErrUsage, "it has no state variable or field %.255q", path)
		}
	}
	// Outer paths are shorter, and so go first.
	olds := slices.SortedFunc(maps.Keys(o.Renamed), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(o.Renamed[a]), len(o.Renamed[b])), cmp.Compare(a, b))
	})
	for _, old := range olds {
		path, stored := o.Renamed[old], paths("", m.named(), map[string]bool{})
		switch {
		case declared[old]:
			return fault.Errorf(fault.ErrUsage, "%s cannot be renamed, as the function still has it", old)
		case !stored[old]:
		case stored[path]:
			// The new name came into use while the old one had no data.
			at := slices.IndexFunc(m.Variables, func(v *variable) bool { return v.Name == old })
			if at < 0 {
				return mismatch("%s cannot be renamed %s, as both are stored", old, path)
			}
			if live, err := b.hasData(ctx, m.Variables[at]); live || err != nil {
				return cmp.Or(err, mismatch("%s cannot be renamed %s, which is in use already", old, path))
			}
		case !m.move(old, path):
			return fault.Errorf(fault.ErrUsage, "%s cannot be renamed %s, as that would move it", old, path)
		}
	}
	return nil
}

// move reports whether the two paths are siblings. Values are encoded by position, so only the types change.
func (m *meta) move(old, path string) (moved bool) {
	var within func(prefix string, value abi.Field)
	within = func(prefix string, value abi.Field) {
		fields := structFields(value)
		for i, f := range fields {
			name, sibling := strings.CutPrefix(path, prefix)
			if prefix+f.Name != old || !sibling || strings.Contains(name, ".") {
				within(prefix+f.Name+".", f)
				continue
			}
			// An older type may have had another field of that name, since removed.
			if taken := slices.IndexFunc(fields, func(f abi.Field) bool { return f.Name == name }); taken >= 0 {
				fields[taken].Name += " (removed)"
			}
			fields[i].Name, moved = name, true
		}
	}
	for i, v := range m.Variables {
		if v.Name == old && !strings.Contains(path, ".") {
			v.Name = path
			return true
		}
		for _, value := range v.Values {
			within(v.Name+".", value)
		}
		if v.compile(i) != nil {
			return false
		}
	}
	return moved
}

// findRename looks among the siblings of what is stored and what is declared, and then within those that match.
func (b *Batch) findRename(ctx context.Context, prefix string, stored, declared []named) error {
	byName := func(siblings []named) map[string]named {
		found := make(map[string]named, len(siblings))
		for _, n := range siblings {
			found[n.name] = n
		}
		return found
	}
	was, is := byName(stored), byName(declared)
	added := slices.DeleteFunc(slices.Clone(declared), func(n named) bool {
		_, known := was[n.name]
		return known || slices.Contains(b.options.New, prefix+n.name)
	})
	for _, old := range stored {
		if err := ctx.Err(); err != nil {
			return err
		}
		if next, stays := is[old.name]; stays {
			if err := b.findRename(ctx, prefix+old.name+".", old.fields(), next.fields()); err != nil {
				return err
			}
		} else if at := slices.IndexFunc(added, old.like); at >= 0 {
			if live, err := b.hasData(ctx, old.stored); live || err != nil {
				return cmp.Or[error](err, &LikelyRename{Old: prefix + old.name, New: prefix + added[at].name})
			}
		}
	}
	return nil
}

// hasData reports whether any key has a record of v that has not expired. It may read the whole state,
// but only in a run that changes the function's variables.
func (b *Batch) hasData(ctx context.Context, v *variable) (found bool, err error) {
	err = walk(b.txn, []byte{kindData}, []byte{kindData + 1}, func(key, value []byte) (bool, error) {
		owner, own, err := b.meta.split(key, newKeyBuilders(b.options.Key))
		if err != nil || owner != v || v.Kind == abi.ListVariable && len(own) == 0 {
			return true, cmp.Or(err, ctx.Err())
		}
		r, err := readRecord(value)
		found = !r.expires || r.expiry > b.options.ProcessingTime
		return !found, err
	})
	return found, err
}
