package handlers

import (
	"fmt"
	"slices"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/suggest"
)

// matchArguments puts positional and keyword arguments in the order of the parameters.
func (c *call) matchArguments(args []Arg) error {
	params := slices.Concat(c.Spec.Args, c.Spec.Constants)
	repeated := slices.IndexFunc(params, func(f abi.Field) bool { return f.Repeated })
	if !slices.ContainsFunc(params, mayBeAbsent) && len(args) != len(params) {
		return c.mismatch("it takes %s, but the call has %d", fault.Count(len(params), "argument"), len(args))
	}
	if repeated < 0 && len(args) > len(params) {
		return c.mismatch("it takes at most %s, but the call has %d", fault.Count(len(params), "argument"), len(args))
	}
	given, keywords := make([][]Arg, len(params)), false
	for i, arg := range args {
		switch {
		case arg.param != "":
			keywords = true
			i = slices.IndexFunc(params, func(f abi.Field) bool { return f.Name == arg.param })
			switch {
			case i < 0:
				hint := suggest.Hint(arg.param, params, func(f abi.Field) string { return f.Name })
				return c.mismatch("it has no parameter %.255q%s", arg.param, hint)
			case i == repeated:
				return c.mismatch("parameter %q is repeated, so its arguments go by position", arg.param)
			case given[i] != nil:
				return c.usage("parameter %q is given twice", arg.param)
			}
		case keywords:
			return c.usage("argument %d follows a keyword argument, so it needs a name too", i+1)
		case repeated >= 0:
			i = min(i, repeated)
		}
		given[i] = append(given[i], arg)
	}
	for i, param := range params {
		if given[i] == nil && !mayBeAbsent(param) {
			return c.mismatch("parameter %q has no argument", param.Name)
		}
		for _, arg := range given[i] {
			c.args, c.params = append(c.args, arg), append(c.params, param)
			if i >= len(c.Spec.Args) && arg.kind != constantArg {
				return c.mismatch("%s must be a constant", c.paramName(len(c.args)-1))
			}
		}
	}
	return nil
}

func mayBeAbsent(param abi.Field) bool { return param.Optional || param.Repeated }

func (c *call) mismatch(format string, args ...any) error {
	return c.usage("%s; its signature is %s", fmt.Sprintf(format, args...), types.Signature(*c.Spec))
}

// columnParams has the parameter of each column argument.
func (c *call) columnParams() []abi.Field { return c.params[:len(c.params)-len(c.Spec.Constants)] }

func (c *call) paramName(arg int) string {
	if name := c.params[arg].Name; name != "" {
		return fmt.Sprintf("parameter %q", name)
	}
	return fmt.Sprintf("parameter %d", arg+1)
}
