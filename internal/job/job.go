package job

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/job/calls"
)

// Job is a run that is bound to its inputs. Its rows are read through Result, or written by Deliver.
type Job struct {
	*handlers.Result

	spec   *Spec
	module *Module
	plan   handlers.Plan
	inputs inputs
	late   lateFile
	cancel context.CancelFunc
	// notes are the job's own, and told those that Notes has given.
	notes []string
	told  map[string]bool

	start    time.Time
	bindTime time.Duration
}

// Start opens the inputs and the store, and binds the calls. It reads text files through, for their
// types, but gives no row to a guest. The job borrows spec and module until Close.
func Start(ctx context.Context, module *Module, spec *Spec) (*Job, error) {
	ctx, cancel := context.WithCancel(ctx)
	j := &Job{spec: spec, module: module, cancel: cancel, start: time.Now(), told: map[string]bool{}}
	if err := j.open(ctx); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (j *Job) open(ctx context.Context) (err error) {
	if err := j.spec.Check(); err != nil {
		return err
	}
	if j.plan, err = j.spec.plan(j.module.Func); err != nil {
		return err
	}
	if j.spec.LateRows != "" {
		j.plan.LateRows = j.late.write
	}
	if err := j.inputs.open(ctx, j.spec, j.module.Func, &j.plan); err != nil {
		return err
	}
	if err := j.openStore(ctx); err != nil {
		return err
	}
	j.keepIndex()
	j.noteCategoryOrder()
	bindStart := time.Now()
	if j.Result, err = handlers.Run(ctx, j.plan, j.inputs.rows); err != nil {
		return j.spec.Naming.adviseOnRename(err)
	}
	j.bindTime = time.Since(bindStart)
	if j.Stats().InitialStateIgnored && !j.Replayed() {
		j.notes = append(j.notes, j.spec.Naming.Option("initial_state")+" is ignored, as it applies only to the state's first run")
	}
	if err := j.narrow(); err != nil {
		return err
	}
	return j.openLate()
}

// plan gives all of the plan but its store and its other inputs.
func (s *Spec) plan(lookup calls.Lookup) (handlers.Plan, error) {
	plan := handlers.Plan{
		GroupBy:      s.GroupBy,
		RightGroupBy: s.RightGroupBy,
		Frame:        cmp.Or(s.Frame.frame, s.Range.frame),
		Step:         steps[s.Step],
		Workers:      int(s.Workers),
		GroupMemory:  int64(s.GroupMemory),
		Keep:         s.Keep,
		NullOnError:  s.OnError == "null",
		State:        s.settings(),
		LocalZone:    s.LocalZone,
		SessionZone:  s.SessionZone,
		BatchRows:    int(s.BatchRows),
		Allocator:    arrays.Recycler{},

		RenameVariables: s.RenameVariable,
		NewVariables:    s.NewVariable,
	}
	if s.Sorted {
		plan.KeyOrder = handlers.Sorted
	}
	for _, text := range s.OrderBy {
		plan.OrderBy = append(plan.OrderBy, calls.Order(text))
	}
	for _, text := range s.Calls {
		call, err := calls.Parse(text, lookup)
		if err != nil {
			return plan, err
		}
		plan.Calls = append(plan.Calls, call)
	}
	if len(plan.Calls) == 0 {
		return plan, usage("the run has no calls")
	}
	return plan, nil
}

// Function names the function of the first call.
func (j *Job) Function() string { return j.plan.Calls[0].Func.Name() }

// Notes gives what the user should know and has not been told: what was assumed of the inputs, and what
// was left undone or dropped. Ask before the rows are read, and again after the last.
func (j *Job) Notes() (fresh []string) {
	for _, note := range slices.Concat(j.inputs.notes(), j.notes, []string{j.lateNote()}) {
		if note != "" && !j.told[note] {
			fresh, j.told[note] = append(fresh, note), true
		}
	}
	return fresh
}

// Commit puts the late rows in place, and then commits the state. The output must be safe by then.
func (j *Job) Commit() error {
	if err := j.late.commit(); err != nil {
		return err
	}
	return j.Result.Commit()
}

// Close stops the run, drops state that is not committed, and closes the inputs and the store.
func (j *Job) Close() {
	j.cancel() // or the result would wait for a read from a silent pipe
	if j.Result != nil {
		_ = j.Result.Close() // whoever read the rows has had its error
	}
	j.late.discard()
	if store := j.plan.State.Store; store != nil {
		_ = store.Close() // what was committed is durable already
	}
	j.inputs.release()
}
