package udf

import (
	"strings"

	"github.com/wasmudf/wasmudf/guests/go/internal/arrays"
)

// Field is the name and type of a column, or of a child of one.
type Field struct {
	Name string
	// Format is the type, as a format string of docs/reference/abi.md: "l" is int64, and "d:10,2" a decimal.
	Format   string
	Nullable bool
	// KeysSorted says of a map that each row's keys ascend.
	KeysSorted bool
	// Children are a struct's fields, a list's item, or a map's struct of key and value.
	Children []Field
	// Metadata is pairs of key and value.
	Metadata [][2]string
}

// String gives the name and the type, as in "tags: list<item: string>".
func (f Field) String() string {
	_, name := arrays.Describe(f.Format)
	if name == "" {
		name = `"` + f.Format + `"`
	}
	if len(f.Children) > 0 {
		name += "<" + list(f.Children) + ">"
	}
	return f.Name + ": " + name
}

// Schema is the fields of a batch's columns. Names may repeat.
type Schema []Field

// Index is the place of the first field with that name, or -1.
func (s Schema) Index(name string) int {
	for i := range s {
		if s[i].Name == name {
			return i
		}
	}
	return -1
}

// String lists the fields, as in "(id: int64, name: string)".
func (s Schema) String() string { return "(" + list(s) + ")" }

func list(fields []Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = f.String()
	}
	return strings.Join(parts, ", ")
}
