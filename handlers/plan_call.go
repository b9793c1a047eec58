package handlers

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/evaltype"
	"github.com/wasmudf/wasmudf/internal/exec/driver"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

// call is a Call as planned.
type call struct {
	*driver.Call
	planner *planner
	// args are the column arguments and then the constants, and params has the parameter of each.
	// nested has the calls among them.
	args   []Arg
	params []abi.Field
	nested map[int]*call
	// merger merges and finishes the partials of a mergeable aggregate. It is a second call of the function
	// where that happens while rows are being added.
	merger *driver.Call
}

// maxNesting bounds how deep calls nest. Each level takes an instance.
const maxNesting = 64

func (p *planner) newCall(given Call, depth int) (*call, error) {
	if given.Func == nil || guest.Of(given.Func) == nil {
		return nil, usage("a call has no function")
	}
	fn := guest.Of(given.Func)
	c := &call{Call: driver.NewCall(&p.env, fn), planner: p}
	c.As, c.Type, c.NullOnError = given.As, given.Type, p.NullOnError
	if p.env.Tenant == nil {
		p.env.Tenant = fn.Module.Tenant()
	}
	_, declarable := evaltype.Of(c.Spec.EvalType)
	switch {
	case fn.Module.Tenant() != p.env.Tenant:
		return nil, c.usage("it belongs to another tenant than the plan's first call")
	case !declarable:
		return nil, c.badModule("this host cannot run the eval type %q", c.Spec.EvalType)
	case c.Traits.TakesRows != (c.Spec.Input != nil) || c.Traits.TakesRows && len(c.Spec.Args) > 0:
		return nil, c.badModule("its manifest entry does not fit the eval type %s", c.Spec.EvalType)
	case depth > maxNesting:
		return nil, c.usage("calls nest more than %d deep", maxNesting)
	case depth > 0 && !c.Traits.IsScalar():
		return nil, c.usage("a %s function cannot be an argument of another call", c.Spec.EvalType)
	}
	if err := c.matchArguments(given.Args); err != nil {
		return nil, err
	}
	p.calls, c.nested = append(p.calls, c.Call), map[int]*call{}
	if c.merger = c.Call; c.Traits.Mergeable && p.Frame == nil && p.Step != Final && !p.env.Inline {
		c.merger = driver.NewCall(&p.env, fn)
		c.merger.As, c.merger.Type, c.merger.NullOnError = c.As, c.Type, c.NullOnError
		p.calls = append(p.calls, c.merger)
	}
	for i, arg := range c.args {
		if arg.kind != nestedArg || p.Step == Final {
			continue
		}
		inner, err := p.newCall(arg.call, depth+1)
		if err != nil {
			return nil, err
		}
		c.nested[i] = inner
	}
	return c, nil
}

// bind casts the call's constants and binds it. Its streams must be planned by then.
func (c *call) bind() error {
	var constants []arrow.ArrayData
	for i, param := range c.Spec.Constants {
		value, err := c.constant(len(c.columnParams())+i, param)
		if err != nil {
			return err
		}
		constants = append(constants, value)
	}
	if err := c.Bind(constants); err != nil || c.merger == c.Call {
		return err
	}
	c.merger.Request.Input = c.Request.Input
	return c.merger.Bind(constants)
}

func (c *call) usage(format string, args ...any) error {
	return c.Errorf(runtime.ErrUsage, format, args...)
}

func (c *call) badModule(format string, args ...any) error {
	return c.Errorf(runtime.ErrModule, format, args...)
}

func usage(format string, args ...any) *runtime.Error {
	return &runtime.Error{Code: runtime.ErrUsage, Message: fmt.Sprintf(format, args...)}
}
