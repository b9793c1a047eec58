package wasm

import "slices"

// meter puts the checks into one function after another.
type meter struct {
	*rewriter
	body body
	out  writer
	// unlikely holds the offsets in out of the branches to the slow side of checks.
	unlikely []int
	labels   []label
	// scratch is the i32 local that is added to each function.
	scratch uint32
	// source is a second one, in a function with a memory.copy.
	source uint32
	// unrolled counts the parts of unrolled copies and fills, and unrolledHere those in this function.
	unrolled, unrolledHere int
	parts                  []part
	unpaid                 debt
	targets                []uint32
	// calls says that the function makes one.
	calls bool
	// widest is the most parameters that any type, and so any block, has.
	widest int
	// deposit is the most that is unpaid at any of its calls and returns. A frame may hold that
	// for as long as a recursion goes down, so it pays it ahead, at the steps in depositAt.
	deposit   int
	depositAt []payment
}

// payment is where the output has a number of steps, and the cost that is paid for in another way.
type payment struct{ at, paid int }

// debt is the worst of the paths that lead from a check to some place. The next check pays it.
type debt struct {
	cost int
	// tail is 1 more than the part of cost that follows a call, or 0 if there is no call.
	tail int
	// head is 1 more than the cost from the start of a function that makes calls, or 0 after a check.
	head int
}

func (d *debt) join(other debt) {
	*d = debt{max(d.cost, other.cost), max(d.tail, other.tail), max(d.head, other.head)}
}

// due reports whether a check must come before cost more. One comes before a function's first call,
// so that recursion is metered.
func (d *debt) due(cost int) bool {
	return d.cost+cost > spanCost || d.head > 0 && d.head+cost > 1+entryCost
}

func (d *debt) add(cost int, call bool) {
	d.cost += cost
	if d.head > 0 {
		d.head += cost
	}
	if d.tail > 0 {
		d.tail += cost
	} else if call {
		d.tail = 1
	}
}

// steps is what a check takes.
func (d *debt) steps() byte { return max(stepsFor(d.cost), 1) }

// label is an open block of the original.
type label struct {
	op uint16
	// depth counts the labels around it in the output.
	depth uint32
	// wrapped marks a loop that has a second one around it in the output.
	wrapped bool
	// unpaid is what the branches to it bring, and skipped what an if's other arm gets.
	unpaid, skipped debt
	// stepsAt is where the output has the steps of a loop's check, which are known at its end. A tight
	// loop has them at refundAt too.
	stepsAt, refundAt int
}

// function leaves the ith body, metered, in m.out.
func (m *meter) function(i int) {
	m.decode(i, &m.body)
	m.body.restructure()
	m.scratch = m.body.addLocal()
	if slices.ContainsFunc(m.body.code, func(in instruction) bool { return in.op == opMemoryCopy }) {
		m.source = m.body.addLocal()
	}
	m.out, m.unlikely, m.unrolledHere = m.out[:0], m.unlikely[:0], 0
	m.out.count(m.body.groups + 1)
	m.out.bytes(m.body.declared...)
	m.out.bytes(byte(m.body.addedLocals), typeI32)
	m.labels = append(m.labels[:0], label{op: opBlock})
	m.calls = slices.ContainsFunc(m.body.code, func(in instruction) bool { return isCall(in.op) })
	m.unpaid, m.deposit, m.depositAt = debt{}, 0, m.depositAt[:0]
	if m.calls {
		m.unpaid.head = 1
	}

	for i, in := range m.body.code {
		if chargedByLength(m.body.code, i) {
			m.checkLength(in)
		} else if m.unpaid.due(m.cost(in.op)) {
			m.check()
		}
		m.unpaid.add(m.cost(in.op), isCall(in.op))
		if isCall(in.op) {
			m.deposit = max(m.deposit, m.unpaid.cost)
		}
		m.translate(i, in)
	}
	for _, p := range m.depositAt {
		m.out[p.at] = max(m.out[p.at], stepsFor(m.deposit-p.paid))
	}
}

func (m *meter) translate(i int, in instruction) {
	top := &m.labels[len(m.labels)-1]
	switch in.op {
	case opBlock, opIf:
		m.labels = append(m.labels, label{op: in.op, depth: top.depth + 1, skipped: m.unpaid})
		m.copy(in)
	case opLoop:
		m.loop(i, top.depth+1)
	case opElse:
		top.unpaid.join(m.unpaid)
		top.op, m.unpaid = opElse, top.skipped
		m.copy(in)
	case opEnd:
		switch {
		case len(m.labels) == 1:
			m.leave()
		case top.op == opLoop:
			m.out[top.stepsAt], m.out[top.refundAt] = top.unpaid.steps(), top.unpaid.steps()
		case top.op == opIf:
			m.unpaid.join(top.skipped)
			fallthrough
		default:
			m.unpaid.join(top.unpaid)
		}
		if top.wrapped {
			m.out.bytes(opEnd)
		}
		m.labels = m.labels[:len(m.labels)-1]
		m.copy(in)
	case opBr:
		m.leaveBy(in.value)
		m.out.op(opBr, m.branch(in.value))
		m.unpaid = debt{}
	case opBrIf:
		m.leaveBy(in.value)
		m.out.op(opBrIf, m.branch(in.value))
	case opBrTable:
		m.targets = m.body.appendLabels(m.targets[:0], in)
		m.leaveBy(slices.Max(m.targets))
		m.out.op(opBrTable, uint32(len(m.targets)-1))
		for _, target := range m.targets {
			m.out.u32(m.branch(target))
		}
		m.unpaid = debt{}
	case opReturn:
		m.leave()
		fallthrough
	case opUnreachable:
		m.copy(in)
		m.unpaid = debt{}
	case opCheck:
		m.check()
	case opCall:
		if m.seedsHashMap(m.body.code, i) {
			// Asking for no bytes leaves the seed at zero, so that a function with a HashMap really is pure.
			m.out.bytes(opDrop, opI32Const, 0)
		}
		m.out.op(opCall, moved(in.value))
	case opMemoryGrow:
		m.out.op(opCall, m.growFunc)
	case opMemoryCopy, opMemoryFill:
		if !m.unroll(i) {
			m.copy(in)
		}
	case opTableGrow:
		m.growsTables = true
		m.copy(in)
	case opRefFunc:
		m.out.op(opGlobalGet, m.refGlobal(in.value))
	default:
		m.copy(in)
	}
}

// copy writes an instruction unchanged, but with its opcode in the shortest form. wazero would
// take the padding of a longer one for further instructions.
func (m *meter) copy(in instruction) {
	if in.op > 0xff {
		m.out.op(byte(in.op>>8), uint32(in.op&0xff))
	} else {
		m.out.bytes(byte(in.op))
	}
	m.out.bytes(m.body.immediates(in)...)
}

// branch notes a branch to a label of the original, and returns the label's number in the output.
func (m *meter) branch(number uint32) uint32 {
	last := len(m.labels) - 1
	target := &m.labels[last-int(number)]
	target.unpaid.join(m.unpaid)
	return m.labels[last].depth - target.depth
}

// leave pays what the caller has not, before a return. Only a frame that has been waiting for a
// call needs a whole check: a deep recursion would otherwise return through all its frames with none.
func (m *meter) leave() {
	switch {
	case m.unpaid.tail > 1+tailCost:
		m.check()
	case m.calls:
		m.deposit = max(m.deposit, m.unpaid.cost)
	default:
		m.charge(m.unpaid.cost - entryCost)
	}
}

// leaveBy comes before a branch, which returns if its label is the function's own.
func (m *meter) leaveBy(number uint32) {
	if int(number) == len(m.labels)-1 {
		m.leave()
	}
}

// charge takes steps with no test, where a check is sure to follow soon.
func (m *meter) charge(cost int) {
	if steps := stepsFor(cost); steps > 0 {
		m.out.op(opGlobalGet, m.countdown)
		m.out.bytes(opI32Const, steps, opI32Sub)
		m.out.op(opGlobalSet, m.countdown)
	}
}

// loop has a check that pays for one pass. A long way in is paid for once, ahead of it.
func (m *meter) loop(i int, depth uint32) {
	in := m.body.code[i]
	l := label{op: opLoop, depth: depth}
	code, tight := m.tightLoop(i)
	if m.unpaid.head > 0 && !isJumpTable(m.body.code[i+1:]) {
		// Otherwise each pass would pay the deposit. The first pays one step of it.
		m.out.op(opGlobalGet, m.countdown)
		m.out.bytes(opI32Const, 0, opI32Sub)
		m.depositAt = append(m.depositAt, payment{at: len(m.out) - 2, paid: stepCost})
		m.out.op(opGlobalSet, m.countdown)
		m.unpaid.head = 0
	}
	m.charge(m.unpaid.cost - stepCost)
	m.copy(in)
	// An if cannot reach a loop's parameters.
	if tight && m.body.immediates(in)[0] == typeEmpty {
		// The slow side leaves for an outer loop, so that the inner one has no call to spill registers
		// for. It counts in a local, and only stores to the global, which it need not wait for.
		l.depth, l.wrapped = depth+1, true
		m.out.op(opGlobalGet, m.countdown)
		m.out.op(opLocalSet, m.scratch)
		m.copy(in)
		m.out.op(opLocalGet, m.scratch)
		l.stepsAt = m.subtract()
		m.out.op(opLocalTee, m.scratch)
		m.out.op(opGlobalSet, m.countdown)
		m.out.op(opLocalGet, m.scratch)
		m.ifNegative(opIf, typeEmpty)
		m.callRefill(m.accumulators(code))
		// The pass starts again, and must not pay twice: the number of refills depends on the clock.
		m.out.op(opGlobalGet, m.countdown)
		m.out.bytes(opI32Const, 0, opI32Add)
		l.refundAt = len(m.out) - 2
		m.out.op(opGlobalSet, m.countdown)
		m.out.op(opBr, 2)
		m.out.bytes(opEnd)
	} else {
		m.out.op(opGlobalGet, m.countdown)
		l.stepsAt = m.step()
		l.refundAt = l.stepsAt
	}
	m.labels = append(m.labels, l)
}

// isJumpTable reports whether a loop's code starts as that around a Go function does. Such a loop
// mostly makes one pass.
func isJumpTable(code []instruction) bool {
	i := slices.IndexFunc(code, func(in instruction) bool { return in.op != opBlock })
	return code[i].op == opLocalGet && code[i+1].op == opBrTable
}

// tightLoop returns the code of the loop at i, if only the loop's own check changes the countdown.
func (m *meter) tightLoop(i int) (code []instruction, tight bool) {
	open, total := 1, 0
	code = m.body.code[i+1:]
	for n, in := range code {
		total += m.cost(in.op)
		_, bulk := bulkShift(in.op)
		switch {
		case bulk || isCall(in.op) || in.op == opLoop || total > spanCost:
			return nil, false
		case in.op == opBlock || in.op == opIf:
			open++
		case in.op == opEnd:
			open--
			if open == 0 {
				return code[:n], true
			}
		}
	}
	return nil, false
}

func (m *meter) check() {
	m.out.op(opGlobalGet, m.countdown)
	m.step()
}

// checkLength is a check that also charges for the length on top of the stack.
func (m *meter) checkLength(in instruction) {
	shift, _ := bulkShift(in.op)
	m.out.op(opLocalTee, m.scratch)
	m.out.op(opGlobalGet, m.countdown)
	m.out.op(opLocalGet, m.scratch)
	m.out.bytes(opI32Const, shift, opI32ShrU, opI32Sub)
	splitter, ok := m.splitter(in)
	if !ok {
		m.step()
		return
	}
	m.subtract()
	m.out.op(opGlobalSet, m.countdown)
	m.out.op(opGlobalGet, m.countdown)
	var blockType writer
	blockType.s32(int32(m.bulkType))
	m.ifNegative(opIf, blockType...)
	m.out.op(opCall, splitter)
	m.out.bytes(opEnd)
}

// step ends a check that has the countdown on the stack. It returns what subtract does.
func (m *meter) step() (stepsAt int) {
	stepsAt = m.subtract()
	m.out.op(opGlobalSet, m.countdown)
	m.refill()
	return stepsAt
}

// subtract takes the debt off the value on the stack, and returns where the output has its steps.
func (m *meter) subtract() (stepsAt int) {
	m.out.bytes(opI32Const, m.unpaid.steps(), opI32Sub)
	stepsAt = len(m.out) - 2
	if m.unpaid.head > 0 {
		m.depositAt = append(m.depositAt, payment{at: stepsAt})
	}
	m.unpaid = debt{}
	return stepsAt
}

// refill calls the host if the countdown has run out.
func (m *meter) refill() {
	m.out.op(opGlobalGet, m.countdown)
	m.ifNegative(opIf, typeEmpty)
	m.callRefill(nil)
	m.out.bytes(opEnd)
}

func (m *meter) ifNegative(branch byte, immediate ...byte) {
	m.out.bytes(opI32Const, 0, opI32LtS)
	m.unlikely = append(m.unlikely, len(m.out))
	m.out.bytes(branch)
	m.out.bytes(immediate...)
}
