package handlers

import (
	"cmp"
	"context"
	"time"

	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/state/storage"
	"github.com/wasmudf/wasmudf/internal/state/variables"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// microBatch is a run's hold on its state.
type microBatch struct {
	*variables.Batch
	// watermark is the one that the rows so far imply.
	watermark           int64
	prepared, committed bool
}

// beginBatch takes hold of the state, once the call's key is planned.
func (p *planner) beginBatch(c *call) error {
	s := &p.State
	switch {
	case s.mode() == wire.EventTime && !s.ProcessingTime.IsZero():
		return usage("a run has either processing time or event time")
	case s.EventTime != "" && s.Watermark != nil:
		return usage("a run has either an event time column or a given watermark")
	case s.Drain && s.HoldTimers:
		return usage("a run cannot both drain and hold its timers")
	case s.WatermarkDelay < 0 || s.WatermarkDelay > 0 && s.EventTime == "":
		return usage("a watermark delay needs an event time column, and cannot be negative")
	case p.LateRows != nil && s.EventTime == "":
		return usage("only a run with an event time column has late rows")
	}
	store := storage.Memory()
	if s.Store != nil {
		store = storage.Unseal(s.Store)
	}
	c.Request.TimeMode = s.mode()
	if s.mode() != wire.NoTime {
		c.Request.ProcessingTime = cmp.Or(s.ProcessingTime, time.Now()).UnixMilli()
	}
	options := variables.Options{Variables: c.Spec.State, TimeMode: s.mode(), ProcessingTime: c.Request.ProcessingTime, BatchID: s.BatchID}
	options.Renamed, options.New = p.RenameVariables, p.NewVariables
	options.Limit = p.env.Tenant.Limits().Storage
	if store.InMemory() {
		// On the heap a small entry takes several times its bytes.
		options.Limit = min(options.Limit, p.env.Tenant.Limits().TotalMemory/4)
	}
	if c.Request.Key != nil {
		options.Key = types.Children(c.Request.Key)
	}
	batch, err := variables.Begin(p.env.Context, store, storage.Namespace{Tenant: p.env.Tenant.Name(), Name: cmp.Or(s.Name, c.Spec.Name)}, options)
	if rename, ok := err.(*variables.LikelyRename); ok {
		rename.Func = c.Spec.Name
		return rename
	} else if err != nil {
		return c.Named(err)
	}
	if s.Watermark != nil && !s.Watermark.IsZero() {
		batch.Watermark = s.Watermark.UnixMilli()
	}
	p.batch, c.Request.Watermark = &microBatch{Batch: batch, watermark: wire.NoClock}, batch.Watermark
	return nil
}

// around does the work that comes before and after the guest's, or nothing at all for a replay.
func (b *microBatch) around(c *call, guest chunk.Stream) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		if b.Replay {
			return nil
		}
		if c.Request.TimeMode == wire.ProcessingTime {
			if err := b.Purge(ctx); err != nil {
				return c.Named(err)
			}
		}
		if err := guest(ctx, yield); err != nil {
			return err
		}
		// Whatever needs room is done now, so that a full disk fails the run before its output is kept.
		err := b.Prepare(ctx, b.watermark)
		b.prepared = err == nil
		return c.Named(err)
	}
}

func (b *microBatch) close() {
	if b != nil {
		b.prepared = false
		b.Close()
	}
}
