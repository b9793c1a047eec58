package driver

import (
	"cmp"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
)

// valuePerRowOfBatch is valuePerRow for a task of one batch, which is at hand until the guest moves on.
func valuePerRowOfBatch(t *task) contract {
	return valuePerRow(t, func(from, to int64) (*chunk.Chunk, error) {
		if t.input() == nil {
			return nil, t.call.Broke("it emitted after moving past its batch")
		}
		return t.input().Slice(int(from), int(to)), nil
	})
}

// valuePerRowOfStream is valuePerRow for a guest that may read far ahead of what it has emitted. The
// rows that wait for their values can spill.
func valuePerRowOfStream(t *task) contract {
	waiting := t.call.Waiting.NewBuffer()
	values := valuePerRow(t, takeFrom(waiting))
	count := values.delivered
	values.delivered = func(c *chunk.Chunk) error { return cmp.Or(count(c), waiting.Add(c)) }
	values.release, values.restart = waiting.Close, nil
	return values
}

// valuePerRow is the contract of one value for each row, in order. rows has those that were
// delivered, counted from the task's start.
func valuePerRow(t *task, rows rowSource) contract {
	var first, delivered, emitted int64
	return contract{
		restart: func() { first, delivered, emitted = 0, 0, 0 },
		delivered: func(c *chunk.Chunk) error {
			first, delivered = c.FirstRow-delivered, delivered+int64(c.Rows)
			return nil
		},
		place: func(_ transfer.Emission, index int) int64 { return first + emitted + int64(index) },
		emitted: func(e transfer.Emission) error {
			if total := emitted + int64(e.Rows.Len()); total > delivered {
				return t.call.Broke("it must give one value for each row, but gave %d for %d", total, delivered)
			}
			return t.accept(e, func(results *chunk.Chunk) error {
				emitted += int64(results.Rows)
				return zip(rows, emitted-int64(results.Rows), results, t.give)
			})
		},
		ended: func() error {
			if emitted != delivered {
				return t.call.Broke("it must give one value for each row, but gave %d for %d", emitted, delivered)
			}
			if unread, err := t.hasUnread(); !unread {
				return err
			}
			return t.call.Broke("it must give one value for each row, but returned after %d with more left to read", emitted)
		},
	}
}
