//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/runtime"
)

// function is a module's function as SQL calls it.
type function struct {
	module *module
	guest  *runtime.Func
	spec   abi.Function
	name   string
	// problem says why SQL cannot call it.
	problem string

	isAggregate, givesLists bool
	// value is the type of a value or a row, and result that or a list of those.
	value, result resultType
	// columns are the parameters before the constants. A row of any columns is one struct, which has the key too.
	columns []abi.Field

	bindings bindings
}

func newFunction(m *module, guest *runtime.Func) *function {
	f := &function{module: m, guest: guest, spec: guest.Spec(), name: m.prefix + guest.Name(), result: varchar}
	f.columns = f.spec.Args
	switch f.spec.EvalType {
	case abi.Scalar:
	case abi.Table:
		f.givesLists = true
	case abi.GroupedAgg, abi.GroupedAggIter, abi.MergeableAgg:
		f.isAggregate = true
	case abi.GroupedMap, abi.GroupedMapIter:
		f.isAggregate, f.givesLists = true, true
		if f.columns = slices.Concat(f.spec.Key, f.spec.Input.Children); f.takesAnyRow() {
			f.columns = []abi.Field{{Name: "row", Format: "+s", Children: f.spec.Key}}
		}
	default:
		return f.refuse(fmt.Sprintf("it is a %s function", f.spec.EvalType))
	}
	var err error
	if f.value, err = resultTypeOf(f.spec.Result); err != nil {
		return f.refuse(err.Error())
	}
	if f.result = f.value; f.givesLists {
		f.result = listType(f.value, 0)
	}
	return f
}

func (f *function) refuse(why string) *function {
	f.isAggregate = false
	f.problem = fmt.Sprintf("SQL cannot call %s, as %s; run it with `wasmudf run`, or with wasmudf.load(...).run(relation, ...) in Python", f.name, why)
	return f
}

func (f *function) takesAnyRow() bool {
	return f.spec.Input != nil && f.spec.Input.Format == abi.AnyFormat
}

func (f *function) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.spec.Name, fmt.Sprintf(format, args...))
}

// parameters spells them in the order of a call in SQL.
func (f *function) parameters() (names []string) {
	for i, p := range slices.Concat(f.columns, f.spec.Constants) {
		switch name := parameterName(p, i); {
		case p.Repeated:
			names = append(names, name+"...")
		case p.Optional:
			names = append(names, "["+name+"]")
		default:
			names = append(names, name)
		}
	}
	return names
}

func parameterName(p abi.Field, i int) string {
	if p.Name == "" {
		return "argument" + strconv.Itoa(i+1)
	}
	return p.Name
}

// plan gives the call, and a schema in which no two columns have one name.
func (f *function) plan(args *arguments) (handlers.Plan, *arrow.Schema) {
	fields, call := slices.Clone(args.fields), handlers.Call{Func: f.guest, Type: f.value.arrow}
	plan := handlers.Plan{Allocator: handlers.RecyclingAllocator()}
	for i, key := range f.spec.Key {
		if !f.takesAnyRow() && slices.ContainsFunc(f.spec.Input.Children, func(p abi.Field) bool { return p.Name == key.Name }) {
			key.Name += " as the key"
			fields[i].Name = key.Name
		}
		plan.GroupBy = append(plan.GroupBy, parameterName(key, i))
	}
	for i := 0; i < len(fields) && f.spec.Input == nil; i++ {
		if slices.ContainsFunc(fields[:i], func(other arrow.Field) bool { return other.Name == fields[i].Name }) {
			fields[i].Name += " " + strconv.Itoa(i+1)
		}
		call.Args = append(call.Args, handlers.Column(fields[i].Name))
	}
	for i, value := range args.constants {
		call.Args = append(call.Args, handlers.Constant(value).For(f.spec.Constants[i].Name))
	}
	plan.Calls = []handlers.Call{call}
	return plan, arrow.NewSchema(fields, nil)
}

// bind returns a *handlers.Bound, a *handlers.BoundTable or a *handlers.Accumulator.
func (f *function) bind(plan handlers.Plan, schema *arrow.Schema) (io.Closer, error) {
	switch ctx := context.Background(); {
	case f.isAggregate:
		return handlers.BindAccumulator(ctx, plan, schema)
	case f.givesLists:
		return handlers.BindTable(ctx, plan, schema)
	default:
		return handlers.Bind(ctx, plan, schema)
	}
}

type evaluator interface {
	Eval(context.Context, arrow.RecordBatch) (arrow.Array, error)
}

// use gives work the binding and the batch of some rows.
func (e *entry) use(input C.duckdb_data_chunk, work func(*binding, arrow.RecordBatch) error) error {
	f, err := e.function()
	if err != nil || C.duckdb_data_chunk_get_size(input) == 0 {
		return err
	}
	args, err := f.read(input)
	if err != nil {
		return err
	}
	b, err := f.hold(args)
	if err != nil {
		return err
	}
	defer b.release()
	return work(b, array.NewRecordBatch(b.schema, args.columns, int64(args.rows)))
}

func (e *entry) evaluate(input C.duckdb_data_chunk, output C.duckdb_vector) error {
	return e.use(input, func(b *binding, batch arrow.RecordBatch) error {
		results, err := b.call.(evaluator).Eval(context.Background(), batch)
		if err != nil {
			return err
		}
		return b.function.write(output, 0, results)
	})
}

// write takes the results.
func (f *function) write(output C.duckdb_vector, at int, results arrow.Array) error {
	defer results.Release()
	if err := f.result.write(output, at, whole(results.Data())); err != nil {
		return f.errorf("%v", err)
	}
	return nil
}
