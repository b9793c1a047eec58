package driver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// tracer stands in for the instance of a task, and notes what the cursors do.
type tracer struct {
	guest.Instance
	task   *task
	events []string
}

func (r *tracer) Usage() guest.Usage { return guest.Usage{} }

func (r *tracer) Grant(batches int, carry bool) {
	if carry && batches > 0 {
		r.events = append(r.events, "carries time")
	}
}

type uncounted struct{ guest.Tenant }

func (uncounted) CountRows(_, _ int64) {}

func (uncounted) Limits() guest.Limits { return guest.Limits{Timeout: 1, Steps: 1} }

// newTracer starts a task over the chunks of the example in cursor.go.
func newTracer(t *testing.T) *tracer {
	c := NewCall(&Env{Tenant: uncounted{}}, &guest.Func{Spec: abi.Function{Name: "f", EvalType: abi.GroupedMapIter}})
	c.Request.MemoryLimit = 1 << 20
	r := &tracer{}
	r.task = (&session{call: c, instance: r}).newTask(t.Context(), c)

	names := map[*chunk.Chunk]string{}
	var input []*chunk.Chunk
	add := func(name string, first uint64, groups int, open bool) {
		c := &chunk.Chunk{FirstGroup: first, Open: open}
		c.SetBounds(make([]uint32, groups+1))
		input, names[c] = append(input, c), name
	}
	add("A", 0, 2, true)
	add("B", 1, 1, true)
	add("C", 1, 1, true)
	add("D", 1, 1, true)
	add("E", 1, 3, false)
	r.task.cursors[wire.StreamInput].pull = func() (c *chunk.Chunk, _ error) {
		if len(input) > 0 {
			c, input = input[0], input[1:]
		}
		return c, nil
	}
	r.task.cursors[wire.StreamInput].groupPace.size = 3 // so that no chunk is cut
	note := func(verb string) func(*chunk.Chunk) error {
		return func(c *chunk.Chunk) error {
			r.events = append(r.events, verb+" "+names[c])
			return nil
		}
	}
	r.task.contract = contract{passed: note("passes"), delivered: note("delivers")}
	return r
}

func (r *tracer) next(group uint64) string {
	r.events = nil
	size, err := r.task.Next(wire.StreamInput, group)
	if err != nil {
		return err.Error()
	}
	if size == 0 {
		r.events = append(r.events, "ends")
	}
	return fmt.Sprintf("%s: group %d, seen %d, finished %d",
		strings.Join(r.events, ", "), r.task.group, r.task.seen, r.task.cursors[wire.StreamInput].finished)
}

func TestTheWorkedExample(t *testing.T) {
	r := newTracer(t)
	for _, step := range []struct {
		group uint64
		want  string
	}{
		{0, "carries time, delivers A: group 0, seen 2, finished 1"},
		{1, "passes A, delivers B: group 1, seen 2, finished 1"},
		{1, "passes B, carries time, delivers C: group 1, seen 2, finished 1"},
		{3, "f: it asked for group 3, but only 1 to 2 could come next"},
		{2, "passes C, passes D, delivers E: group 2, seen 4, finished 4"},
		{4, "passes E, ends: group 4, seen 4, finished 4"},
	} {
		if got := r.next(step.group); got != step.want {
			t.Fatalf("next(0, %d):\n got %s\nwant %s", step.group, got, step.want)
		}
	}
}
