// Package wire holds the names, numbers and struct layouts of the ABI. docs/reference/abi.md gives the rules
// that go with them. They are not in package abi because the structs may grow.
package wire

// Version is the ABI version that this host speaks.
const Version = 1

// ImportModule is the module that a guest imports host functions from. Its name carries Version.
const ImportModule = "wasmudf_v1"

// Names of a guest's exports.
const (
	ExportMemory     = "memory"
	ExportInitialize = "_initialize"
	ExportManifest   = "wasmudf_manifest"
	ExportBind       = "wasmudf_bind"
	ExportRun        = "wasmudf_run"
	ExportClose      = "wasmudf_close"
	// ExportCode, with a function's name after it, is optional and never called.
	ExportCode = "wasmudf_code_"
)

// Stream numbers one source of blocks for the next and read imports.
type Stream uint32

// The streams.
const (
	StreamInput Stream = iota
	StreamRight
	StreamInitial
	StreamTimers
	StreamRequest
	StreamConfig
)

// Phase is the second argument of ExportRun.
type Phase uint32

// The phases. A mergeable aggregate has all but the first, and other functions only that.
const (
	PhaseWhole Phase = iota
	PhaseAdd
	PhaseAddByNumber
	PhaseMerge
	PhaseFinish
	PhaseAddAndKeep
)

// TakesPartials reports whether the phase's input has partials, and not the call's arguments.
func (p Phase) TakesPartials() bool { return p == PhaseMerge || p == PhaseFinish }

// Answers of the emit import.
const (
	EmitContinue = 0
	EmitStop     = 1
)

// Kinds of failure that a guest passes to the fail import.
const (
	FailError = 1
	FailPanic = 2
)

// TimeMode says which clock drives a stateful function's timers.
type TimeMode uint32

// The time modes.
const (
	NoTime TimeMode = iota
	ProcessingTime
	EventTime
)

// NoClock is the value of a clock that does not exist.
const NoClock int64 = -1 << 63

// Alignment is the alignment of each block, and of each buffer in it.
const Alignment = 64
