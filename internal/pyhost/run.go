package pyhost

import (
	"context"

	"github.com/wasmudf/wasmudf/internal/format/render"
	"github.com/wasmudf/wasmudf/internal/job"
)

// planned is the first reply to a run. The result's schema comes before it.
type planned struct {
	// Function is that of the first call.
	Function       string   `json:"function"`
	Columns        []int    `json:"columns"`
	RightColumns   []int    `json:"right_columns"`
	InitialColumns []int    `json:"initial_columns"`
	Replayed       bool     `json:"replayed"`
	Notes          []string `json:"notes"`
	// These are the options' values, in milliseconds.
	WatermarkDelay int64 `json:"watermark_delay"`
	ProcessingTime int64 `json:"processing_time"`
}

// finished is the last reply to a run. Wake is for a job with a key's state.
type finished struct {
	Wake  *int64   `json:"wake"`
	Notes []string `json:"notes"`
}

// run sends the plan, the result's batches and, with a state folder, a reply that asks to commit.
func (s *server) run(ctx context.Context, x *exchange, r *request) (any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spec, err := r.spec(ctx, x)
	if err != nil {
		return nil, err
	}
	j, err := job.Start(ctx, s.module, spec)
	if err != nil {
		return nil, err
	}
	defer func() {
		cancel() // or Close would wait for the answer to a pull
		j.Close()
	}()

	first := planned{
		Function: j.Function(), Columns: j.InputColumns(), RightColumns: j.RightColumns(), InitialColumns: j.InitialStateColumns(),
		Replayed: j.Replayed(), Notes: notes(j),
		WatermarkDelay: spec.WatermarkDelay.Milliseconds(), ProcessingTime: spec.ProcessingTime.Time.UnixMilli(),
	}
	if err := s.sendTable(x, j.Schema(), nil); err != nil || r.PlanOnly {
		return first, err
	}
	if err := x.sendJSON(packetReply, first); err != nil {
		return nil, err
	}
	for j.Next() {
		if err := s.sendTable(x, j.Schema(), j.RecordBatch()); err != nil {
			return nil, err
		}
	}
	if err := j.Err(); err != nil {
		return nil, err
	}
	last := finished{Notes: notes(j)}
	if spec.Dir != "" {
		if err := x.awaitCommit(ctx, last); err != nil {
			return nil, err
		}
	}
	if err := j.Commit(); err != nil || spec.Key == nil {
		return last, err
	}
	pack, wake, err := j.Pack()
	if err == nil {
		x.send(packet{kind: packetPack, body: pack}, false)
	}
	last.Wake = wake
	return last, err
}

func notes(j *job.Job) []string {
	notes := []string{}
	for _, note := range j.Notes() {
		notes = append(notes, render.Printable(note))
	}
	return notes
}

func (x *exchange) awaitCommit(ctx context.Context, last finished) error {
	if err := x.sendJSON(packetReply, last); err != nil {
		return err
	}
	select {
	case <-x.commit:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
