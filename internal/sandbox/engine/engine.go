// Package engine is the interface that hides which engine runs a guest. An engine takes modules
// from wasm.Rewrite alone, and knows nothing of time, tenants, WASI or Arrow.
package engine

import (
	"iter"

	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

// MaxStack is the most bytes of call stack that any engine gives a guest.
const MaxStack = 4 << 20

// Engine compiles modules. It is safe for concurrent use.
type Engine interface {
	// ID tells this engine's saved code from that of other engines, versions and platforms.
	ID() ID
	// Compile saves in an empty directory what Load needs. Only a child process calls it: it may
	// take any time and memory, or crash.
	Compile(rewritten []byte, dir string, workers int) error
	// Load trusts that dir holds exactly what Compile saved, and never compiles. dir may then be removed.
	Load(dir string) (Module, error)
	// Close comes after that of every Module.
	Close()
}

// Module is compiled code. It is safe for concurrent use.
type Module interface {
	// Instantiate runs none of the guest's code. The memory never grows past maxMemory bytes.
	Instantiate(host Host, maxMemory int64) (Instance, error)
	// Close comes after that of every Instance.
	Close()
}

// Instance is a guest with its memory. One goroutine uses it at a time.
type Instance interface {
	// Call passes as many of a and b as the entry takes. It fails with a *Trap, or with another
	// error if the engine itself failed.
	Call(entry wasm.Entry, a, b uint32) (uint32, error)
	// Memory is a view that is valid until the guest runs on.
	Memory() []byte
	// Grow adds pages to the memory, between calls.
	Grow(pages uint32) error
	// Countdown reads wasm.ExportCountdown, between calls or from an import.
	Countdown() int32
	// StackPointer reads wasm.ExportStackPointer, after a call.
	StackPointer() uint32
	// Close frees the memory at once.
	Close()
}

// Host answers an instance's imports, on the goroutine that called the guest.
type Host interface {
	// Import finds the arguments in stack, where the upper half of an i32 is undefined, and leaves
	// any result in stack[0]. It returns false to stop the guest. It must not panic.
	Import(f wasm.Import, stack *Stack) bool
}

// Sampler is a Host that takes a profile.
type Sampler interface {
	// Sample comes before each tick. frames gives indexes of functions, innermost first.
	Sample(frames iter.Seq[uint32])
}

// Stack holds the values of a call to the host.
type Stack [wasm.MaxParams]uint64

// Cause says why a guest trapped, in the same words on every engine.
type Cause string

// The causes.
const (
	Stopped       Cause = "the host stopped the guest"
	Unreachable   Cause = "the guest reached an unreachable instruction"
	BadAddress    Cause = "the guest used an address outside its memory"
	BadTableEntry Cause = "the guest used a table entry that is missing or null"
	BadSignature  Cause = "the guest called a function by the wrong type"
	DivideByZero  Cause = "the guest divided an integer by zero"
	Overflow      Cause = "the guest overflowed an integer division or conversion"
	BadConversion Cause = "the guest converted NaN to an integer"
	StackOverflow Cause = "the guest's call stack overflowed"
)

// MaxFrames is the most that a Trap has on any engine. wasmtime's C API gives no more.
const MaxFrames = 20

// Trap is a fault that the engine caught, or a stop by the Host.
type Trap struct {
	Cause Cause
	// Frames are indexes of functions, innermost first. They may be cut short or missing.
	Frames []uint32
}

func (t *Trap) Error() string { return string(t.Cause) }

// Choice names an engine in the public API, and gives nothing else away.
type Choice interface {
	String() string
	open() (Engine, error)
}

// Choose returns the Choice of an engine.
func Choose(name string, open func() (Engine, error)) Choice { return &choice{name, open} }

// Open starts the chosen engine.
func Open(c Choice) (Engine, error) { return c.open() }

type choice struct {
	name   string
	opener func() (Engine, error)
}

func (c *choice) String() string        { return c.name }
func (c *choice) open() (Engine, error) { return c.opener() }
