package python

import (
	"iter"
	"strings"
)

func topOf(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

// prefixes yields a, a.b and a.b.c for a.b.c.
func prefixes(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, r := range name + "." {
			if r == '.' && !yield(name[:i]) {
				return
			}
		}
	}
}

func slashed(module string) string { return strings.ReplaceAll(module, ".", "/") }

// spellings gives the files that may be a module, in Python's order.
func spellings(module string) []string {
	return []string{slashed(module) + "/__init__.py", slashed(module) + ".py"}
}

func moduleName(file string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file, srcFolder), ".py"), "/__init__")
	return strings.ReplaceAll(name, "/", ".")
}

func (f files) find(folder, module string) string {
	for _, file := range spellings(module) {
		if _, ok := f[folder+file]; ok {
			return folder + file
		}
	}
	return ""
}

func (f files) hasFolder(folder string) bool {
	for name := range f {
		if len(name) > len(folder) && name[len(folder)] == '/' && strings.HasPrefix(name, folder) {
			return true
		}
	}
	return false
}
