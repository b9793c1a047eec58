package driver

import (
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// rowsPerRow is the contract of any rows for each input row. They name it as their parent, and get its
// kept columns.
func rowsPerRow(t *task) contract {
	c := t.call
	var last uint32
	var picks []arrays.Span
	return contract{
		place: func(e transfer.Emission, index int) int64 {
			if t.input() == nil || e.Parents == nil {
				return -1
			}
			return t.input().FirstRow + int64(e.Parents[index])
		},
		emitted: func(e transfer.Emission) error {
			in := t.input()
			if in == nil || e.Parents == nil {
				return c.Broke("it emitted rows without parents in its batch")
			}
			picks = picks[:0]
			for _, parent := range e.Parents {
				if parent < last || int(parent) >= in.Rows {
					return c.Broke("its parents must ascend within the batch's %s, but %d follows %d", fault.Count(in.Rows, "row"), parent, last)
				}
				picks, last = append(picks, arrays.Span{Len: 1, Start: int(parent)}), parent
			}
			kept := in.Only(c.Kept)
			defer kept.Release()
			return t.accept(e, func(results *chunk.Chunk) error {
				at := 0
				return chunk.Take(c.env.Allocator, []*chunk.Chunk{kept}, picks[:results.Rows], c.env.Limits, func(rows *chunk.Chunk) error {
					// The copies of kept columns are the function's doing too.
					if err := t.countOutput(int64(rows.Size(c.env.Limits.Bytes))); err != nil {
						rows.Release()
						return err
					}
					at += rows.Rows
					return t.give(beside(rows, results, at-rows.Rows))
				})
			})
		},
		ended: func() error {
			if unread, err := t.hasUnread(); !unread {
				return err
			}
			return c.Broke("it returned without reading its batch")
		},
	}
}
