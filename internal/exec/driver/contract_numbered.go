package driver

import (
	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// partialPerNumber is the contract of a task that is one block of regroup.Number. The guest gets the rows.
// The groups that follow them stay in the host, and go on with its partials added to their Results.
func partialPerNumber(t *task) contract {
	cur := &t.cursors[wire.StreamInput]
	n := &numbered{task: t, pull: cur.pull}
	cur.pull = n.nextRows
	return contract{emitted: n.emitted, ended: n.ended, release: func() { n.groups.Release() }}
}

type numbered struct {
	task *task
	pull func() (*chunk.Chunk, error)
	// groups is set from the end of the rows until all have gone on, and handed counts those of it that have.
	groups *chunk.Chunk
	handed int
	done   bool
}

func (n *numbered) nextRows() (*chunk.Chunk, error) {
	c, err := n.pull()
	if c == nil || c.Groups() > 0 {
		n.groups = c
		return nil, err
	}
	if n.task.call.phase.PassRows {
		rows := c.Slice(0, c.Rows)
		rows.Oversize = c.Oversize
		if err := n.task.give(rows); err != nil {
			c.Release()
			return nil, err
		}
	}
	return c, nil
}

func (n *numbered) emitted(e transfer.Emission) error {
	t := n.task
	return t.accept(e, func(partials *chunk.Chunk) (err error) {
		for at := 0; at < partials.Rows; {
			if n.groups == nil {
				return t.call.Broke("it must give one partial for each number after the last row, but gave too many or too early")
			}
			count := min(partials.Rows-at, n.groups.Groups()-n.handed)
			out := n.groups.SliceGroups(n.handed, n.handed+count)
			out.Results = append(out.Results, arrays.SliceAll(partials.Columns, at, at+count)...)
			at, n.handed = at+count, n.handed+count
			n.done = n.handed == n.groups.Groups() && !n.groups.Partial
			out.Partial = !n.done
			if err := t.give(out); err != nil {
				return err
			}
			if n.handed == n.groups.Groups() {
				n.groups.Release()
				n.handed = 0
				if n.groups, err = n.pull(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (n *numbered) ended() error {
	if !n.done {
		return n.task.call.Broke("it must give one partial for each number, but returned with some missing")
	}
	return nil
}
