//go:build cgo && unix

package main

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/runtime"
)

// A function's unused bindings are closed after idleTime, or sooner if it has more than mostBindings.
const (
	idleTime     = 10 * time.Second
	mostBindings = 8
)

// binding is a function that is bound to some types and constants. DuckDB tells an aggregate those only with its
// rows, and never that a query has ended, so queries share bindings.
type binding struct {
	function  *function
	fields    []arrow.Field
	constants []arrow.Array
	schema    *arrow.Schema
	call      io.Closer
	// holders counts the calls in progress that may have no state yet. It leaves 0 only under the lock of the function's bindings.
	holders atomic.Int64
	// recent says that it has been held since the last sweep.
	recent bool
	// abandoned is why it was closed while states held it.
	abandoned atomic.Pointer[error]
}

// bindings are one function's.
type bindings struct {
	mu      sync.Mutex
	all     []*binding
	sweeper *time.Timer
}

// bindingsByCall serves an aggregate's states, which lead only to their accumulator.
var bindingsByCall sync.Map

func (b *binding) fits(args *arguments) bool {
	return slices.EqualFunc(b.fields, args.fields, arrow.Field.Equal) && slices.EqualFunc(b.constants, args.constants, same)
}

// hold returns a binding for the caller to release.
func (f *function) hold(args *arguments) (*binding, error) {
	set := &f.bindings
	set.mu.Lock()
	defer set.mu.Unlock()
	at := slices.IndexFunc(set.all, func(b *binding) bool { return b.fits(args) })
	if at < 0 {
		if len(set.all) >= mostBindings {
			set.closeUnused(true)
		}
		plan, schema := f.plan(args)
		call, err := f.bind(plan, schema)
		if err != nil {
			return nil, err
		}
		b := &binding{function: f, fields: args.fields, constants: args.constants, schema: schema, call: call}
		bindingsByCall.Store(call, b)
		at, set.all = len(set.all), append(set.all, b)
	}
	if set.sweeper == nil {
		set.sweeper = time.AfterFunc(idleTime, func() { set.sweep(false) })
	}
	set.all[at].holders.Add(1)
	set.all[at].recent = true
	return set.all[at], nil
}

func (b *binding) release() { b.holders.Add(-1) }

func (b *binding) inUse() bool {
	return b.holders.Load() > 0 || b.function.isAggregate && b.accumulator().HasGroups()
}

func (b *binding) close() {
	_ = b.call.Close() // it has nothing to write
	bindingsByCall.Delete(b.call)
}

// failed takes the outcome of an aggregate's call. After an error DuckDB never destroys the states of some windows, and
// we cannot tell those from another query's. So at the memory limit all the module's aggregates are given up.
func (b *binding) failed(err error) error {
	if cause := b.abandoned.Load(); err != nil && cause != nil {
		return *cause
	}
	if errors.Is(err, runtime.ErrHostMemory) {
		cause := errors.New(err.Error()) // for several threads to read
		for _, f := range b.function.module.functions {
			if f.isAggregate {
				f.bindings.abandon(cause)
			}
		}
	}
	return err
}

func (s *bindings) abandon(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.all {
		b.abandoned.Store(&cause)
		b.close()
	}
	s.all = nil
}

// sweep closes the bindings that are not in use, and comes again for any that are left.
func (s *bindings) sweep(recentToo bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closeUnused(recentToo); len(s.all) > 0 {
		s.sweeper.Reset(idleTime)
	} else if s.sweeper != nil {
		s.sweeper.Stop()
		s.sweeper = nil
	}
}

func (s *bindings) closeUnused(recentToo bool) {
	s.all = slices.DeleteFunc(s.all, func(b *binding) bool {
		unused := !b.inUse() && (recentToo || !b.recent)
		if b.recent = false; unused {
			b.close()
		}
		return unused
	})
}
