package wasm

// dispatch is a loop that starts with a jump table:
//
//	loop  block ... block  local.get X  br_table
//
// Go compiles every function with branches to one, and every jump to
//
//	i32.const N  local.set X  br LOOP
//
// which would pass the loop's check. A forward jump can branch straight to its block instead.
type dispatch struct {
	local   uint32
	blocks  uint32
	targets []uint32
}

// findDispatch returns nil unless the loop at i is a dispatch.
func (m *meter) findDispatch(i int) *dispatch {
	code := m.body.code
	plain := func(in instruction) bool { return m.bin[in.pos] == typeEmpty }
	next := i + 1
	for code[next].op == opBlock && plain(code[next]) {
		next++
	}
	// A body closes with end, so neither index is past it.
	if !plain(code[i]) || code[next].op != opLocalGet || code[next+1].op != opBrTable {
		return nil
	}
	return &dispatch{code[next].value, uint32(next - i - 1), m.appendTargets(nil, code[next+1])}
}

// shortcut returns the label that the br at i ends up at: its own, or a block of a dispatch.
func (m *meter) shortcut(i int) uint32 {
	code := m.body.code
	number := code[i].value
	index := len(m.labels) - 1 - int(number)
	loop := &m.labels[index]
	d := loop.dispatch
	if d == nil || code[i-2].op != opI32Const || code[i-1].op != opLocalSet || code[i-1].value != d.local {
		return number
	}
	target := d.targets[min(code[i-2].value, uint32(len(d.targets)-1))]
	if target >= d.blocks {
		return number
	}
	// The target is the nth block inside the loop. If that has ended, the jump goes backward.
	n := d.blocks - target
	if n > number || m.labels[index+int(n)].at != loop.at+int(n) {
		return number
	}
	return number - n
}
