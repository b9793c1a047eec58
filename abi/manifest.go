// Package abi holds a module's manifest: what its functions are called, take and give. docs/reference/abi.md has
// the whole contract between the host and its guests.
package abi

import "github.com/wasmudf/wasmudf/internal/evaltype"

// EvalType names a function's shape: what it is given and what it gives back.
type EvalType string

// The eval types. No function declares WindowAgg: an aggregate that is called with a frame has it.
const (
	Scalar         EvalType = "scalar"
	ScalarIter     EvalType = "scalar_iter"
	Table          EvalType = "table"
	MapIter        EvalType = "map_iter"
	GroupedAgg     EvalType = "grouped_agg"
	GroupedAggIter EvalType = "grouped_agg_iter"
	MergeableAgg   EvalType = "mergeable_agg"
	WindowAgg      EvalType = "window_agg"
	GroupedMap     EvalType = "grouped_map"
	GroupedMapIter EvalType = "grouped_map_iter"
	CogroupedMap   EvalType = "cogrouped_map"
	Stateful       EvalType = "stateful"
	StatefulInit   EvalType = "stateful_init"
)

// Manifest is a module's own account of its functions.
type Manifest struct {
	// Requires names host features that the module cannot work without.
	Requires  []string   `json:"requires,omitempty"`
	Functions []Function `json:"functions"`
}

// OptionalArgs is the feature that a module requires if any of its arguments is Optional or Repeated.
const OptionalArgs = "optional_args"

// Function describes one function of a module.
type Function struct {
	Name     string   `json:"name"`
	EvalType EvalType `json:"eval_type"`
	Doc      string   `json:"doc,omitempty"`
	// Args are column arguments. A function has either these or Input.
	Args []Field `json:"args,omitempty"`
	// Key are the key columns, which match by position.
	Key []Field `json:"key,omitempty"`
	// Input, Right and Initial are rows: structs whose fields match columns by name, or AnyFormat.
	Input   *Field `json:"input,omitempty"`
	Right   *Field `json:"right,omitempty"`
	Initial *Field `json:"initial,omitempty"`
	// Constants are values fixed in the call. They follow Args.
	Constants []Field `json:"constants,omitempty"`
	Result    Field   `json:"result"`
	// Partial is the struct in which a mergeable aggregate keeps what it knows of some rows.
	Partial *Field `json:"partial,omitempty"`
	// WholeGroups asks that each side of a cogroup come in one piece, or each group of rows that a
	// mergeable aggregate adds.
	WholeGroups bool       `json:"whole_groups,omitempty"`
	State       []Variable `json:"state,omitempty"`
	Timers      bool       `json:"timers,omitempty"`
	// Volatile, if set, says whether the same arguments can give different results. See [Function.IsVolatile].
	Volatile *bool `json:"volatile,omitempty"`
}

// IsVolatile reports whether a result can depend on more than the arguments, as on the clock, on random
// numbers or on earlier rows. An optimiser must then not repeat, skip or move a call. Unless the
// manifest says otherwise, that holds for the eval types that see the whole input at once.
func (f Function) IsVolatile() bool {
	if f.Volatile != nil {
		return *f.Volatile
	}
	traits, _ := evaltype.Of(f.EvalType)
	return traits.WholeStream
}

// AnyFormat is the format of a field whose type is settled at bind time.
const AnyFormat = "*"

// Field is a named type.
type Field struct {
	Name string `json:"name,omitempty"`
	// Format is an Arrow C Data Interface format string, or AnyFormat.
	Format   string            `json:"format"`
	Nullable bool              `json:"nullable,omitempty"`
	Children []Field           `json:"children,omitempty"`
	Metadata map[string]string `json:"metadata,omitempty"`
	// Optional and Repeated are for a function's Args alone. A call may leave out an optional one. A repeated
	// one takes all further positional arguments, which may be none.
	Optional bool `json:"optional,omitempty"`
	Repeated bool `json:"repeated,omitempty"`
}

// VariableKind says what a state variable holds for each key.
type VariableKind string

// The kinds of state variable.
const (
	ValueVariable VariableKind = "value"
	ListVariable  VariableKind = "list"
	MapVariable   VariableKind = "map"
)

// Variable describes a stateful function's variable.
type Variable struct {
	Name string       `json:"name"`
	Kind VariableKind `json:"kind"`
	// Key is set for a map alone.
	Key   *Field `json:"key,omitempty"`
	Value Field  `json:"value"`
	// TTLMillis is how long an item lives after it was written. Zero is for ever.
	TTLMillis int64 `json:"ttl_ms,omitempty"`
}
