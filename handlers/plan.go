package handlers

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/runtime"
)

// Plan says what to evaluate over an input. Only Calls is needed.
type Plan struct {
	// Calls are evaluated in one pass. Their functions belong to one tenant.
	Calls []Call

	// GroupBy names the key columns. Without it an aggregate sees the whole input as one group.
	GroupBy []string
	// KeyOrder says what is known about the order of the keys. The default is nothing.
	KeyOrder KeyOrder
	// OrderBy orders the rows within each group, stably. By default they keep their input order.
	OrderBy []Order

	// Frame, if set, evaluates aggregates for each row, over a window within its group.
	Frame *Frame

	// Step, if set, makes the run one half of an aggregation. All of its calls must be mergeable aggregates.
	Step Step

	// Right is the second input of a cogroup. RightGroupBy names its keys, if they differ from GroupBy.
	Right        array.RecordReader
	RightGroupBy []string

	// Keep names the input columns that go before the results of scalar, window and table calls.
	// Nil keeps them all, and an empty slice none.
	Keep []string
	// NullOnError makes a row's error give null, and puts its text in a column NAME_error right
	// after the result. By default it fails the run.
	NullOnError bool

	// State says where a stateful function's state is kept, and what time it is.
	State State
	// InitialState holds rows for a stateful_init function, with the GroupBy columns. It is read only
	// if the state has had no commit.
	InitialState array.RecordReader
	// LateRows, if set, gets the rows that State.EventTime makes late, in order and with all of the input's
	// columns. It borrows each batch, on a goroutine of the run. Its error fails the run.
	LateRows func(arrow.RecordBatch) error
	// RenameVariables maps old names of state variables to new ones, and the stored data follows. NewVariables
	// names variables that start empty. One of the two is needed when a function has dropped a variable that has
	// data and added a similar one, because such a run is refused as a likely rename. The same goes for a field of
	// a variable's values, which is named as in "visit.start". After a commit, neither has any further effect.
	RenameVariables map[string]string
	NewVariables    []string

	// LocalZone and SessionZone are for functions that were written for PySpark. They change no column or cast,
	// and the default of each is UTC. LocalZone has the rules of local time, as a file such as /etc/localtime
	// does. SessionZone is the query's zone: a name such as "Europe/Paris", or an offset such as "+05:30".
	LocalZone   []byte
	SessionZone string

	// BatchRows bounds the rows that a guest gets at a time. The default is 8192. The first batches
	// are smaller, and so are those of a slow function, to fit the tenant's time limit.
	BatchRows int
	// Workers bounds the instances that evaluate one call at the same time. The output does not
	// depend on it. The default is GOMAXPROCS.
	Workers int
	// GroupMemory is the bytes of rows that the host holds for grouping before it spills to
	// temporary files. The default is 1 GiB. It spills sooner when the tenant is short of Limits.HostMemory.
	GroupMemory int64
	// SpillDir is the folder for those files. The default is the system's temporary folder.
	SpillDir string
	// Fresh asks for instances that have run nothing else, and are dropped afterwards.
	Fresh bool
	// Allocator provides the memory for results, constants and working copies. The default is Go's heap. It must be
	// safe for concurrent use. If it refuses, by a panic or by giving too little, the plan fails with
	// runtime.ErrHostMemory and frees all that it had.
	//
	// Its buffers count toward the tenant's Limits.HostMemory, and a result does so until it is released. To keep
	// more results than that limit allows, raise it or copy them.
	Allocator memory.Allocator
}

// KeyOrder says what the caller knows about the order of an input's keys.
type KeyOrder uint8

// The key orders.
const (
	// AnyOrder makes the host bring each key's rows together.
	AnyOrder KeyOrder = iota
	// Sorted input ascends by key, with null first and NaN last. It streams in constant memory.
	// A key that goes backwards is an error.
	Sorted
	// Contiguous input has each key's rows together. That is not checked: a key that comes back
	// starts another group.
	Contiguous
)

// Order is one column to sort by. Null is least and NaN greatest.
type Order struct {
	Column string
	// Descending reverses the values, but not the ties.
	Descending bool
}

// Frame says which rows of its group an aggregate sees for each row.
type Frame struct {
	// From and To are the first and the last of them, as offsets from the row: {-2, 0} is the row
	// and the two before it. A frame stops at the edges of its group, and may be empty.
	From, To int64
	// Begin and End, if set instead, name integer columns that give each row's frame as indices
	// into its ordered group: from Begin, counted from 0, up to but not including End.
	Begin, End string
	// Range, if set instead, chooses the rows by their values in Plan.OrderBy, which must have one column.
	Range *Range
}

// Range is a frame by value, like SQL's RANGE. It has the rows whose values lie between two offsets from the row's
// own value, in the direction of the order: {-time.Hour, 0} is the hour up to the row. Rows with equal values are
// all in a frame or all outside it. A null is within an offset only of other nulls, and a NaN of other NaNs.
//
// An offset is nil for no bound, or an int, an int64, a float64 or a *big.Rat. For a column of dates such a number
// counts days. For dates and all kinds of time, an offset may be a time.Duration. An offset of 0 suits any column.
type Range struct{ From, To any }

// Step is one half of an aggregation, for a query engine that shuffles partial results between the two halves.
// The zero value does the whole aggregation in one run.
type Step uint8

// The steps.
const (
	// Partial gives the keys and each call's partial result, in the column that would have had its final value.
	Partial Step = iota + 1
	// Final reads the output of any number of Partial runs, with their NAME_error columns if they have them. It merges
	// each key's partials in their order, and gives the final values. Its plan has the same calls, but the input need
	// not have their argument columns. A null partial stands for no rows.
	Final
)

// Offsets that reach the edges of a group.
const (
	UnboundedPreceding int64 = math.MinInt64
	UnboundedFollowing int64 = math.MaxInt64
)

// Call is a function and its arguments.
type Call struct {
	Func *runtime.Func
	// Args are columns, constants or nested calls. A function that takes rows needs only its constants.
	Args []Arg
	// As names the result. The default is the function's name.
	As string
	// Type, if set, is the type that the result is safely cast to.
	Type arrow.DataType
}

// Arg is one argument of a call.
type Arg struct {
	kind   argKind
	param  string // set for a keyword argument
	column string
	value  any
	call   Call
}

type argKind uint8

const (
	columnArg argKind = iota
	constantArg
	nestedArg
)

// Column is the input column with that name.
func Column(name string) Arg { return Arg{kind: columnArg, column: name} }

// Columns is one [Column] for each name.
func Columns(names ...string) []Arg {
	args := make([]Arg, len(names))
	for i, name := range names {
		args[i] = Column(name)
	}
	return args
}

// Constant is the same value for every row, safely cast to the parameter's type. The value is nil,
// a bool, an integer, a float, a string, a []byte, a time.Time, a time.Duration, or an arrow.Array
// of one element.
func Constant(value any) Arg { return Arg{kind: constantArg, value: value} }

// Nested is the result of a scalar call.
func Nested(call Call) Arg { return Arg{kind: nestedArg, call: call} }

// For makes a keyword argument: it goes to the parameter with that name.
func (a Arg) For(param string) Arg {
	a.param = param
	return a
}
