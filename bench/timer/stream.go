//go:build unix && cgo

package main

import (
	"context"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/format/files"
)

// stream times what `wasmudf run` does once its module is loaded, with the same reader and writer.
func (j job) stream(ctx context.Context, plan handlers.Plan) (sample, error) {
	if len(j.GroupBy) > 0 {
		plan.GroupBy, plan.KeyOrder = j.GroupBy, handlers.Sorted
	} else {
		plan.Keep = []string{}
	}
	plan.Allocator = arrays.Recycler{}
	var guest time.Duration
	s, err := timed(func() error {
		input, err := files.Open(ctx, j.Input, files.ReadOptions{})
		if err != nil {
			return err
		}
		defer input.Release()
		if j.Initial != "" {
			if plan.InitialState, err = files.Open(ctx, j.Initial, files.ReadOptions{}); err != nil {
				return err
			}
			defer plan.InitialState.Release()
		}
		result, err := handlers.Run(ctx, plan, input)
		if err != nil {
			return err
		}
		defer result.Release()
		if err := input.Narrow(result.InputColumns()); err != nil {
			return err
		}
		if err := writeResult(ctx, j.Output, result); err != nil {
			return err
		}
		guest = result.Stats().GuestTime
		return result.Commit()
	})
	s.Guest = guest.Seconds()
	return s, err
}

func writeResult(ctx context.Context, path string, result *handlers.Result) error {
	out, err := files.Create(path, nil)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := files.WriteAll(ctx, out, files.ArrowStream, result); err != nil {
		return err
	}
	return out.Commit()
}
