package runtime

import (
	"fmt"
	"strconv"
	"strings"
)

// Code says what kind of failure an [Error] is. Codes are errors themselves, so that
// errors.Is(err, ErrTimeout) works. A narrow code also matches its class: ErrTimeout is an ErrLimit.
//
// Cancellation has no code: it matches the context's own error.
type Code uint8

// The classes of failure.
const (
	// ErrFunction is the function's fault. Unless a narrower code says otherwise, it returned an error.
	ErrFunction Code = 1 << 5
	// ErrInput is the caller's fault. Unless a narrower code says otherwise, the data is bad.
	ErrInput Code = 2 << 5
	// ErrLimit means that a limit was reached.
	ErrLimit Code = 3 << 5
	// ErrInternal is the host's fault: a bug here or in the engine.
	ErrInternal Code = 4 << 5

	classMask Code = 7 << 5
)

// Faults of the function.
const (
	ErrPanic    = ErrFunction + 1 + iota // it panicked or exited
	ErrTrap                              // the engine stopped it, as for a bad address
	ErrContract                          // it broke a rule of the ABI or of its eval type
)

// Faults of the caller.
const (
	ErrModule = ErrInput + 1 + iota // the bytes are not a module that this host accepts
	ErrUsage                        // a name, type or option does not fit
	ErrState                        // stored state is in use, damaged, or does not fit the run
)

// Limits.
const (
	ErrMemory    = ErrLimit + 1 + iota // Limits.Memory or Limits.TotalMemory
	ErrTimeout                         // Limits.Timeout or Limits.TotalTime
	ErrStack                           // the guest's call stack
	ErrSpill                           // Limits.Spill, or room for temporary files
	ErrStorage                         // Limits.Storage, or room for stored state
	ErrSteps                           // Limits.Steps
	ErrOutput                          // Limits.Output
	ErrInstances                       // a plan needs more instances, or memory for them, than there can be
)

var codeNames = map[Code]string{
	ErrFunction:  "function failed",
	ErrPanic:     "panic",
	ErrTrap:      "trap",
	ErrContract:  "broken contract",
	ErrInput:     "bad input",
	ErrModule:    "bad module",
	ErrUsage:     "bad usage",
	ErrState:     "bad state",
	ErrStorage:   "storage limit",
	ErrLimit:     "limit reached",
	ErrMemory:    "memory limit",
	ErrTimeout:   "time limit",
	ErrStack:     "stack limit",
	ErrSpill:     "spill limit",
	ErrSteps:     "step limit",
	ErrOutput:    "output limit",
	ErrInstances: "instance limit",
	ErrInternal:  "internal error",
}

func (c Code) Error() string { return codeNames[c] }

// Is reports whether target is c's class.
func (c Code) Is(target error) bool { return target == c&classMask }

// Error is a failure with its place. Fields that do not apply are zero.
type Error struct {
	Code Code
	// Func names the function.
	Func string
	// Column names the input column.
	Column string
	// Row is the row of the input, counted from 1.
	Row int64
	// Key is the group's key, as "column=value, ...".
	Key string
	// Message gives the cause. It may hold text from the guest or the input.
	Message string
}

// Error gives the place and then the cause, as in `safe_div: row 2: division by zero`.
func (e *Error) Error() string {
	var place []string
	if e.Column != "" {
		place = append(place, "column "+strconv.Quote(e.Column))
	}
	if e.Row > 0 {
		place = append(place, "row "+strconv.FormatInt(e.Row, 10))
	}
	if e.Key != "" {
		place = append(place, "key "+e.Key)
	}
	text := e.Message
	if len(place) > 0 {
		text = strings.Join(place, ", ") + ": " + text
	}
	if e.Func != "" {
		text = e.Func + ": " + text
	}
	return text
}

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

func errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
