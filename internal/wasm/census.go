package wasm

// The caps on code are applied by a pass of their own, which keeps nothing and checks as little as
// it can. So a module past one is refused before it is copied, hashed or decoded.

// How the census gets past an instruction.
const (
	other   = iota // by decoding it
	bare           // it has no immediates
	oneLEB         // it has one number
	twoLEBs        // it has two
	opens          // it has a block type, which reads as one number
	closes
)

var skips = func() (kinds [256]byte) {
	for op := opFirstNumeric; op <= opLastNumeric; op++ {
		kinds[op] = bare
	}
	for op := opFirstAccess; op <= opLastAccess; op++ {
		kinds[op] = twoLEBs
	}
	for kind, ops := range map[byte][]byte{
		bare:   {opUnreachable, opNop, opElse, opReturn, opDrop, opSelect},
		oneLEB: {opBr, opBrIf, opCall, opLocalGet, opLocalSet, opLocalTee, opGlobalGet, opGlobalSet, opI32Const, opI64Const},
		opens:  {opBlock, opLoop, opIf},
		closes: {opEnd},
	} {
		for _, op := range ops {
			kinds[op] = kind
		}
	}
	return kinds
}()

func (m *module) checkCodeCaps() {
	var b body
	var locals, squares uint64
	var open []byte
	for i := 0; i < len(m.bodies) && m.err == nil; i++ {
		var blocks, loopDepth uint64
		m.within(m.bodies[i], func() {
			m.decodeLocals(i, &b)
			blocks, loopDepth, open = m.census(len(b.locals), open[:0])
		})
		locals += uint64(len(b.locals))
		squares += blocks * blocks
		m.limit(blocks, maxBlocks, "blocks in a function")
		m.limit(loopDepth, maxLoopDepth, "nested loops")
		m.limit(blocks*uint64(len(b.locals)), maxBlocksLocals, "blocks times locals in a function")
		m.limit(locals, maxTotalLocals, "locals in all functions")
		m.limit(squares, maxBlocksSquared, "the sum of each function's blocks squared")
	}
}

// census reads the rest of a body. A bulk operation counts as a block, for the check that it gets.
// open is for the opcodes of the open blocks, and is returned for reuse.
func (m *module) census(locals int, open []byte) (blocks, loopDepth uint64, _ []byte) {
	code, loops := m.bin[:m.end], uint64(0)
	afterNumber := func(at int) int {
		for at < len(code) && code[at] >= 0x80 {
			at++
		}
		return at + 1
	}
	for at := m.pos; at < len(code); {
		op := code[at]
		switch kind := skips[op]; {
		case kind == oneLEB:
			at = afterNumber(at + 1)
		case kind == bare:
			at++
		case kind == twoLEBs:
			at = afterNumber(afterNumber(at + 1))
		case kind == opens:
			if op == opLoop {
				loops++
				loopDepth = max(loopDepth, loops)
			}
			blocks, open, at = blocks+1, append(open, op), afterNumber(at+1)
		case kind == closes:
			if last := len(open) - 1; last >= 0 {
				if open[last] == opLoop {
					loops--
				}
				open = open[:last]
			}
			at++
		default:
			m.pos = at
			if _, bulk := bulkShift(m.instruction(locals, len(open)+1).op); bulk {
				blocks++
			}
			at = m.pos
		}
	}
	m.pos = m.end
	return blocks, loopDepth, open
}
