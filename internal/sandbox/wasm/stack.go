package wasm

// redZone is how far below the stack pointer a function that makes no calls may work, without moving it.
const redZone = 128

// Stack is the one that LLVM keeps in linear memory, for C and Rust. It grows down.
type Stack struct {
	// Top is 0 if the module has none.
	Top, Bottom uint32
}

// Overflowed tells from the stack pointer after a trap, and the memory's size, whether the stack has
// run into the data below it, or through address 0.
func (s Stack) Overflowed(pointer uint32, memory int64) bool {
	return s.Top != 0 && (pointer < s.Bottom+redZone || int64(pointer) > memory)
}

// findStack looks for the instructions with which LLVM opens a frame. Names may have been stripped.
func (m *module) findStack(b *body) {
	for i, op := range [...]uint16{opGlobalGet, opI32Const, opI32Sub, opLocalTee, opGlobalSet} {
		if i >= len(b.code) || b.code[i].op != op {
			return
		}
	}
	pointer := b.code[0].value
	if g := m.globals[pointer]; b.code[4].value == pointer && g.init.op == opI32Const && g.init.value > redZone {
		m.stackPointer, m.stack = pointer, Stack{Top: g.init.value}
		for _, s := range m.data {
			if end := s.address + uint32(len(s.content)); end < m.stack.Top-redZone {
				m.stack.Bottom = max(m.stack.Bottom, end)
			}
		}
	}
}
