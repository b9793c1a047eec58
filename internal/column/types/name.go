package types

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/evaltype"
)

// Name spells a type for people, without nullability or metadata.
func Name(t arrow.DataType) string { return spell(t, false) }

// spell marks nullable children with "?" if marks is set.
func spell(t arrow.DataType, marks bool) string {
	child := func(f arrow.Field) string { return spellField(f, marks) }
	switch t := t.(type) {
	case *arrow.StringType:
		return "string"
	case *arrow.LargeStringType:
		return "large_string"
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return fmt.Sprintf("timestamp[%s, %s]", t.Unit, t.TimeZone)
		}
	case *arrow.DictionaryType:
		return "dictionary<" + spell(t.ValueType, marks) + ">"
	case *arrow.StructType:
		parts := make([]string, t.NumFields())
		for i, f := range t.Fields() {
			parts[i] = f.Name + ": " + child(f)
		}
		return "struct<" + strings.Join(parts, ", ") + ">"
	case *arrow.MapType:
		return "map<" + child(t.KeyField()) + ", " + child(t.ItemField()) + ">"
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("fixed_size_list<%s>[%d]", child(t.ElemField()), t.Len())
	case arrow.ListLikeType:
		return t.Name() + "<" + child(t.ElemField()) + ">"
	}
	return fmt.Sprint(t)
}

func spellField(f arrow.Field, marks bool) string {
	if marks && f.Nullable {
		return spell(f.Type, marks) + "?"
	}
	return spell(f.Type, marks)
}

// Signature spells a function, as in "head(key (id int64?), rows {v float64?}, const n int64) -> ...".
// A "?" marks what may be null, brackets what may be left out, and "..." what may be repeated.
func Signature(f abi.Function) string {
	var params []string
	if len(f.Key) > 0 {
		params = append(params, "key ("+strings.Join(declaredAll("", f.Key), ", ")+")")
	}
	for i, rows := range []*abi.Field{f.Input, f.Right, f.Initial} {
		if rows != nil {
			params = append(params, []string{"rows ", "right ", "initial "}[i]+declaredRows(*rows))
		}
	}
	params = append(params, declaredAll("", f.Args)...)
	params = append(params, declaredAll("const ", f.Constants)...)
	result := declared(f.Result)
	// An eval type from a later release has no traits here. If it takes rows, it is shown as giving them.
	if traits, known := evaltype.Of(f.EvalType); traits.EmitsRows() || !known && f.Input != nil {
		result = declaredRows(f.Result)
	}
	return f.Name + "(" + strings.Join(params, ", ") + ") -> " + result
}

func declaredRows(f abi.Field) string {
	if f.Format != "+s" {
		return declared(f)
	}
	return "{" + strings.Join(declaredAll("", f.Children), ", ") + "}"
}

func declaredAll(prefix string, fields []abi.Field) []string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = prefix + strings.TrimSpace(f.Name+" "+declared(f))
		if f.Repeated {
			parts[i] += "..."
		} else if f.Optional {
			parts[i] = "[" + parts[i] + "]"
		}
	}
	return parts
}

func declared(f abi.Field) string {
	if f.Format == abi.AnyFormat {
		return "any"
	}
	field, err := FromField(f)
	if err != nil {
		return fmt.Sprintf("unknown(%q)", f.Format)
	}
	return spellField(field, true)
}
