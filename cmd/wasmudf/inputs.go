package main

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/calls"
	"github.com/wasmudf/wasmudf/internal/files"
)

// inputs are the open files of a run.
type inputs struct {
	main array.RecordReader
	all  []array.RecordReader
}

// openInputs opens the run's files, and gives the plan all but the main one. It reads text files
// through, for their types. The meter, which may be nil, follows the main one.
func (a *app) openInputs(ctx context.Context, f *runFlags, _ calls.Lookup, plan *handlers.Plan, meter *files.Meter) (_ *inputs, err error) {
	in := &inputs{}
	for reader, name := range map[*array.RecordReader]string{&in.main: f.input, &plan.Right: f.right, &plan.InitialState: f.initialState} {
		if name == "" {
			continue
		}
		options := files.ReadOptions{Stdin: a.stdin}
		if reader == &in.main {
			options.Format, options.Meter = f.inputFormat, meter
		}
		if *reader, err = files.Open(ctx, name, options); err != nil {
			in.release()
			return nil, err
		}
		in.all = append(in.all, *reader)
	}
	return in, nil
}

// narrow says which columns of the main input the run needs. It returns what the user should know
// about how the files are read.
func (in *inputs) narrow(columns []int) (notes []string, err error) {
	return nil, files.Narrow(in.main, columns)
}

func (in *inputs) release() {
	for _, reader := range in.all {
		reader.Release()
	}
}
