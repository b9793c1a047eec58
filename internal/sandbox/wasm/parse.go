// Package wasm reads an untrusted module before an engine does, and rewrites it to meter itself.
//
// It checks structure, features, caps, indexes, imports and exports. Checking the types of
// operands is left to the engines.
package wasm

import (
	"bytes"
	"errors"
)

// module is a parsed guest. Its byte slices are views of the binary.
type module struct {
	reader
	// sections holds each section's content by its id. That of an absent one is the zero span.
	sections [sectionTag]span
	names    []byte // content of the name section

	types     []Signature
	imports   []imported
	exports   map[string]export
	funcs     []uint32 // type of each function, imported ones first
	tables    []table
	memory    limits
	globals   []global
	startup   []uint32 // functions to call before any other
	entries   [len(Entries)]uint32
	elements  []element
	dataCount int
	data      []dataSegment // the active ones
	bodies    []span
	// passiveSizes has the size of each passive data segment, by its index.
	passiveSizes map[uint32]int
	// referable marks the functions that are named outside code. Only those may be in a ref.func.
	referable map[uint32]bool
	// seedFailures is filled by isSeedFailure.
	seedFailures map[uint32]bool

	mutableGlobals uint64
	stack          Stack
	stackPointer   uint32 // the index of a global

	// refused lists the imports that the host does not have, and culprit names the function that err is in.
	refused []uint32
	culprit string
}

type imported struct {
	module, name string
	kind         byte
	typ          uint32
}

type export struct {
	kind  byte
	index uint32
}

type limits struct{ min, max uint32 }

type table struct {
	typ byte
	limits
}

type global struct {
	typ, mutable byte
	init         constant
}

// constant is an expression of one instruction.
type constant struct {
	op uint16
	// value is that of an i32.const, or the function of a ref.func.
	value uint32
	code  []byte
}

type dataSegment struct {
	address uint32
	content []byte
}

type element struct {
	// head is all that comes before the items.
	head []byte
	// A segment has either funcs or exprs.
	funcs []uint32
	exprs []constant
}

// Check makes the quick checks of Rewrite, which read no function's code. It leaves a foreign import
// to Rewrite if that can name what calls it.
func Check(bin []byte) error {
	m := parse(bin)
	if m.err == nil && m.functionNames() != nil {
		return nil
	}
	return m.failure()
}

// Verify makes all the checks of Rewrite, on a module that may have attachments.
func Verify(bin []byte) error {
	_, err := verify(Split(bin))
	return err
}

func verify(bin []byte) (*module, error) {
	m := parse(bin)
	m.checkBodies()
	if m.err == nil && m.refused != nil {
		return nil, m.traceRefused()
	}
	return m, m.failure()
}

func checkHeader(bin []byte) error {
	switch {
	case len(bin) > maxModule:
		return capError{capModule, uint64(len(bin)), maxModule}
	case len(bin) < len(header) || !bytes.HasPrefix(bin, []byte(header[:4])):
		return errors.New("this is not a WebAssembly module")
	case bin[6] == 1:
		return errors.New("this is a WebAssembly component, and a guest must be a core module")
	case !bytes.HasPrefix(bin, []byte(header)):
		return errors.New("this module's version of the WebAssembly binary format is not 1")
	}
	return nil
}

// parse reads all but the functions' code.
func parse(bin []byte) *module {
	m := &module{reader: reader{bin: bin, pos: len(header), end: len(bin)}, exports: map[string]export{}}
	if m.err = checkHeader(bin); m.err != nil {
		return m
	}
	m.passiveSizes, m.referable = map[uint32]int{}, map[uint32]bool{}
	m.split()
	m.section(sectionType, m.readTypes)
	m.section(sectionImport, m.readImports)
	m.section(sectionExport, m.readExports)
	// What the module is comes first: it explains more than any detail that is wrong with it.
	m.check(m.identify)
	m.check(m.checkImports)
	m.section(sectionFunction, m.readFunctions)
	m.section(sectionTable, m.readTables)
	m.section(sectionMemory, m.readMemory)
	m.section(sectionGlobal, m.readGlobals)
	m.section(sectionStart, m.readStart)
	m.check(m.checkExports)
	m.section(sectionExport, m.checkExportIndexes)
	m.section(sectionElement, m.readElements)
	m.section(sectionDataCount, func() { m.dataCount = int(m.u32()) })
	segments := 0
	m.section(sectionData, func() { segments = m.readData() })
	if m.has(sectionDataCount) && segments != m.dataCount {
		m.malformed("%d data segments are declared, and there are %d", m.dataCount, segments)
	}
	m.section(sectionCode, m.readCode)
	if declared := len(m.funcs) - len(m.imports); declared != len(m.bodies) {
		m.malformed("%d functions are declared, and %d have code", declared, len(m.bodies))
	}
	return m
}

// split finds the sections.
func (m *module) split() {
	last := 0
	for m.pos < m.end {
		id := m.byte()
		content := m.sized()
		switch {
		case id == sectionCustom:
			m.within(content, func() {
				if m.text() == "name" {
					m.names = m.bin[m.pos:m.end]
				}
				m.pos = m.end
			})
		case id == sectionTag:
			m.unsupported("exceptions")
		case id > sectionTag:
			m.malformed("unknown section %d", id)
		default:
			rank := 2 * int(id)
			if id == sectionDataCount {
				rank = 2*sectionCode - 1
			}
			if rank <= last {
				m.malformed("section %d is repeated or out of order", id)
			}
			last, m.sections[id] = rank, content
		}
	}
}

func (m *module) has(id int) bool { return m.sections[id] != span{} }

func (m *module) section(id int, read func()) {
	if m.has(id) {
		m.within(m.sections[id], read)
	}
}

func (m *module) check(rule func() error) {
	if m.err == nil {
		if err := rule(); err != nil {
			m.fail(err)
		}
	}
}

func (m *module) readTypes() {
	var values uint64
	letters := func(most uint64, what string) string {
		var s []byte
		m.each(most, what, func() { s = append(s, typeLetters[m.valueType()]) })
		values += uint64(len(s))
		m.limit(values, maxTypeValues, "parameters and results of all types")
		return string(s)
	}
	m.each(maxTypes, "types", func() {
		if m.byte() != typeFunc {
			m.unsupported("a type that is not a plain function type")
		}
		m.types = append(m.types, Signature{letters(maxParams, "parameters"), letters(maxResults, "results")})
	})
}

func (m *module) readImports() {
	for n := m.count(maxImports, "imports"); n > 0 && m.err == nil; n-- {
		m.imports = append(m.imports, imported{module: m.text(), name: m.text(), kind: m.byte()})
		last := &m.imports[len(m.imports)-1]
		if last.kind != kindFunc {
			m.pos = m.end // checkImports refuses it
			return
		}
		last.typ = m.index(len(m.types), "type")
		m.funcs = append(m.funcs, last.typ)
	}
}

func (m *module) readExports() {
	m.each(maxExports, "exports", func() {
		name := m.text()
		if _, seen := m.exports[name]; seen {
			m.malformed("%.80q is exported twice", name)
		}
		m.exports[name] = export{m.byte(), m.u32()}
	})
}

// checkExportIndexes reads the exports again, now that all they can name is known. No engine sees most of them.
func (m *module) checkExportIndexes() {
	m.each(maxExports, "exports", func() {
		m.name()
		switch kind := m.byte(); kind {
		case kindFunc:
			m.referable[m.index(len(m.funcs), "function")] = true
		case kindTable:
			m.index(len(m.tables), "table")
		case kindMemory:
			m.index(1, "memory")
		case kindGlobal:
			m.index(len(m.globals), "global")
		default:
			m.malformed("unknown kind %d of export", kind)
		}
	})
}

func (m *module) readFunctions() {
	m.each(maxFunctions, capFunctions, func() { m.funcs = append(m.funcs, m.index(len(m.types), "type")) })
}

// limits reads a table's or memory's limits. With no maximum declared, it is the greatest number.
func (m *module) limits() limits {
	flags := m.byte()
	switch {
	case flags&2 != 0:
		m.unsupported("threads")
	case flags&4 != 0:
		m.unsupported("64-bit addresses")
	case flags > 1:
		m.unsupported("custom page sizes")
	}
	l := limits{m.u32(), 1<<32 - 1}
	if flags == 1 {
		l.max = m.u32()
	}
	if l.max < l.min {
		m.malformed("a maximum of %d is below its minimum of %d", l.max, l.min)
	}
	return l
}

func (m *module) readTables() {
	var entries uint64
	m.each(maxTables, "tables", func() {
		t := table{m.refType(), m.limits()}
		entries += uint64(t.min)
		m.tables = append(m.tables, t)
	})
	if !m.limit(entries, maxTableEntries, "table entries") {
		return
	}
	// Tables share evenly what is left of the cap.
	for i := range m.tables {
		t := &m.tables[i]
		t.max = min(t.max, t.min+uint32(maxTableEntries-entries)/uint32(len(m.tables)))
	}
}

func (m *module) readMemory() {
	switch m.u32() {
	case 0:
		m.sections[sectionMemory] = span{}
	case 1:
		flags := m.pos
		m.memory = m.limits()
		if m.err == nil && m.bin[flags] == 1 && m.memory.max > 1<<16 {
			m.malformed("the memory's maximum of %d pages is more than 4 GiB", m.memory.max)
		}
		m.limit(uint64(m.memory.min), MaxPages, "pages of memory")
		m.memory.max = min(m.memory.max, MaxPages)
	default:
		m.unsupported("several memories")
	}
}

func (m *module) readGlobals() {
	m.each(maxGlobals, "globals", func() {
		g := global{m.valueType(), m.byte(), m.constant()}
		if g.mutable > 1 {
			m.unsupported("shared globals")
		}
		m.mutableGlobals += uint64(g.mutable)
		m.globals = append(m.globals, g)
	})
	m.limit(m.mutableGlobals, maxMutableGlobals, "mutable globals")
}

func (m *module) constant() constant {
	start := m.pos
	in := m.instruction(0, 0)
	if in.op == opRefFunc {
		m.referable[in.value] = true
	}
	switch in.op {
	case opI32Const, opI64Const, opF32Const, opF64Const, opV128Const, opRefNull, opRefFunc:
		if m.byte() == opEnd {
			return constant{in.op, in.value, m.bin[start:m.pos]}
		}
	}
	m.unsupported("an extended constant expression")
	return constant{}
}

func (m *module) readStart() {
	f := m.index(len(m.funcs), "function")
	if m.err == nil && m.types[m.funcs[f]] != (Signature{}) {
		m.malformed("the start function has parameters or results")
	}
	m.startup = append(m.startup, f)
}

// offset reads where an active segment starts.
func (m *module) offset() uint64 {
	c := m.constant()
	if c.op != opI32Const {
		m.malformed("a segment's offset is not an i32")
	}
	return uint64(c.value)
}

func (m *module) readElements() {
	const inactive, explicit, expressions = 1, 2, 4
	var total uint64
	m.each(maxSegments, "element segments", func() {
		start := m.pos
		flags := m.u32()
		if flags > inactive|explicit|expressions {
			m.malformed("unknown kind %d of element segment", flags)
		}
		var target uint32
		var offset uint64
		if flags&inactive == 0 {
			if flags&explicit != 0 {
				target = m.u32()
			}
			offset = m.offset()
		}
		if flags&(inactive|explicit) != 0 {
			if flags&expressions != 0 {
				m.refType()
			} else if m.byte() != 0 {
				m.malformed("unknown kind of element")
			}
		}
		e := element{head: m.bin[start:m.pos]}
		n := m.count(maxTableEntries, "elements")
		total += uint64(n)
		m.limit(total, maxTableEntries, "elements")
		// wazero would skip a segment that does not fit, where wasmtime fails.
		if flags&inactive == 0 && (uint64(target) >= uint64(len(m.tables)) || offset+uint64(n) > uint64(m.tables[target].min)) {
			m.malformed("an element segment does not fit table %d", target)
		}
		for ; n > 0 && m.err == nil; n-- {
			if flags&expressions != 0 {
				e.exprs = append(e.exprs, m.constant())
			} else {
				f := m.index(len(m.funcs), "function")
				e.funcs, m.referable[f] = append(e.funcs, f), true
			}
		}
		m.elements = append(m.elements, e)
	})
}

func (m *module) readData() (segments int) {
	const passive, explicit = 1, 2
	m.each(maxSegments, "data segments", func() {
		segments++
		switch flags := m.u32(); {
		case flags == passive:
			m.passiveSizes[uint32(segments-1)] = len(m.name())
			return
		case flags == explicit:
			m.index(1, "memory")
		case flags > explicit:
			m.malformed("unknown kind %d of data segment", flags)
		}
		address, content := m.offset(), m.name()
		if address+uint64(len(content)) > uint64(m.memory.min)*PageSize {
			m.malformed("a data segment does not fit the memory")
		}
		m.data = append(m.data, dataSegment{uint32(address), content})
	})
	return segments
}

func (m *module) readCode() {
	m.each(maxFunctions, capFunctions, func() {
		body := m.sized()
		m.limit(uint64(body.end-body.pos), maxBody, capBody)
		m.blame(len(m.bodies))
		m.bodies = append(m.bodies, body)
	})
}
