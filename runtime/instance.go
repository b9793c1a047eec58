package runtime

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// instance is a guest.Instance to handlers, an engine.Host to the engine and a wasi.System to WASI.
type instance struct {
	module *Module
	limits *Limits
	guest  engine.Instance
	tenure tenure
	// charged is what the instance counts as in the tenant's memory. Tenant.mu guards it and idleSince.
	charged   int64
	idleSince time.Duration

	reserved  bool
	used      bool // it has been bound
	discarded bool
	failed    bool

	born, fixedUptime time.Duration
	random            io.Reader
	descriptors       wasi.Descriptors
	output            output
	waiter            waiter
	// size is that of the memory when the last call ended.
	size int64
	// touched is where the pages start that may not be in memory yet.
	touched int

	clock   clock
	profile profile
	// streak is when the calls began that have followed each other without a yield.
	streak time.Duration
	// totalEnd is the clock's reading at which Limits.TotalTime runs out.
	totalEnd time.Duration
	steps    steps
	pace     tickPace
	// lent is the count of steps at Reserve.
	lent int64
	// published is what the tenant's usage already includes.
	published struct {
		time  time.Duration
		steps int64
	}
	call
}

// call is the state of the call in progress.
type call struct {
	ctx  context.Context
	host guest.Host // may be nil
	// stopped is why the host stopped the guest.
	stopped error
	// refused is the size that the memory was last not allowed to grow to.
	refused int64
	// configNext says that the last next found the configuration, and that it is unread.
	configNext bool
	quickCalls int
	hasTurn    bool
	// sliceEnd is the clock's reading at which others get a turn.
	sliceEnd time.Duration
	slices   int
}

// start returns a new instance that has run its start-up. The tenant has been charged bytes for it.
func (m *Module) start(ctx context.Context, bytes int64) (*instance, error) {
	t := m.tenant
	in := &instance{
		module: m, limits: &t.limits, charged: bytes, born: now(), random: m.world.randomness(),
		output: output{logger: t.logger, budget: &t.logs}, waiter: make(waiter, 1), descriptors: wasi.NewDescriptors(m.files, m.ownFiles),
	}
	if err := in.instantiate(); err != nil {
		t.giveBack([]place{{bytes: bytes}})
		return nil, err
	}
	t.mu.Lock()
	m.live[in] = struct{}{}
	t.mu.Unlock()
	in.Renew()
	if _, err := in.enter(ctx, nil, wasm.EntryStart, 0, 0); err != nil {
		in.drop()
		return nil, during("start-up", err)
	}
	m.startSize.Store(in.size)
	return in, nil
}

func (in *instance) instantiate() (err error) {
	m, t := in.module, in.module.tenant
	if m.closed.Load() || !t.runtime.programs.retain(m.program) {
		return errClosed("module")
	}
	if in.guest, err = m.program.code.Instantiate(in, t.limits.memory()); err != nil {
		t.runtime.programs.release(m.program)
		return t.errNoRoom(err)
	}
	if err = in.restore(); err != nil {
		in.destroy()
	}
	return err
}

func (t *Tenant) errNoRoom(err error) error {
	return t.countFault(fault.Errorf(ErrLimit, "the host has no room for another instance: %v", err))
}

// lend readies the instance for a new holder.
func (in *instance) lend(fresh bool) {
	in.reserved, in.discarded = true, fresh
	in.clock, in.published.time, in.lent = clock{}, 0, in.steps.taken
	in.Renew()
	in.Park()
}

// manifest returns a view of guest memory.
func (in *instance) manifest(ctx context.Context) ([]byte, error) {
	at, err := in.enter(ctx, nil, wasm.EntryManifest, 0, 0)
	if err != nil {
		return nil, during(wire.ExportManifest, err)
	}
	if header, ok := in.view(at, 8); ok && at != 0 {
		if data, ok := in.view(binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[4:])); ok {
			return data, nil
		}
	}
	return nil, in.module.tenant.countFault(
		fault.Errorf(ErrModule, "%s returned an address that is null or outside the guest's memory", wire.ExportManifest))
}

// during names the phase in the error of a call that has no function or row to name.
func during(phase string, err error) error {
	var e *Error
	if errors.As(err, &e) {
		return fault.Errorf(e.Code, "during %s: %s", phase, e.Message)
	}
	return err
}

func (in *instance) Bind(ctx context.Context, host guest.Host) (uint32, error) {
	in.used = true
	return in.enter(ctx, host, wasm.EntryBind, 0, 0)
}

func (in *instance) Run(ctx context.Context, host guest.Host, handle uint32, phase wire.Phase) error {
	in.used = true
	status, err := in.enter(ctx, host, wasm.EntryRun, handle, uint32(phase))
	in.Park()
	if err == nil && status != 0 {
		in.failed = true
		return in.module.tenant.countFault(
			fault.Errorf(ErrContract, "%s returned %d, and must return 0 or call fail", wire.ExportRun, int32(status)))
	}
	return err
}

func (in *instance) Close(ctx context.Context, handle uint32) error {
	_, err := in.enter(ctx, nil, wasm.EntryClose, handle, 0)
	in.Park()
	return err
}

// enter calls the guest with one allowance of time and steps. It leaves the instance held.
func (in *instance) enter(ctx context.Context, host guest.Host, entry wasm.Entry, a, b uint32) (result uint32, err error) {
	if !in.tenure.hold() {
		return 0, errClosed("module")
	}
	if in.failed {
		return 0, fault.Errorf(ErrInternal, "an instance was called after it had failed")
	}
	in.call = call{ctx: ctx, host: host}
	in.allow(1, false)
	previous := in.clock.started
	if err = in.Resume(); err == nil {
		result, err = in.callGuest(entry, a, b)
	}
	in.failed = err != nil
	in.call = call{}
	if in.failed && !in.module.closed.Load() {
		err = in.module.tenant.countFault(err)
	}
	in.output.flush(ctx)
	in.endStreak(previous)
	return result, err
}

// callGuest takes over the turn that the instance has.
func (in *instance) callGuest(entry wasm.Entry, a, b uint32) (uint32, error) {
	t := in.module.tenant
	defer t.shut()
	defer in.Pause()
	if err := t.open(); err != nil {
		return 0, err
	}
	if err := in.touchMemory(); err != nil {
		return 0, err
	}
	result, err := in.guest.Call(entry, a, b)
	in.steps.observe(in.guest.Countdown())
	in.size = int64(len(in.guest.Memory()))
	in.output.endLines()
	if err != nil {
		err = in.explain(err)
	}
	return result, err
}

// interrupted returns an error if the call is no longer wanted.
func (in *instance) interrupted() error {
	if in.module.closed.Load() {
		return errClosed("module")
	}
	return in.ctx.Err()
}

// overdue returns an error if the guest may not go on at this reading of its clock.
func (in *instance) overdue(reading time.Duration) error {
	switch err := in.interrupted(); {
	case err != nil:
		return err
	case reading >= in.clock.deadline:
		return fault.Errorf(ErrTimeout, "the guest ran past the time limit of %v (Limits.Timeout)", in.limits.Timeout)
	case reading >= in.totalEnd:
		return fault.Errorf(ErrTimeout, "the guest ran past the total time limit of %v (Limits.TotalTime)", in.limits.TotalTime)
	}
	return nil
}

// Check returns an error if the guest may not go on. It first lets others run, if that is due.
func (in *instance) Check() error {
	reading := in.clock.read()
	if err := in.overdue(reading); err != nil || reading < in.sliceEnd {
		return err
	}
	return in.yield()
}

func (in *instance) Memory() []byte {
	if !in.hasTurn && !in.tenure.hold() {
		return nil
	}
	return in.guest.Memory()
}

// view returns size bytes of guest memory, if they are within it.
func (in *instance) view(at, size uint32) ([]byte, bool) {
	memory := in.guest.Memory()
	end := uint64(at) + uint64(size)
	if end > uint64(len(memory)) {
		return nil, false
	}
	return memory[at:end:end], true
}

func (in *instance) Grant(batches int, carry bool) {
	in.steps.observe(in.guest.Countdown())
	in.allow(batches, carry)
}

func (in *instance) allow(batches int, carry bool) {
	in.clock.allow(batches, in.limits.Timeout, carry)
	in.steps.allow(batches, in.limits.Steps, carry)
}

func (in *instance) Renew() { in.totalEnd = addTimes(in.clock.read(), 1, in.limits.TotalTime) }

// Usage gives the memory's size as its peak, because it never shrinks.
func (in *instance) Usage() guest.Usage {
	return guest.Usage{Time: in.clock.read(), Steps: in.steps.taken - in.lent, PeakMemory: in.size}
}

// publish brings the tenant's usage up to date.
func (in *instance) publish() {
	used, reading := &in.module.tenant.used, in.clock.read()
	used.time.Add(int64(reading - in.published.time))
	used.steps.Add(in.steps.taken - in.published.steps)
	in.published.time, in.published.steps = reading, in.steps.taken
}
