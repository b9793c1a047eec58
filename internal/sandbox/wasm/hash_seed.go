package wasm

import "bytes"

const (
	// hashSeedFailure is the message with which Rust's standard library checks that it got the
	// hashSeedBytes for HashMap. Once inlined, nothing else tells that call from a draw.
	hashSeedFailure = "failed to generate random data"
	hashSeedBytes   = 16
)

// seedsHashMap reports whether a call asks for a seed's length, and the code straight after it has
// the message for a seed's failure.
func (m *module) seedsHashMap(code []instruction, call int) bool {
	if call == 0 || code[call-1].op != opI32Const || code[call-1].value != hashSeedBytes {
		return false
	}
	for _, in := range code[call+1:] {
		if in.op == opCall || in.op == opEnd {
			break
		}
		if in.op == opI32Const && m.isSeedFailure(in.value) {
			return true
		}
	}
	return false
}

// isSeedFailure reports whether an address is where a data segment first has hashSeedFailure.
func (m *module) isSeedFailure(address uint32) bool {
	if m.seedFailures == nil {
		m.seedFailures = map[uint32]bool{}
		for _, s := range m.data {
			if i := bytes.Index(s.content, []byte(hashSeedFailure)); i >= 0 {
				m.seedFailures[s.address+uint32(i)] = true
			}
		}
	}
	return m.seedFailures[address]
}
