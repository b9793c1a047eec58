package wasm

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// oldCCode starts the name that the first release's C SDK gave a function's code. It exported none.
const oldCCode = "wudf__call_"

// callGraph is kept backwards. Its nodes are the functions, and then the signatures of indirect calls.
type callGraph struct {
	callers [][]uint32
	// isCode marks the functions that only an SDK's dispatcher calls.
	isCode []bool
}

// volatile lists, in order, the manifest's functions whose code can reach the clock or random numbers.
// It takes linear time, and needs bodies that have been checked.
func (m *module) volatile() (names []string) {
	var sources []uint32
	for i, im := range m.imports {
		if im.module == wasi.Module && (im.name == "clock_time_get" || im.name == "random_get") {
			sources = append(sources, uint32(i))
		}
	}
	code := m.namedCode()
	if len(sources) == 0 || len(code) == 0 {
		return nil
	}
	g := m.callGraph(code)
	// What start-up has read may be kept anywhere in memory.
	direct := g.reaching(sources, len(m.funcs))
	all := slices.ContainsFunc(m.startup, func(f uint32) bool { return direct[f] })
	reaches := g.reaching(sources, len(g.callers))
	for _, name := range slices.Sorted(maps.Keys(code)) {
		if all || reaches[code[name]] {
			names = append(names, name)
		}
	}
	return names
}

// namedCode gives the function that evaluates each of the manifest's, where the module says.
func (m *module) namedCode() map[string]uint32 {
	code := map[string]uint32{}
	for name, e := range m.exports {
		if name, ok := strings.CutPrefix(name, wire.ExportCode); ok && e.kind == kindFunc && uint64(e.index) < uint64(len(m.funcs)) {
			code[name] = e.index
		}
	}
	if len(code) > 0 {
		return code
	}
	for f, name := range namesIn(m.functionNames()) {
		if name, ok := bytes.CutPrefix(name, []byte(oldCCode)); ok && uint64(f) < uint64(len(m.funcs)) {
			code[string(name)] = f
		}
	}
	return code
}

// callGraph takes an indirect call to reach every function of its signature that has a reference.
func (m *module) callGraph(code map[string]uint32) *callGraph {
	nodes := len(m.funcs) + len(m.types)
	g := &callGraph{callers: make([][]uint32, nodes), isCode: make([]bool, nodes)}
	for _, f := range code {
		g.isCode[f] = true
	}
	first, signatures := map[Signature]uint32{}, make([]uint32, len(m.types))
	for i, t := range m.types {
		if first[t] == 0 {
			first[t] = uint32(len(m.funcs) + i)
		}
		signatures[i] = first[t]
	}
	reference := func(c constant) {
		if c.op == opRefFunc {
			g.add(signatures[m.funcs[c.value]], c.value)
		}
	}
	for _, global := range m.globals {
		reference(global.init)
	}
	for _, e := range m.elements {
		for _, f := range e.funcs {
			reference(constant{op: opRefFunc, value: f})
		}
		for _, c := range e.exprs {
			reference(c)
		}
	}

	var b body
	for i := range m.bodies {
		m.decode(i, &b)
		for at, in := range b.code {
			switch caller := uint32(len(m.imports) + i); {
			case in.op != opCall && in.op != opCallIndirect:
				reference(constant{op: in.op, value: in.value})
			case b.code[at+1].op == opUnreachable: // a panic gives no result, and reaches much
			case in.op == opCallIndirect:
				r := reader{bin: b.immediates(in), end: int(in.end - in.pos)}
				g.add(caller, signatures[r.u32()])
			case !m.seedsHashMap(b.code, at):
				g.add(caller, in.value)
			}
		}
	}
	return g
}

func (g *callGraph) add(caller, callee uint32) {
	// Through the dispatcher, one function's code would seem to reach all others'. A compiler may
	// still make one call its twin.
	if g.isCode[callee] && !g.isCode[caller] {
		return
	}
	if c := g.callers[callee]; len(c) == 0 || c[len(c)-1] != caller {
		g.callers[callee] = append(c, caller)
	}
}

// reaching marks those of the first n nodes that lead to one of the targets.
func (g *callGraph) reaching(targets []uint32, n int) []bool {
	marked := make([]bool, n)
	for todo := slices.Clone(targets); len(todo) > 0; {
		node := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if int(node) < n && !marked[node] {
			marked[node] = true
			todo = append(todo, g.callers[node]...)
		}
	}
	return marked
}
