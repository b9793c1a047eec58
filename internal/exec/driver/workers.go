package driver

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// taskQueues carry a task's input to its worker, and its output back.
type taskQueues struct {
	// ctx ends when the guest has returned, or no more output is wanted.
	ctx    context.Context
	cancel context.CancelFunc
	inputs [dataStreams]*chunk.Queue
	output *chunk.Queue
}

// taskBatches is how many batches make a task of groups. A queue holds a whole one, so that the
// next task can start while this one runs.
const taskBatches = 8

// blockPlaces is the room in the queues of a task of numbered rows: about 32 MiB. A task must fit for the
// next to start beside it. The queue fills only behind a slow guest.
const blockPlaces = 256

// starter starts a task that reads the given streams.
type starter func(...wire.Stream) (*taskQueues, error)

// dispatcher shares a call's input out among tasks. It finishes each queue of each task it starts.
type dispatcher func(ctx context.Context, start starter) error

// stopGrace is how long a guest has to return by itself, and so keep its instance, once it is told to stop.
const stopGrace = 20 * time.Millisecond

// evaluate does the tasks of a dispatcher on as many instances as are of use, and yields their
// output in task order. Tasks are cut the same for any number of workers. waiting is how many may
// be ready before a worker is.
func (c *Call) evaluate(waiting int, dispatch dispatcher) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		guestCtx, stopGuests := context.WithCancel(c.env.Context)
		defer stopGuests()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, stopGuests) })()

		w := workers{call: c, ctx: ctx, guestCtx: guestCtx, ordered: make(chan *taskQueues, c.env.Workers+waiting), work: make(chan *taskQueues, waiting)}
		// The first worker is there before any task, to give way while the input is awaited.
		w.started = 1
		w.running.Go(func() { w.serve(true) })
		var dispatchErr, err error
		go func() {
			dispatchErr = chunk.Guard(func() error { return dispatch(ctx, w.start) })
			close(w.work)
			close(w.ordered)
		}()
		for q := range w.ordered {
			if err == nil {
				if err = chunk.Guard(func() error { return q.output.Forward(ctx, yield) }); err != nil {
					cancel()
				}
			}
			q.output.Drain()
		}
		if w.started > 1 {
			stopGuests() // a late worker may still be starting up
		}
		w.running.Wait()
		return cmp.Or(err, dispatchErr)
	}
}

// workers do the tasks of one stage. The dispatcher runs on a goroutine of its own, and puts each task on two
// channels: any idle worker takes it from work, and the stage's caller takes it from ordered, to forward its output.
// Say that there are two workers, and that task 1 is slow:
//
//	worker A    task 1 .......................... task 5
//	worker B    task 2 .. task 3 .. task 4 .. idle
//	yielded     output 1, as it comes ........... 2, 3, 4, and 5 as it comes
//
// The outputs of tasks 2 to 4 wait in their queues. ordered has room for only a few tasks, so the dispatcher then
// stops, and a slow task cannot make the others pile up.
type workers struct {
	call          *Call
	ctx, guestCtx context.Context
	ordered, work chan *taskQueues
	started       int
	unfinished    atomic.Int64
	running       sync.WaitGroup
	// crowded stops the start of extras. One could hold the instance that an earlier task waits for.
	crowded atomic.Bool
	extras  atomic.Int64
}

func (w *workers) start(streams ...wire.Stream) (*taskQueues, error) {
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	places := taskBatches + 2
	if w.call.phase.Number == wire.PhaseAddByNumber {
		places = blockPlaces
	}
	q := &taskQueues{output: chunk.NewQueue(places)}
	q.ctx, q.cancel = context.WithCancel(w.ctx)
	for _, stream := range streams {
		q.inputs[stream] = chunk.NewQueue(places)
	}
	if int(w.unfinished.Add(1)) > w.started && w.started < w.call.env.Workers && !w.crowded.Load() {
		w.started++
		w.extras.Add(1)
		w.running.Go(func() {
			defer w.extras.Add(-1)
			w.serve(false)
		})
	}
	w.ordered <- q
	w.work <- q
	return q, nil
}

func (w *workers) serve(first bool) {
	s := w.call.first
	if !first {
		// More instances only add speed, so the run goes on without one that cannot be had.
		if s, _ = w.call.another(w.guestCtx, true); s == nil {
			return
		}
	}
	if !first || w.call.phase.Number != wire.PhaseMerge { // or else further stages may need it
		defer s.close()
	}
	var err error
	for q := w.await(s, first); q != nil; q = w.await(s, first) {
		if err == nil {
			err = chunk.Guard(func() error { return w.do(s, q) })
		}
		w.unfinished.Add(-1)
		q.output.Finish(err)
		q.cancel()
		for _, input := range q.inputs {
			if input != nil {
				input.Drain()
			}
		}
	}
}

// await returns a worker's next task, or nil if it is to end. One that is idle from one shortage to
// the next gives way. An extra worker ends. The first gives up its instance until it has a task,
// unless that may hold something from earlier tasks.
func (w *workers) await(s *session, first bool) *taskQueues {
	c := w.call
	for idle := false; ; idle = true {
		select {
		case q := <-w.work:
			return q
		case <-*c.env.shortage.Load():
		}
		switch {
		case !idle:
		case !first:
			return nil
		case c.phase.Number.TakesPartials(): // an earlier stage may be using the instance
		case s.bound && c.repeatable() && s.hasTimeLeft():
			w.crowded.Store(true)
			if w.extras.Load() == 0 {
				s.vacate()
			}
		}
	}
}

func (w *workers) do(s *session, q *taskQueues) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if s.instance == nil {
		if err := s.reopen(w.guestCtx); err != nil {
			return err
		}
	}
	if w.call.takesBatches() {
		rows, err := q.inputs[wire.StreamInput].Get(w.ctx, nil)
		if rows == nil {
			return err
		}
		return s.evaluate(w.ctx, w.guestCtx, rows, func(c *chunk.Chunk) error { return q.output.Put(w.ctx, c, s.task.waiter) })
	}
	t := s.newTask(w.ctx, w.call)
	t.output = func(c *chunk.Chunk) error { return q.output.Put(w.ctx, c, t.waiter) }
	for stream, input := range q.inputs {
		if input == nil {
			continue
		}
		t.cursors[stream].pull = func() (*chunk.Chunk, error) {
			c, err := input.Get(w.ctx, t.waiter)
			if err != nil {
				err = upstreamError{err}
			}
			return c, err
		}
	}
	return t.execute(w.guestCtx)
}

// feed gives a whole stream to one of a task's queues. The stream stops when the guest returns.
func (q *taskQueues) feed(stream wire.Stream, in chunk.Stream) error {
	input := q.inputs[stream]
	err := chunk.Guard(func() error { return in(q.ctx, func(c *chunk.Chunk) error { return input.Put(q.ctx, c, nil) }) })
	input.Finish(err)
	return err
}

// finish ends all of a task's queues. A nil task is fine.
func (q *taskQueues) finish(err error) {
	if q == nil {
		return
	}
	for _, input := range q.inputs {
		if input != nil {
			input.Finish(err)
		}
	}
}
