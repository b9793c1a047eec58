package wasm

import (
	"strings"

	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Signature is a function's type, with a letter per value: i for i32, I for i64, and so on.
type Signature struct{ Params, Results string }

var letterNames = map[rune]string{
	'i': "i32", 'I': "i64", 'f': "f32", 'F': "f64", 'v': "v128", 'r': "funcref", 'e': "externref",
}

func (s Signature) String() string {
	list := func(letters string) string {
		var names []string
		for i, c := range letters {
			if i == MaxParams+1 {
				names = append(names, "...")
				break
			}
			names = append(names, letterNames[c])
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(s.Params) + " -> " + list(s.Results)
}

// Import numbers a function of the host. It indexes Imports.
type Import int

// The host's functions. wasi.Funcs follow from FirstWASI on.
const (
	// ImportTick gets the countdown when it has gone below zero, and returns its new value.
	ImportTick Import = iota
	// ImportGrow gets the pages that memory.grow asks for, and returns 0 to refuse them.
	ImportGrow
	ImportNext
	ImportRead
	ImportEmit
	ImportFail
	ImportLog
	ImportStateGet
	ImportStatePut
	ImportStateDelete
	ImportStateScan
	ImportTimerSet
	ImportTimerDelete
	ImportTimerList
	FirstWASI
)

// MaxParams is the most parameters that any of Imports has. None has more than one result.
const MaxParams = 9

// meterModule holds the imports that the rewrite adds, which are the first addedImports of
// Imports. A guest may not import from it.
const (
	meterModule  = "wasmudf:meter"
	addedImports = 2
)

// HostFunc is a function that a rewritten module may import.
type HostFunc struct {
	Module, Name string
	Signature
}

// Imports lists all that an engine has to link.
var Imports = func() []HostFunc {
	funcs := []HostFunc{
		ImportTick:        {meterModule, "tick", Signature{"i", "i"}},
		ImportGrow:        {meterModule, "grow", Signature{"i", "i"}},
		ImportNext:        {wire.ImportModule, "next", Signature{"iI", "i"}},
		ImportRead:        {wire.ImportModule, "read", Signature{"ii", ""}},
		ImportEmit:        {wire.ImportModule, "emit", Signature{"i", "i"}},
		ImportFail:        {wire.ImportModule, "fail", Signature{"iIii", ""}},
		ImportLog:         {wire.ImportModule, "log", Signature{"iii", ""}},
		ImportStateGet:    {wire.ImportModule, "state_get", Signature{"Iiiiii", "i"}},
		ImportStatePut:    {wire.ImportModule, "state_put", Signature{"Iiiiii", ""}},
		ImportStateDelete: {wire.ImportModule, "state_delete", Signature{"Iiii", ""}},
		ImportStateScan:   {wire.ImportModule, "state_scan", Signature{"Iiiiii", "i"}},
		ImportTimerSet:    {wire.ImportModule, "timer_set", Signature{"II", ""}},
		ImportTimerDelete: {wire.ImportModule, "timer_delete", Signature{"II", ""}},
		ImportTimerList:   {wire.ImportModule, "timer_list", Signature{"Iii", "i"}},
	}
	for _, f := range wasi.Funcs {
		funcs = append(funcs, HostFunc{wasi.Module, f.Name, Signature{f.Params, f.Results}})
	}
	return funcs
}()

// Entry numbers a function that a rewritten module exports. It indexes Entries.
type Entry int

// The entries.
const (
	// EntryStart runs the original's start function and _initialize, where it has them.
	EntryStart Entry = iota
	EntryManifest
	EntryBind
	EntryRun
	EntryClose
)

// Entries lists the functions that every rewritten module exports. It also exports its memory as
// wire.ExportMemory, ExportCountdown, ExportStackPointer, and nothing else.
var Entries = [...]struct {
	Name string
	Signature
}{
	EntryStart:    {"wasmudf:start", Signature{}},
	EntryManifest: {wire.ExportManifest, Signature{"", "i"}},
	EntryBind:     {wire.ExportBind, Signature{"", "i"}},
	EntryRun:      {wire.ExportRun, Signature{"ii", "i"}},
	EntryClose:    {wire.ExportClose, Signature{"i", ""}},
}

// ExportCountdown names the i32 global that counts steps down from zero.
const ExportCountdown = "wasmudf:countdown"

// ExportStackPointer names the i32 global that points into Info.Stack. It means nothing if there is none.
const ExportStackPointer = "wasmudf:stack"
