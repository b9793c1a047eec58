package wasm

import "github.com/wasmudf/wasmudf/internal/wire"

// Version is part of the key of cached code. Raise it with any change to what Rewrite accepts or
// returns.
const Version = 16

// Rewrite checks a guest and returns it metered. The result depends on bin alone, and shares no
// memory with it. Instantiating the result runs none of the guest's code: EntryStart does.
//
// The result counts its own steps down in an added global, and asks the host before it grows its
// memory. For example, in a function that calls function 1 in a loop and then grows by a page:
//
//	before           after
//
//	loop             loop
//	                   global.get $countdown    A check: take the steps of one pass,
//	                   i32.const 1
//	                   i32.sub
//	                   global.set $countdown
//	                   global.get $countdown    and if too few were left,
//	                   i32.const 0
//	                   i32.lt_s
//	                   if                       (hinted as unlikely)
//	                     call $refill           have the host stop the guest or grant more.
//	                   end
//	  call 1           call 3                   The two added imports move every function.
//	  local.get 0      local.get 0
//	  br_if 0          br_if 0
//	end              end
//	i32.const 1      i32.const 1
//	memory.grow      call $grow                 It gives -1 if the host refuses.
//
// The countdown starts at 0, so the module's first check takes it to -1 and calls the host. If that
// grants 16,384 steps, the next 16,384 checks pass without it. A check pays for the costliest path
// to it: here one pass costs 67, which is within one stepCost. The function goes on after a call,
// so it also gets a check before it returns (meter.leave).
//
// A short loop with no calls gets a cheaper form (meter.loop), and the jumps of a Go function are
// first made into branches and loops (restructurer).
func Rewrite(bin []byte) ([]byte, Info, error) {
	m, err := verify(bin)
	if err != nil {
		return nil, Info{}, err
	}
	r := newRewriter(m)
	// Code comes first, because it decides which types, functions and globals are added.
	code, hints := r.code()

	out := make(writer, 0, len(bin)+len(bin)/4)
	out.bytes([]byte(header)...)
	out.section(sectionType, r.typeSection())
	out.section(sectionImport, r.importSection())
	out.section(sectionFunction, r.functionSection())
	out.section(sectionTable, r.tableSection())
	memory := writer{1}
	memory.limits(m.memory)
	out.section(sectionMemory, memory)
	out.section(sectionGlobal, r.globalSection())
	out.section(sectionExport, r.exportSection())
	out.section(sectionElement, r.elementSection())
	r.keep(&out, sectionDataCount)
	out.section(sectionCustom, hints)
	out.section(sectionCode, code)
	r.dataSection(&out)
	return out, r.info(), m.err
}

// moved returns a function's new index. The added imports come before all of the original's
// functions. Everything else that is added comes after the original's.
func moved(function uint32) uint32 { return function + addedImports }

type rewriter struct {
	*module
	// Indexes of what is added.
	voidType, bulkType, unaryType   uint32
	refillFunc, growFunc, startFunc uint32
	countdown                       uint32
	// refs lists the functions that code takes a reference to, and refGlobals gives the global
	// that holds each. wazero allocates on every ref.func, and frees nothing before the instance.
	refs       []uint32
	refGlobals map[uint32]uint32
	// helpers are the carriers and splitters, which follow startFunc. helperFuncs finds one by its key.
	helpers     []helper
	helperFuncs map[string]uint32
	// carriers lists the parameters of the carriers, whose types follow unaryType.
	carriers []string
	// growsTables is set once code with table.grow has been metered.
	growsTables bool
}

func newRewriter(m *module) *rewriter {
	types, funcs := uint32(len(m.types)), moved(uint32(len(m.funcs)))
	return &rewriter{
		module:   m,
		voidType: types, bulkType: types + 1, unaryType: types + 2,
		refillFunc: funcs, growFunc: funcs + 1, startFunc: funcs + 2,
		countdown:  uint32(len(m.globals)),
		refGlobals: map[uint32]uint32{}, helperFuncs: map[string]uint32{},
	}
}

// helper is a function that is added only if some code needs it.
type helper struct {
	typ  uint32
	body writer
}

func (r *rewriter) helper(key string, build func() helper) (function uint32) {
	function, ok := r.helperFuncs[key]
	if !ok {
		r.helpers = append(r.helpers, build())
		function = r.startFunc + uint32(len(r.helpers))
		r.helperFuncs[key] = function
	}
	return function
}

func (r *rewriter) refGlobal(function uint32) uint32 {
	g, ok := r.refGlobals[function]
	if !ok {
		r.refs = append(r.refs, function)
		g = r.countdown + uint32(len(r.refs))
		r.refGlobals[function] = g
	}
	return g
}

func (r *rewriter) keep(out *writer, id int) {
	if r.has(id) {
		s := r.sections[id]
		out.section(byte(id), r.bin[s.pos:s.end])
	}
}

func (r *rewriter) typeSection() (w writer) {
	w.count(len(r.types) + 3 + len(r.carriers))
	for _, t := range r.types {
		w.signature(t)
	}
	w.signature(Signature{})
	w.signature(Signature{"iii", "iii"})
	w.signature(Signature{"i", "i"})
	for _, letters := range r.carriers {
		w.signature(Signature{letters, letters})
	}
	return w
}

func (r *rewriter) importSection() (w writer) {
	add := func(module, name string, typ uint32) {
		w.sized([]byte(module))
		w.sized([]byte(name))
		w.op(kindFunc, typ)
	}
	w.count(addedImports + len(r.imports))
	for _, f := range Imports[:addedImports] {
		add(f.Module, f.Name, r.unaryType)
	}
	for _, im := range r.imports {
		add(im.module, im.name, im.typ)
	}
	return w
}

// definedFuncs counts the original's bodies, refill, grow, start and the helpers.
func (r *rewriter) definedFuncs() int { return len(r.bodies) + 3 + len(r.helpers) }

func (r *rewriter) functionSection() (w writer) {
	w.count(r.definedFuncs())
	for _, typ := range r.funcs[len(r.imports):] {
		w.u32(typ)
	}
	w.u32(r.voidType)
	w.u32(r.unaryType)
	w.u32(r.voidType)
	for _, h := range r.helpers {
		w.u32(h.typ)
	}
	return w
}

func (r *rewriter) tableSection() (w writer) {
	w.count(len(r.tables))
	for _, t := range r.tables {
		w.bytes(t.typ)
		w.limits(t.limits)
	}
	return w
}

func (r *rewriter) globalSection() (w writer) {
	w.count(len(r.globals) + 1 + len(r.refs))
	for _, g := range r.globals {
		w.bytes(g.typ, g.mutable)
		w.constant(g.init)
	}
	w.bytes(typeI32, 1, opI32Const, 0, opEnd)
	for _, f := range r.refs {
		w.bytes(typeFuncref, 0)
		w.constant(constant{op: opRefFunc, value: f})
	}
	return w
}

func (r *rewriter) exportSection() (w writer) {
	add := func(name string, kind byte, index uint32) {
		w.sized([]byte(name))
		w.op(kind, index)
	}
	w.count(len(Entries) + 3)
	add(Entries[EntryStart].Name, kindFunc, r.startFunc)
	for e := EntryManifest; int(e) < len(Entries); e++ {
		add(Entries[e].Name, kindFunc, moved(r.entries[e]))
	}
	add(wire.ExportMemory, kindMemory, 0)
	add(ExportCountdown, kindGlobal, r.countdown)
	if r.stack.Top != 0 {
		add(ExportStackPointer, kindGlobal, r.stackPointer)
	} else {
		add(ExportStackPointer, kindGlobal, r.countdown)
	}
	return w
}

func (r *rewriter) elementSection() (w writer) {
	w.count(len(r.elements))
	for _, e := range r.elements {
		w.bytes(e.head...)
		w.count(len(e.funcs) + len(e.exprs))
		for _, f := range e.funcs {
			w.u32(moved(f))
		}
		for _, c := range e.exprs {
			w.constant(c)
		}
	}
	return w
}

// code returns the code section, and a section of branch hints that marks the slow side of each
// check as unlikely. wasmtime then lays it out away from the hot code, and wazero ignores it.
func (r *rewriter) code() (code, hints writer) {
	var bodies, hinted writer
	hintedFuncs := 0
	m := meter{rewriter: r}
	for _, t := range r.types {
		m.widest = max(m.widest, len(t.Params))
	}
	for i := range r.bodies {
		m.function(i)
		bodies.sized(m.out)
		if len(m.unlikely) == 0 {
			continue
		}
		hintedFuncs++
		hinted.u32(moved(uint32(len(r.imports) + i)))
		hinted.count(len(m.unlikely))
		for _, offset := range m.unlikely {
			hinted.count(offset)
			hinted.bytes(1, 0)
		}
	}
	bodies.sized(r.refillBody())
	bodies.sized(r.growBody())
	bodies.sized(r.startBody())
	for _, h := range r.helpers {
		bodies.sized(h.body)
	}
	code.count(r.definedFuncs())
	code.bytes(bodies...)

	hints.sized([]byte("metadata.code.branch_hint"))
	hints.count(hintedFuncs)
	hints.bytes(hinted...)
	return code, hints
}

// refillBody is the slow side of a check.
func (r *rewriter) refillBody() writer {
	w := writer{0}
	w.op(opGlobalGet, r.countdown)
	w.op(opCall, uint32(ImportTick))
	w.op(opGlobalSet, r.countdown)
	w.bytes(opEnd)
	return w
}

// growBody stands in for memory.grow. Asking the host keeps the limit out of the compiled code.
// The refill lets the host fault in the new pages, where that can be interrupted.
func (r *rewriter) growBody() writer {
	const minusOne = 0x7f
	w := writer{0, opLocalGet, 0}
	w.op(opCall, uint32(ImportGrow))
	w.bytes(opIf, typeI32, opLocalGet, 0, opMemoryGrow, 0)
	w.op(opCall, r.refillFunc)
	w.bytes(opElse, opI32Const, minusOne, opEnd, opEnd)
	return w
}

func (r *rewriter) startBody() writer {
	w := writer{0}
	for _, f := range r.startup {
		w.op(opCall, moved(f))
	}
	w.bytes(opEnd)
	return w
}
