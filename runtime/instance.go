package runtime

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/engine"
	"github.com/wasmudf/wasmudf/internal/guest"
	"github.com/wasmudf/wasmudf/internal/wasm"
)

// instance is a guest.Instance to handlers, an engine.Host to the engine and a wasi.System to WASI.
type instance struct {
	module *Module
	limits Limits
	guest  engine.Instance
	born   time.Duration

	reserved  bool
	used      bool // it has been bound
	discarded bool
	failed    bool

	clock   clock
	renewed time.Duration
	// granted is the sum of all steps that were added to the countdown.
	granted int64
	output  output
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
}

// start returns a new instance that has run its start-up.
func (m *Module) start(ctx context.Context) (*instance, error) {
	t := m.tenant
	if need := int64(m.program.info.MinPages) * wasm.PageSize; need > t.limits.memory() {
		return nil, errorf(ErrMemory, "the module needs %s of memory to start, and the limit is %s",
			formatBytes(need), formatBytes(t.limits.Memory))
	}
	if m.closed.Load() || !t.runtime.programs.retain(m.program) {
		return nil, errClosed("module")
	}
	in := &instance{module: m, limits: t.limits, born: now(), output: output{logger: t.logger}}
	var err error
	if in.guest, err = m.program.code.Instantiate(in, t.limits.memory()); err != nil {
		t.runtime.programs.release(m.program)
		return nil, errorf(ErrLimit, "the host has no room for another instance: %v", err)
	}
	if _, err := in.enter(ctx, nil, wasm.EntryStart, 0); err != nil {
		in.drop()
		return nil, during("start-up", err)
	}
	return in, nil
}

// manifest returns a view of guest memory.
func (in *instance) manifest(ctx context.Context) ([]byte, error) {
	at, err := in.enter(ctx, nil, wasm.EntryManifest, 0)
	if err != nil {
		return nil, during(abi.ExportManifest, err)
	}
	if header, ok := in.view(at, 8); ok && at != 0 {
		if data, ok := in.view(binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[4:])); ok {
			return data, nil
		}
	}
	return nil, errorf(ErrModule, "%s returned an address that is null or outside the guest's memory", abi.ExportManifest)
}

// during names the phase in the error of a call that has no function or row to name.
func during(phase string, err error) error {
	var e *Error
	if errors.As(err, &e) {
		return errorf(e.Code, "during %s: %s", phase, e.Message)
	}
	return err
}

func (in *instance) Bind(ctx context.Context, host guest.Host) (uint32, error) {
	in.used = true
	return in.enter(ctx, host, wasm.EntryBind, 0)
}

func (in *instance) Run(ctx context.Context, host guest.Host, handle uint32) error {
	in.used = true
	status, err := in.enter(ctx, host, wasm.EntryRun, handle)
	if err == nil && status != 0 {
		in.failed = true
		return errorf(ErrContract, "%s returned %d, and must return 0 or call fail", abi.ExportRun, int32(status))
	}
	return err
}

func (in *instance) Close(ctx context.Context, handle uint32) error {
	_, err := in.enter(ctx, nil, wasm.EntryClose, handle)
	return err
}

// enter calls the guest with one allowance of time.
func (in *instance) enter(ctx context.Context, host guest.Host, entry wasm.Entry, arg uint32) (result uint32, err error) {
	if in.failed {
		return 0, errorf(ErrInternal, "an instance was called after it had failed")
	}
	in.call = call{ctx: ctx, host: host}
	if err = in.interrupted(); err == nil {
		in.clock.allow(1, in.limits.Timeout, false)
		in.clock.start()
		result, err = in.guest.Call(entry, arg, 0)
		in.clock.stop()
		in.output.endLines()
		if err != nil {
			err = in.explain(err)
		}
	}
	in.failed = err != nil
	in.call = call{}
	in.output.flush(ctx)
	return result, err
}

// interrupted returns an error if the call is no longer wanted.
func (in *instance) interrupted() error {
	if in.module.closed.Load() {
		return errClosed("module")
	}
	return in.ctx.Err()
}

// check returns an error if the guest may not go on.
func (in *instance) check() error {
	if err := in.interrupted(); err != nil {
		return err
	}
	if in.clock.left() <= 0 {
		return errorf(ErrTimeout, "the guest ran past the time limit of %v", in.limits.Timeout)
	}
	return nil
}

func (in *instance) Memory() []byte { return in.guest.Memory() }

// view returns size bytes of guest memory, if they are within it.
func (in *instance) view(at, size uint32) ([]byte, bool) {
	memory := in.guest.Memory()
	end := uint64(at) + uint64(size)
	if end > uint64(len(memory)) {
		return nil, false
	}
	return memory[at:end:end], true
}

func (in *instance) Grant(batches int, carry bool) { in.clock.allow(batches, in.limits.Timeout, carry) }

func (in *instance) Renew() { in.renewed = in.clock.read() }

func (in *instance) Pause() { in.clock.stop() }

func (in *instance) Resume() error {
	in.clock.start()
	return in.interrupted()
}

// Usage gives the memory's size as its peak, because it never shrinks.
func (in *instance) Usage() guest.Usage {
	return guest.Usage{Time: in.clock.read(), PeakMemory: int64(len(in.guest.Memory()))}
}

// steps counts the instance's steps since it was created. It is exact between calls.
func (in *instance) steps() int64 { return in.granted - int64(in.guest.Countdown()) }
