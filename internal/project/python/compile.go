package python

import (
	"context"
	"maps"
	"path"
	"strings"
)

// compiled is what wasmudf.guest._imports says of a file.
type compiled struct {
	Error    string
	Bytecode []byte
	Imports  []imported
	// Script is set if the file tests for __main__, and Declares if its import uses a name such as udf.
	Script, Declares bool
}

type imported struct {
	Name string
	Line int
	// Member marks a name within a module, which may be no module. Lazy marks an import in a function,
	// and Optional one that the code does without.
	Member, Lazy, Optional bool
}

// compileBytes is about how much source one step takes.
const compileBytes = 1 << 20

// compile adds to g.compiled those of the .py files that it lacks.
func (g *graph) compile(ctx context.Context, from files) error {
	var groups []files
	size := compileBytes
	for _, name := range from.paths() {
		if _, done := g.compiled[name]; done || path.Ext(name) != ".py" {
			continue
		}
		if size >= compileBytes {
			groups, size = append(groups, files{}), 0
		}
		groups[len(groups)-1][name] = from[name]
		size += len(from[name])
	}
	for _, group := range groups {
		reply, err := g.steps.ask(ctx, request{Step: "compile", Files: group.paths()}, group)
		if err != nil {
			return err
		}
		maps.Copy(g.compiled, reply.Compiled)
	}
	return nil
}

// packed gives the module's files, besides the fixed ones. Source stays beside its bytecode, for tracebacks.
func (g *graph) packed() files {
	all := joined(g.site, g.carried)
	for name, c := range g.compiled {
		if _, ok := all[name]; c.Bytecode != nil && (ok || strings.HasPrefix(name, sdkFolder)) {
			folder, file := path.Split(name)
			all[folder+"__pycache__/"+strings.TrimSuffix(file, ".py")+".cpython-313.pyc"] = c.Bytecode
		}
	}
	return all
}
