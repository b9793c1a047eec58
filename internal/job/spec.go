// Package job takes a run from its description to its commit: it opens the inputs and the store, makes
// the plan, writes the output and commits the state. The command, its golden cases and the Python
// package all fill in a [Spec], and differ only in how they name its options.
package job

import (
	"io"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/text"
)

// Spec describes a run. A JSON key is the option's name in Python, and with hyphens that of its flag.
// What is zero takes the library's default.
type Spec struct {
	// Calls are in the syntax of package calls.
	Calls []string `json:"calls"`

	// Input is needed. Right and Initial may be zero.
	Input, Right, Initial Input `json:"-"`
	// AsText names columns of any text input to read as text, whatever they look like.
	AsText []string `json:"-"`

	GroupBy      []string `json:"group_by"`
	RightGroupBy []string `json:"right_group_by"`
	Sorted       bool     `json:"sorted"`
	// OrderBy has names, which may end in ":desc".
	OrderBy []string `json:"order_by"`
	Frame   Frame    `json:"frame"`
	Range   Range    `json:"range"`
	// Step is "partial" or "final" for one half of an aggregation. It has no flag.
	Step string `json:"step"`
	// Keep is nil for all columns.
	Keep []string `json:"keep"`
	// KeepIndex says that the input is a pandas DataFrame, whose index is kept whatever Keep says.
	KeepIndex bool   `json:"keep_index"`
	OnError   string `json:"on_error"`
	// LocalZone and SessionZone are those of a handlers.Plan. Only Spark sets them, so they have no flags.
	LocalZone   []byte `json:"local_zone"`
	SessionZone string `json:"session_zone"`

	BatchRows   Count `json:"batch_rows"`
	Workers     Count `json:"workers"`
	GroupMemory Size  `json:"group_memory"`

	State

	Naming Naming `json:"-"`
}

// ErrorModes are the values of OnError. The first is the default.
var ErrorModes = []string{"fail", "null"}

var steps = map[string]handlers.Step{"": 0, "partial": handlers.Partial, "final": handlers.Final}

// Input is some files or a stream, and how to read them.
type Input struct {
	// Paths are files, folders and patterns, or "-" for Stream, which messages call Name.
	Paths  []string
	Stream io.Reader
	Name   string

	Format files.Format
	Text   text.Options
	// Meter, if set, follows the reading.
	Meter *files.Meter
}

// Check holds the options against each other. It reads nothing, so it can come before a module is built.
func (s *Spec) Check() error {
	if err := s.Naming.checkChoice("on_error", s.OnError, ErrorModes); err != nil {
		return err
	}
	switch n := s.Naming; {
	case s.Range.frame == nil:
	case s.Frame.frame != nil:
		return usage("give either %s or %s", n.Option("frame"), n.Option("range"))
	case len(s.OrderBy) != 1:
		return usage("%s needs exactly one column in %s", n.Option("range"), n.Option("order_by"))
	}
	if _, known := steps[s.Step]; !known {
		return usage("there is no step %q", s.Step)
	}
	return s.check(s.Naming)
}
