package handlers

import (
	"cmp"
	goruntime "runtime"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/evaltype"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// option is a set of the plan's settings that only some eval types take.
type option uint

const (
	optionGroups option = 1 << iota
	optionOrder
	optionFrame
	optionRight
	optionKeep
	optionNullOnError
	optionState
	optionInitial
	optionStep
)

var options = []struct {
	option option
	name   string
	isSet  func(*Plan) bool
}{
	{optionGroups, "group keys", func(p *Plan) bool { return len(p.GroupBy) > 0 || p.KeyOrder != AnyOrder }},
	{optionOrder, "an order within groups", func(p *Plan) bool { return len(p.OrderBy) > 0 }},
	{optionFrame, "a window frame", func(p *Plan) bool { return p.Frame != nil }},
	{optionRight, "a right input", func(p *Plan) bool { return p.Right != nil }},
	{optionKeep, "kept columns", func(p *Plan) bool { return p.Keep != nil }},
	{optionNullOnError, "null on error", func(p *Plan) bool { return p.NullOnError }},
	{optionState, "state or a time mode", func(p *Plan) bool {
		return p.State.isSet() || p.LateRows != nil || len(p.RenameVariables)+len(p.NewVariables) > 0
	}},
	{optionInitial, "initial state", func(p *Plan) bool { return p.InitialState != nil }},
	{optionStep, "a partial or final step", func(p *Plan) bool { return p.Step != 0 }},
}

// optionsOf gives the settings that go with some traits, and those of them that must be set.
func optionsOf(t evaltype.Traits) (allowed, needed option) {
	if t.Grouped {
		allowed |= optionGroups | optionOrder
	}
	if t.Paired {
		needed |= optionRight
	}
	if t.Gives == evaltype.ValuePerRow || t.Gives == evaltype.RowsPerRow {
		allowed |= optionKeep
	}
	if t.HasRowErrors() {
		allowed |= optionNullOnError
	}
	if t.Stateful {
		allowed |= optionState
	}
	if t.Initial {
		allowed |= optionInitial
	}
	return allowed | needed, needed
}

// checkOptions refuses a setting that the call would ignore, and the lack of one that it needs.
func (p *planner) checkOptions(c *call) error {
	if len(p.RightGroupBy) > 0 && p.Right == nil {
		return usage("the plan has keys for a right input, but no right input")
	}
	evalType := p.evalType(c)
	allowed, needed := optionsOf(c.Traits)
	if evalType == abi.WindowAgg {
		allowed |= optionFrame | optionKeep
	} else if c.Traits.Mergeable {
		allowed |= optionStep
	}
	for _, o := range options {
		if o.isSet(&p.Plan) && allowed&o.option == 0 {
			return c.usage("a %s function cannot be run with %s", evalType, o.name)
		}
		if !o.isSet(&p.Plan) && needed&o.option != 0 {
			return c.usage("a %s function needs %s", evalType, o.name)
		}
	}
	return nil
}

const (
	defaultBatchRows   = 8192
	maxBatchRows       = 1 << 24
	defaultGroupMemory = 1 << 30
	maxBatchBytes      = 4 << 20
)

// settle fills in the plan's defaults, and completes the calls' env.
func (p *planner) settle() error {
	if p.BatchRows < 0 || p.Workers < 0 || p.GroupMemory < 0 || p.KeyOrder > Contiguous || p.Step > Final {
		return usage("the batch size, workers, group memory, key order or step is out of range")
	}
	if len(p.LocalZone) > 0 {
		if _, err := time.LoadLocationFromTZData("", p.LocalZone); err != nil {
			return usage("the local zone is not a TZif file: %v", err)
		}
	}
	if !utf8.ValidString(p.SessionZone) {
		return usage("the session's zone %.80q is not UTF-8", p.SessionZone)
	}
	p.env.LocalZone, p.env.SessionZone = string(p.LocalZone), p.SessionZone
	if p.Allocator == nil {
		p.Allocator = memory.DefaultAllocator
	}
	p.Workers = cmp.Or(p.Workers, goruntime.GOMAXPROCS(0))
	p.Allocator = arrays.NewMeter(p.Allocator, p.env.Tenant.HostMemory())
	p.env.Allocator, p.env.Workers, p.env.Fresh, p.env.KeyNames = p.Allocator, p.Workers, p.Fresh, p.GroupBy
	// A guest needs room for a few batches in each direction, garbage included.
	p.env.Limits = chunk.Limits{
		Rows:  min(cmp.Or(p.BatchRows, defaultBatchRows), maxBatchRows),
		Bytes: int(min(p.env.Tenant.Limits().Memory/32, maxBatchBytes)),
	}
	return nil
}

// space gives one of so many equal shares of the group memory. The casts must be planned by then.
func (p *planner) space(shares int) spill.Space {
	budget, account := int(cmp.Or(p.GroupMemory, defaultGroupMemory)), p.env.Tenant.HostMemory()
	if p.GroupMemory == 0 && p.padding >= widePadding {
		budget = paddedGroupMemory
	}
	return spill.Space{Mem: p.Allocator, Account: account, Budget: min(budget, account.Limit()/2) / shares, Dir: p.SpillDir, Charge: p.env.Tenant.Spill}
}
