package wasm

import "fmt"

// checkBodies decodes every function.
func (m *module) checkBodies() {
	var b body
	for i := 0; i < len(m.bodies) && m.err == nil; i++ {
		m.decode(i, &b)
		if m.blame(i); m.err == nil && m.stack.Top == 0 {
			m.findStack(&b)
		}
	}
}

// decode reads the ith body into b, and reuses b's slices.
func (m *module) decode(i int, b *body) {
	*b = body{
		bin: m.bin, locals: b.locals[:0], code: b.code[:0], open: append(b.open[:0], opBlock),
		addedImmediates: b.addedImmediates[:0], spare: b.spare,
	}
	m.within(m.bodies[i], func() {
		m.decodeLocals(i, b)
		m.decodeCode(b)
	})
}

func (m *module) decodeLocals(i int, b *body) {
	b.locals = append(b.locals[:0], m.types[m.funcs[len(m.imports)+i]].Params...)
	b.groups = m.count(maxLocals, capLocals)
	start := m.pos
	for range b.groups {
		n, letter := m.u32(), typeLetters[m.valueType()]
		if !m.limit(uint64(len(b.locals))+uint64(n), maxLocals, capLocals) {
			return
		}
		for range n {
			b.locals = append(b.locals, letter)
		}
	}
	b.declared = m.bin[start:m.pos]
}

func (m *module) decodeCode(b *body) {
	for len(b.open) > 0 && m.err == nil {
		in := m.instruction(len(b.locals), len(b.open))
		b.code = append(b.code, in)
		switch top := &b.open[len(b.open)-1]; in.op {
		case opBlock, opLoop, opIf:
			b.open = append(b.open, in.op)
		case opElse:
			if *top != opIf {
				m.malformed("else has no if")
			}
			*top = opElse
		case opEnd:
			b.open = b.open[:len(b.open)-1]
		case opRefFunc:
			if !m.referable[in.value] {
				m.malformed("ref.func names function %d, which is not declared by an element, global or export", in.value)
			}
		}
	}
}

// instruction reads an instruction that can see so many locals and labels.
func (m *module) instruction(locals, labels int) instruction {
	first := m.byte()
	if first == prefixMisc || first == prefixVector {
		return m.prefixed(first)
	}
	in := instruction{op: uint16(first), pos: uint32(m.pos)}
	switch first {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect, opRefIsNull:
	case opBlock, opLoop, opIf:
		m.blockType()
	case opBr, opBrIf:
		in.value = m.index(labels, "label")
	case opBrTable:
		for range m.count(maxBody, "branch targets") + 1 {
			m.index(labels, "label")
		}
	case opCall, opRefFunc:
		in.value = m.index(len(m.funcs), "function")
	case opCallIndirect:
		m.index(len(m.types), "type")
		m.index(len(m.tables), "table")
	case opSelectTyped:
		if m.byte() != 1 {
			m.malformed("select does not have one type")
		}
		m.valueType()
	case opLocalGet, opLocalSet, opLocalTee:
		in.value = m.index(locals, "local")
	case opGlobalGet, opGlobalSet:
		in.value = m.index(len(m.globals), "global")
	case opTableGet, opTableSet:
		m.index(len(m.tables), "table")
	case opMemorySize, opMemoryGrow:
		m.onlyMemory()
	case opI32Const:
		in.value = uint32(m.signed(32))
	case opI64Const:
		m.signed(64)
	case opF32Const:
		m.take(4)
	case opF64Const:
		m.take(8)
	case opRefNull:
		m.refType()
	default:
		switch {
		case opFirstNumeric <= first && first <= opLastNumeric:
		case opFirstAccess <= first && first <= opLastAccess:
			m.access()
		case laterFeature(first) != "":
			m.unsupported(laterFeature(first))
		default:
			m.malformed("unknown instruction 0x%02x", first)
		}
	}
	in.end = uint32(m.pos)
	return in
}

func (m *module) prefixed(prefix byte) instruction {
	sub := m.u32()
	in := instruction{op: uint16(prefix)<<8 | uint16(sub&0xff), pos: uint32(m.pos)}
	switch {
	case prefix == prefixVector && sub > 0xff:
		m.unsupported("relaxed SIMD")
	case prefix == prefixVector:
		m.vectorImmediates(sub)
	case sub > opTableFill&0xff:
		m.unsupported(fmt.Sprintf("the instruction 0xfc %d", sub))
	default:
		m.miscImmediates(in.op)
	}
	in.end = uint32(m.pos)
	return in
}

func (m *module) miscImmediates(op uint16) {
	switch op {
	case opMemoryInit:
		m.index(m.dataCount, "data segment")
		m.onlyMemory()
	case opDataDrop:
		m.index(m.dataCount, "data segment")
	case opMemoryCopy:
		m.onlyMemory()
		m.onlyMemory()
	case opMemoryFill:
		m.onlyMemory()
	case opTableInit:
		m.index(len(m.elements), "element segment")
		m.index(len(m.tables), "table")
	case opElemDrop:
		m.index(len(m.elements), "element segment")
	case opTableCopy:
		m.index(len(m.tables), "table")
		m.index(len(m.tables), "table")
	case opTableGrow, opTableSize, opTableFill:
		m.index(len(m.tables), "table")
	}
}

func (m *module) vectorImmediates(op uint32) {
	switch {
	case unusedVectorOps[op]:
		m.malformed("unknown instruction 0xfd %d", op)
	case op <= 11 || op == 92 || op == 93: // loads and stores
		m.access()
	case op <= 13: // const and shuffle
		m.take(16)
	case 21 <= op && op <= 34: // extract or replace a lane
		m.byte()
	case 84 <= op && op <= 91: // load or store a lane
		m.access()
		m.byte()
	}
}

func (m *module) blockType() {
	if m.pos < m.end && m.bin[m.pos]&0xc0 == 0x40 { // a negative number of one byte
		if m.bin[m.pos] == typeEmpty {
			m.pos++
		} else {
			m.valueType()
		}
	} else if t := m.signed(33); t < 0 || t >= int64(len(m.types)) {
		m.malformed("type %d does not exist", t)
	}
}

// access reads the alignment and offset of a load or store.
func (m *module) access() {
	if align := m.u32(); align >= 64 {
		m.unsupported("several memories")
	} else if align > 4 {
		m.malformed("an alignment of 2^%d is too large", align)
	}
	m.u32()
}

func (m *module) onlyMemory() {
	if m.byte() != 0 {
		m.unsupported("several memories")
	}
}
