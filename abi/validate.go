package abi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/wasmudf/wasmudf/internal/evaltype"
)

// These caps are not exported, so that a release can raise them.
const (
	maxManifest = 4 << 20
	maxName     = 255
	maxDepth    = 64
	// maxItems bounds the items of all lists. Two bytes of JSON can decode to hundreds in memory.
	maxItems = 100_000
)

// ParseManifest decodes a manifest and checks its shape. It does not interpret format strings, takes any
// feature in Requires, and checks only the name of a function whose eval type it does not know.
func ParseManifest(data []byte) (Manifest, error) {
	switch {
	case len(data) > maxManifest:
		return Manifest{}, fmt.Errorf("the manifest has %d bytes, and the cap is %d", len(data), maxManifest)
	case !utf8.Valid(data):
		return Manifest{}, errors.New("the manifest is not UTF-8")
	case countItems(data) > maxItems:
		return Manifest{}, fmt.Errorf("the manifest has more than %d functions, fields and variables", maxItems)
	}
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil {
		var mismatch *json.UnmarshalTypeError
		if errors.As(err, &mismatch) {
			return Manifest{}, fmt.Errorf("the manifest has an unexpected %.40s at byte %d", mismatch.Value, mismatch.Offset)
		}
		return Manifest{}, fmt.Errorf("the manifest is not JSON: %w", err)
	}
	if m.Functions == nil {
		return Manifest{}, errors.New(`the manifest has no "functions"`)
	}
	seen, mayVary := make(map[string]bool, len(m.Functions)), slices.Contains(m.Requires, OptionalArgs)
	for i := range m.Functions {
		f := &m.Functions[i]
		if !isIdentifier(f.Name) {
			return Manifest{}, fmt.Errorf("the manifest names a function %.80q, but a name is up to %d letters, digits and _, not starting with a digit", f.Name, maxName)
		}
		if seen[f.Name] {
			return Manifest{}, fmt.Errorf("the manifest declares function %s twice", f.Name)
		}
		seen[f.Name] = true
		if err := f.check(mayVary); err != nil {
			return Manifest{}, fmt.Errorf("function %s in the manifest: %w", f.Name, err)
		}
	}
	return m, nil
}

// countItems counts the items of all JSON lists in data, and each empty list as one.
func countItems(data []byte) int {
	var open []byte
	items, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[':
			items++
			open = append(open, c)
		case c == '{':
			open = append(open, c)
		case len(open) == 0:
		case c == ']' || c == '}':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	return items
}

func isIdentifier(name string) bool {
	for i, c := range name {
		letter := c == '_' || unicode.IsLetter(c)
		if !letter && (i == 0 || !unicode.IsDigit(c)) {
			return false
		}
	}
	return name != "" && len(name) <= maxName
}

func (f *Function) check(mayVary bool) error {
	want, known := evaltype.Of(f.EvalType)
	switch {
	case f.EvalType == "":
		return errors.New(`"eval_type" is missing`)
	case f.EvalType == WindowAgg:
		return fmt.Errorf("%s is never declared: any aggregate can be called with a frame", WindowAgg)
	case !known:
		return nil
	}
	for _, part := range []struct {
		key                    string
		has, allowed, required bool
	}{
		{"args", len(f.Args) > 0, !want.TakesRows, false},
		{"key", len(f.Key) > 0, want.TakesRows && want.Grouped, false},
		{"input", f.Input != nil, want.TakesRows, want.TakesRows},
		{"right", f.Right != nil, want.Paired, want.Paired},
		{"initial", f.Initial != nil, want.Initial, want.Initial},
		{"whole_groups", f.WholeGroups, want.Paired || want.Mergeable, false},
		{"partial", f.Partial != nil, want.Mergeable, want.Mergeable},
		{"state", len(f.State) > 0, want.Stateful, false},
		{"timers", f.Timers, want.Stateful, false},
	} {
		if part.required && !part.has {
			return fmt.Errorf("a %s function needs %q", f.EvalType, part.key)
		}
		if part.has && !part.allowed {
			return fmt.Errorf("a %s function takes no %q", f.EvalType, part.key)
		}
	}
	if err := cmp.Or(f.checkFields(), f.checkVarying(mayVary)); err != nil {
		return err
	}
	if want.Mergeable && (f.Partial.Format != "+s" || len(f.Partial.Children) == 0 || f.Result.Format == AnyFormat) {
		return errors.New(`"partial" must be a struct with at least one field, and "result" must have a fixed type`)
	}
	seen := make(map[string]bool, len(f.State))
	for _, v := range f.State {
		if seen[v.Name] {
			return fmt.Errorf("state variable %.80q is declared twice", v.Name)
		}
		seen[v.Name] = true
		if err := v.check(); err != nil {
			return fmt.Errorf("state variable %.80q: %w", v.Name, err)
		}
	}
	return nil
}

func (f *Function) checkFields() error {
	for _, part := range []struct {
		key    string
		fields []Field
	}{{"args", f.Args}, {"key", f.Key}, {"constants", f.Constants}, {"result", []Field{f.Result}}} {
		for i := range part.fields {
			field := part.fields[i]
			if part.key == "args" {
				field.Optional, field.Repeated = false, false // checkVarying looks at those
			}
			if err := field.check(1); err != nil {
				return fmt.Errorf("%q: %w", part.key, err)
			}
		}
	}
	for _, part := range []struct {
		key  string
		rows *Field
	}{{"input", f.Input}, {"right", f.Right}, {"initial", f.Initial}, {"partial", f.Partial}} {
		if part.rows == nil {
			continue
		}
		if err := part.rows.check(1); err != nil {
			return fmt.Errorf("%q: %w", part.key, err)
		}
	}
	// Keyword arguments find a parameter by its name.
	seen := map[string]bool{}
	for _, p := range slices.Concat(f.Args, f.Constants) {
		if p.Name != "" && seen[p.Name] {
			return fmt.Errorf("parameter %.80q is declared twice", p.Name)
		}
		seen[p.Name] = true
	}
	return nil
}

// checkVarying checks a function whose calls may differ in their number of arguments.
func (f *Function) checkVarying(allowed bool) error {
	if !slices.ContainsFunc(f.Args, Field.varies) {
		return nil
	}
	if !allowed {
		return fmt.Errorf(`an argument is optional or repeated, so "requires" must have %q`, OptionalArgs)
	}
	repeated := false
	for i, p := range slices.Concat(f.Args, f.Constants) {
		switch {
		case p.Name == "":
			return fmt.Errorf("an argument is optional or repeated, so parameter %d needs a name", i+1)
		case p.Repeated && repeated:
			return fmt.Errorf("parameter %.80q is the second that is repeated", p.Name)
		}
		repeated = repeated || p.Repeated
	}
	return nil
}

func (f Field) varies() bool { return f.Optional || f.Repeated }

func (f *Field) check(depth int) error {
	if f.varies() {
		return fmt.Errorf("field %.80q is optional or repeated, which only an argument can be", f.Name)
	}
	if depth > maxDepth {
		return fmt.Errorf("types nest more than %d deep", maxDepth)
	}
	if f.Format == "" {
		return fmt.Errorf(`field %.80q has no "format"`, f.Name)
	}
	for i := range f.Children {
		if err := f.Children[i].check(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (v *Variable) check() error {
	switch {
	case v.Name == "" || len(v.Name) > maxName:
		return fmt.Errorf("a name has 1 to %d bytes", maxName)
	case v.Kind != ValueVariable && v.Kind != ListVariable && v.Kind != MapVariable:
		return fmt.Errorf("kind %.80q is not value, list or map", v.Kind)
	case (v.Kind == MapVariable) != (v.Key != nil):
		return errors.New(`a map has a "key", and no other kind does`)
	case v.TTLMillis < 0:
		return errors.New(`"ttl_ms" is negative`)
	}
	for _, f := range []*Field{v.Key, &v.Value} {
		if f == nil {
			continue
		}
		if f.Nullable || f.Format == AnyFormat {
			return errors.New("its key and value must have fixed types that are not nullable")
		}
		if err := f.check(1); err != nil {
			return err
		}
	}
	return nil
}
