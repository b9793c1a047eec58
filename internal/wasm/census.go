package wasm

import (
	"runtime"
	"sync"
	"sync/atomic"
)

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

// bytesPerCounter is how much code is worth a goroutine.
const bytesPerCounter = 4 << 20

func (m *module) checkCodeCaps() {
	size := m.sections[sectionCode].end - m.sections[sectionCode].pos
	if !m.limit(uint64(size), maxCode, "bytes of code") || m.err != nil {
		return
	}
	counts := make([]count, len(m.bodies))
	var next atomic.Int64
	var counters sync.WaitGroup
	for range min(size/bytesPerCounter, runtime.GOMAXPROCS(0)-1) {
		counters.Go(func() { m.countBodies(counts, &next) })
	}
	m.countBodies(counts, &next)
	counters.Wait()

	var locals, squares uint64
	for _, c := range counts {
		if c.err != nil {
			m.fail(c.err)
		}
		locals += c.locals
		squares += c.blocks * c.blocks
		m.limit(c.blocks, maxBlocks, "blocks in a function")
		m.limit(c.loopDepth, maxLoopDepth, "nested loops")
		m.limit(c.blocks*c.locals, maxBlocksLocals, "blocks times locals in a function")
		m.limit(locals, maxTotalLocals, "locals in all functions")
		if m.limit(squares, maxBlocksSquared, "the sum of each function's blocks squared"); m.err != nil {
			return
		}
	}
}

// count is what the census finds in one body.
type count struct {
	locals, blocks, loopDepth uint64
	err                       error
}

// countBodies takes bodies in turn with other goroutines, and leaves m as it is. It stops them all
// once the module is sure to be refused.
func (m *module) countBodies(counts []count, next *atomic.Int64) {
	own := *m
	var b body
	var open []byte
	var locals uint64
	for i := int(next.Add(1) - 1); i < len(counts); i = int(next.Add(1) - 1) {
		c := &counts[i]
		own.within(own.bodies[i], func() {
			own.decodeLocals(i, &b)
			c.blocks, c.loopDepth, open = own.census(len(b.locals), open[:0])
		})
		c.locals, c.err = uint64(len(b.locals)), own.err
		if locals += c.locals; c.err != nil || locals > maxTotalLocals {
			next.Store(int64(len(counts)))
		}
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
