package wasm

// instruction is one decoded instruction.
type instruction struct {
	op uint16
	// added is whether the rewrite made it.
	added bool
	// value is the immediate of an i32.const, or a label, function, global or local.
	value uint32
	// pos and end bound its immediates, in the module or among the body's added ones.
	pos, end uint32
}

// body is a decoded function.
type body struct {
	bin []byte
	// groups counts the declarations of locals, which are in declared.
	groups   int
	declared []byte
	locals   []byte // the letter of each one's type, parameters first
	code     []instruction

	// addedLocals counts the i32 locals at the end of locals that are not in declared.
	addedLocals     int
	addedImmediates []byte
	spare           []instruction // room for the next version of code

	open []uint16 // opcodes of the open blocks, while decoding
}

func (b *body) addLocal() uint32 {
	b.addedLocals++
	b.locals = append(b.locals, 'i')
	return uint32(len(b.locals) - 1)
}

func (b *body) newInstruction(op uint16, value uint32, immediates []byte) instruction {
	pos := uint32(len(b.addedImmediates))
	b.addedImmediates = append(b.addedImmediates, immediates...)
	return instruction{op: op, added: true, value: value, pos: pos, end: uint32(len(b.addedImmediates))}
}

func (b *body) immediates(in instruction) []byte {
	if in.added {
		return b.addedImmediates[in.pos:in.end]
	}
	return b.bin[in.pos:in.end]
}

// appendLabels appends those that an instruction branches to. A br_table's default comes last.
func (b *body) appendLabels(labels []uint32, in instruction) []uint32 {
	switch in.op {
	case opBr, opBrIf:
		labels = append(labels, in.value)
	case opBrTable:
		r := reader{bin: b.immediates(in), end: int(in.end - in.pos)}
		for range r.u32() + 1 {
			labels = append(labels, r.u32())
		}
	}
	return labels
}

// nesting returns how an instruction changes the number of open blocks.
func nesting(op uint16) int {
	switch op {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}
