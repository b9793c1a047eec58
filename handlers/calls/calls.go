// Package calls reads the syntax of the command line's calls and orders, for a program that takes
// them as text.
package calls

import (
	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/job/calls"
	"github.com/wasmudf/wasmudf/runtime"
)

// Parse reads `name(argument, parameter => argument, ...) [as alias]`. An argument is a column, bare
// or in double quotes; a number, 'text', true, false or null; or another call.
//
// lookup finds a function by name, as [runtime.Module.Func] does, and its errors are returned unchanged.
// Bad syntax gives a *runtime.Error with the code [runtime.ErrUsage]. Columns and types are left to
// [handlers.Run] to check.
func Parse(text string, lookup func(name string) (*runtime.Func, error)) (handlers.Call, error) {
	return calls.Parse(text, lookup)
}

// ParseOrder reads one column of --order-by: its name, which may be followed by ":desc" or ":asc".
func ParseOrder(text string) handlers.Order { return calls.Order(text) }
