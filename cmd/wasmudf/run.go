package main

import (
	"bytes"
	"cmp"
	"context"

	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/job"
)

// run runs a job in the command's surroundings.
func (a *app) run(ctx context.Context, f *runFlags) (err error) {
	if err := f.settle(isTerminal(a.stdout)); err != nil {
		return err
	}
	if f.output.Path == "-" {
		f.output.Style.Width = terminalWidth(a.stdout)
	}
	a, progress, end := a.withProgress(f)
	defer end()
	spec := &f.spec
	spec.Input.Stream, spec.Right.Stream, spec.Initial.Stream = a.stdin, a.stdin, a.stdin
	spec.Input.Meter, f.output.Stdout = &progress.meter, a.stdout
	if f.profile != "" {
		// A run that fails, as by a timeout, may be the one to look into.
		f.sandbox.Profile = job.NewProfile()
		defer func() { err = cmp.Or(err, a.writeProfile(f.profile, f.sandbox.Profile)) }()
	}

	module, err := a.load(f.sandbox, ctx, f.module, a.stderr)
	if err != nil {
		return err
	}
	defer module.Close()
	progress.enter("reading", nil)
	j, err := job.Start(ctx, module, spec)
	if err != nil {
		return err
	}
	defer j.Close()
	tell := func() {
		for _, note := range j.Notes() {
			a.note("%s", note)
		}
	}
	tell()
	if j.Replayed() {
		a.note("batch %d is already committed, so nothing was run or written", *spec.BatchID.ID)
	}
	progress.enter("running", j.Stats)
	if err := j.Deliver(ctx, f.output); err != nil {
		return err
	}
	tell()
	return nil
}

func (a *app) writeProfile(path string, profile *job.Profile) error {
	var content bytes.Buffer
	if err := profile.Write(&content); err != nil {
		return err
	}
	return files.WriteFile(path, a.stdout, content.Bytes())
}
