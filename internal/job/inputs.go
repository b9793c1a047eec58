package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/format/dataset"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/format/text"
	"github.com/wasmudf/wasmudf/internal/job/calls"
)

// inputs are the open files of a run.
type inputs struct {
	main, right, initial dataset.Reader
	all                  []dataset.Reader
	// rows are the main input's as the plan reads them. They borrow from main.
	rows array.RecordReader
}

// open opens the run's inputs, and gives the plan all but the main one. The caller releases them,
// even after an error.
func (in *inputs) open(ctx context.Context, spec *Spec, lookup calls.Lookup, plan *handlers.Plan) error {
	wants, err := wantedColumns(plan, spec.Calls, lookup)
	if err != nil {
		return err
	}
	for _, file := range []struct {
		*Input
		wants  []text.Want
		all    bool
		reader *dataset.Reader
	}{
		{&spec.Input, wants.main, wants.allMain, &in.main},
		{&spec.Right, wants.right, wants.allRight, &in.right},
		{&spec.Initial, wants.initial, wants.allInitial, &in.initial},
	} {
		if len(file.Paths) == 0 && file.reader != &in.main {
			continue
		}
		options := files.ReadOptions{Format: file.Format, Stdin: file.Stream, StdinName: file.Name, Text: file.Text, Meter: file.Meter}
		options.Text.Wants, options.Text.OnlyWanted = file.wants, !file.all
		for _, name := range spec.AsText {
			options.Text.Wants = append(options.Text.Wants, text.Want{Name: name, Type: arrow.BinaryTypes.String, AsText: true})
		}
		if *file.reader, err = dataset.Open(ctx, file.Paths, options); err != nil {
			return err
		}
		in.all = append(in.all, *file.reader)
	}
	for _, name := range spec.AsText {
		if !slices.ContainsFunc(in.all, func(r dataset.Reader) bool { return r.Schema().HasField(r.ColumnName(name)) }) {
			return usage("%s names %q, but no input has such a column", spec.Naming.Option("text"), name)
		}
	}
	in.rows, plan.Right, plan.InitialState = in.main, in.right, in.initial
	in.respell(plan)
	return nil
}

// respell follows the function where it and a flag spell a text file's column differently.
func (in *inputs) respell(plan *handlers.Plan) {
	names := func(reader dataset.Reader, typed []string) []string {
		names := slices.Clone(typed)
		for i, name := range names {
			names[i] = reader.ColumnName(name)
		}
		return names
	}
	if plan.Right != nil {
		plan.RightGroupBy = names(in.right, rightKeys(plan))
	}
	plan.GroupBy, plan.Keep = names(in.main, plan.GroupBy), names(in.main, plan.Keep)
	for i, order := range plan.OrderBy {
		plan.OrderBy[i].Column = in.main.ColumnName(order.Column)
	}
	plan.State.EventTime = in.main.ColumnName(plan.State.EventTime)
}

// narrow tells each input which of its columns the run needs.
func (j *Job) narrow() error {
	for _, in := range []struct {
		reader  dataset.Reader
		columns []int
	}{{j.inputs.main, j.InputColumns()}, {j.inputs.right, j.RightColumns()}, {j.inputs.initial, j.InitialStateColumns()}} {
		if in.reader == nil {
			continue
		}
		if err := in.reader.Narrow(in.columns); err != nil {
			return err
		}
	}
	return nil
}

// noteCategoryOrder warns of a sort that leaves aside an order such as low, medium, high.
func (j *Job) noteCategoryOrder() {
	for _, order := range j.plan.OrderBy {
		fields, _ := j.inputs.main.Schema().FieldsByName(order.Column)
		for _, f := range fields {
			if coded, ok := f.Type.(*arrow.DictionaryType); ok && coded.Ordered && !slices.Contains(j.plan.GroupBy, f.Name) {
				j.notes = append(j.notes, fmt.Sprintf("%s sorts %q by its values, not in the order of its categories; for that, sort by a column of their codes",
					j.spec.Naming.Option("order_by"), f.Name))
			}
		}
	}
}

// InputColumns gives the indices of the main input's own columns that the run reads.
func (j *Job) InputColumns() []int {
	own := j.inputs.main.Schema().NumFields()
	return slices.DeleteFunc(j.Result.InputColumns(), func(i int) bool { return i >= own })
}

// notes say what has been assumed about the inputs.
func (in *inputs) notes() (notes []string) {
	for _, reader := range in.all {
		notes = append(notes, reader.Notes()...)
	}
	return notes
}

func (in *inputs) release() {
	for _, reader := range in.all {
		reader.Release()
	}
}
