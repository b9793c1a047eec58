// Package evaltype has the one table of what each eval type takes and gives. The manifest's checks, the
// planner, the driver and the Python package all go by it, so none of them lists traits itself.
package evaltype

import (
	"maps"
	"slices"
)

// Output says what a function gives.
type Output string

// The outputs.
const (
	ValuePerRow   Output = "value_per_row"
	ValuePerGroup Output = "value_per_group"
	// RowsPerRow is any number of rows, each of which belongs to one row of the input.
	RowsPerRow Output = "rows_per_row"
	Rows       Output = "rows"
)

// Traits describe an eval type. The keys of their JSON are the fields of Traits in the Python package.
type Traits struct {
	Gives Output `json:"gives"`
	// TakesRows says that a function declares a row, whose fields match columns by name. The others
	// declare arguments. If it is also Grouped, it declares a key.
	TakesRows bool `json:"takes_rows"`
	// Grouped says that each key's rows must come together.
	Grouped bool `json:"grouped"`
	// Paired says that there is a right input, whose groups go with those of the input.
	Paired bool `json:"paired"`
	// WholeStream says that one task sees all of the input, so a result may depend on any earlier row.
	WholeStream bool `json:"whole_stream"`
	// Stateful says that a function has variables and timers, and Initial that it can start from rows.
	Stateful bool `json:"stateful"`
	Initial  bool `json:"initial"`
	// Mergeable says that an aggregate can take a group in pieces, and merge their partial results.
	Mergeable bool `json:"mergeable"`
	// IteratorForm, if set, says that a group comes in one piece, and names the eval type that streams it.
	IteratorForm string `json:"iterator_form"`
}

// There is no window_agg: no function declares that.
var table = map[string]Traits{
	"scalar":           {Gives: ValuePerRow},
	"scalar_iter":      {Gives: ValuePerRow, WholeStream: true},
	"table":            {Gives: RowsPerRow},
	"map_iter":         {Gives: Rows, TakesRows: true, WholeStream: true},
	"grouped_agg":      {Gives: ValuePerGroup, Grouped: true, IteratorForm: "grouped_agg_iter"},
	"grouped_agg_iter": {Gives: ValuePerGroup, Grouped: true},
	"mergeable_agg":    {Gives: ValuePerGroup, Grouped: true, Mergeable: true},
	"grouped_map":      {Gives: Rows, TakesRows: true, Grouped: true, IteratorForm: "grouped_map_iter"},
	"grouped_map_iter": {Gives: Rows, TakesRows: true, Grouped: true},
	"cogrouped_map":    {Gives: Rows, TakesRows: true, Grouped: true, Paired: true},
	"stateful":         {Gives: Rows, TakesRows: true, Grouped: true, WholeStream: true, Stateful: true},
	"stateful_init":    {Gives: Rows, TakesRows: true, Grouped: true, WholeStream: true, Stateful: true, Initial: true},
}

// Of looks up an abi.EvalType, which this package cannot name, as abi imports it.
func Of[T ~string](evalType T) (traits Traits, known bool) {
	traits, known = table[string(evalType)]
	return traits, known
}

// Names lists the eval types that a function can declare, in order.
func Names() []string { return slices.Sorted(maps.Keys(table)) }

// IsScalar reports whether there is one value for each row, so that a call can be another's argument.
func (t Traits) IsScalar() bool { return t.Gives == ValuePerRow }

// HasRowErrors reports whether each output row belongs to one row or group, and so can stand for its error.
func (t Traits) HasRowErrors() bool { return t.Gives != Rows }

// SharesPassWith reports whether the results of two calls line up, to be columns of one output.
func (t Traits) SharesPassWith(other Traits) bool { return t.Gives == other.Gives && !t.EmitsRows() }

// EmitsRows reports whether the result is a struct whose fields become columns.
func (t Traits) EmitsRows() bool { return t.Gives == Rows || t.Gives == RowsPerRow }
