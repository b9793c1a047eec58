package runtime

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/symbol"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
)

// explain turns the engine's account of a failed call into the error for the caller.
func (in *instance) explain(err error) error {
	trap, trapped := errors.AsType[*engine.Trap](err)
	switch exit, exited := in.stopped.(wasi.Exit); {
	case exited:
		return in.death(ErrPanic, exit.Error(), "")
	case in.stopped != nil:
		if trapped {
			in.traceRustPanic(trap)
		}
		return in.stopped
	case !trapped:
		return fault.Errorf(ErrInternal, "the engine failed: %v", err)
	case trap.Cause == engine.StackOverflow:
		// wazero gives no frames for this, and the message should not depend on the engine.
		return fault.Errorf(ErrStack, "%s", trap.Cause)
	}
	where := trace(in.names(trap))
	if stack := in.module.program.info.Stack; trap.Cause == engine.BadAddress && stack.Overflowed(in.guest.StackPointer(), in.size) {
		return fault.Errorf(ErrStack, "%s its %s of memory%s; recurse less deeply, or keep large values on the heap",
			engine.StackOverflow, formatBytes(int64(stack.Top-stack.Bottom)), where)
	}
	return in.death(ErrTrap, string(trap.Cause), where)
}

// names gives those of a trap's frames, as the module has them.
func (in *instance) names(trap *engine.Trap) (names []string) {
	for _, f := range trap.Frames {
		names = append(names, in.module.program.info.FuncName(f))
	}
	return names
}

func trace(names []string) string {
	return symbol.Chain(symbol.Frames(names, len(names) == engine.MaxFrames))
}

// traceRustPanic adds the frames to the message of a panic, as Rust cannot read its own stack.
func (in *instance) traceRustPanic(trap *engine.Trap) {
	failure, ok := in.stopped.(*guest.Failure)
	if !ok {
		return
	}
	if e, ok := failure.Err.(*Error); ok && e.Code == ErrPanic {
		if names := in.names(trap); slices.ContainsFunc(names, symbol.IsRust) {
			e.Message += trace(names)
		}
	}
}

// death explains a trap or an exit. Either is mostly how a language's runtime gives up, so a
// refused memory.grow or what the guest printed says more than the cause does.
func (in *instance) death(code Code, cause, where string) error {
	crash := &in.output.crash
	if crash.headline != "" {
		where = symbol.Chain(crash.frames)
	}
	switch {
	case in.refused > 0 && in.refused <= min(in.ownMaximum(), in.limits.memory()):
		return fault.Errorf(ErrMemory, "the guest ran out of memory under the tenant's total of %s%s (Limits.TotalMemory)",
			formatBytes(in.limits.TotalMemory), where)
	case in.refused > 0 && in.ownMaximum() < in.limits.memory():
		return fault.Errorf(ErrMemory, "the guest ran out of memory at the maximum of %s that its module declares%s",
			formatBytes(in.ownMaximum()), where)
	case in.refused > 0, strings.HasPrefix(crash.headline, "fatal error: out of memory"):
		return fault.Errorf(ErrMemory, "the guest ran out of memory under the limit of %s%s (Limits.Memory)", formatBytes(in.limits.Memory), where)
	case strings.HasPrefix(crash.headline, "fatal error: stack overflow"):
		return fault.Errorf(ErrStack, "%s%s", engine.StackOverflow, where)
	case crash.headline != "":
		return fault.Errorf(ErrPanic, "%s%s", crash.headline, where)
	case crash.first != "":
		return fault.Errorf(code, "%s%s, after it wrote %q", cause, where, crash.first)
	}
	return fault.Errorf(code, "%s%s", cause, where)
}
