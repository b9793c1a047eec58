package wazero

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

type instance struct {
	// An instance is the context of its own calls, which is how a hostFunc finds it.
	context.Context
	host      engine.Host
	memory    *memory
	frames    stack
	module    api.Module
	countdown api.Global
	entries   [len(wasm.Entries)]api.Function
	args      [2]uint64
	stack     engine.Stack
}

func (m *module) Instantiate(host engine.Host, maxMemory int64) (_ engine.Instance, err error) {
	mem, err := newMemory(maxMemory)
	if err != nil {
		return nil, err
	}
	in := &instance{Context: context.Background(), host: host, memory: mem}
	defer func() {
		// wazero panics if it is refused the initial memory.
		if r := recover(); r != nil {
			err = fmt.Errorf("the initial memory could not be mapped: %v", r)
		}
		if err != nil {
			mem.Free()
			in.frames.free()
		}
	}()
	if in.frames, err = newStack(); err != nil {
		return nil, err
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	if in.module, err = m.runtime.InstantiateModule(experimental.WithMemoryAllocator(in, mem), m.compiled, config); err != nil {
		return nil, err
	}
	for i, e := range wasm.Entries {
		in.entries[i] = in.module.ExportedFunction(e.Name)
		in.frames.install(in.entries[i])
	}
	in.countdown = in.module.ExportedGlobal(wasm.ExportCountdown)
	return in, nil
}

func (in *instance) Call(entry wasm.Entry, a, b uint32) (uint32, error) {
	in.args = [2]uint64{uint64(a), uint64(b)}
	if err := in.entries[entry].CallWithStack(in, in.args[:]); err != nil {
		return 0, translate(err)
	}
	in.frames.trim()
	return uint32(in.args[0]), nil
}

func (in *instance) Memory() []byte { return in.memory.view() }

func (in *instance) Grow(pages uint32) error {
	if _, ok := in.module.Memory().Grow(pages); !ok {
		return errors.New("the system refused to grow the memory")
	}
	return nil
}

func (in *instance) Countdown() int32 { return int32(in.countdown.Get()) }

func (in *instance) StackPointer() uint32 {
	return uint32(in.module.ExportedGlobal(wasm.ExportStackPointer).Get())
}

func (in *instance) Close() {
	_ = in.module.Close(in) // it has no files, so this can't fail
	in.memory.Free()
	in.frames.free()
	// A holder may keep the instance, but not its tables.
	in.module, in.countdown = nil, nil
	clear(in.entries[:])
}

type hostFunc wasm.Import

// errStop comes back from wazero wrapped, with the guest's frames.
var errStop = errors.New("stop")

func (f hostFunc) Call(ctx context.Context, stack []uint64) {
	in := ctx.(*instance)
	copy(in.stack[:], stack)
	if !in.host.Import(wasm.Import(f), &in.stack) {
		panic(errStop)
	}
	if len(stack) > 0 {
		stack[0] = in.stack[0]
	}
}

// causes goes by text, because wazero keeps the type of its traps internal.
var causes = map[string]engine.Cause{
	"unreachable":                   engine.Unreachable,
	"out of bounds memory access":   engine.BadAddress,
	"invalid table access":          engine.BadTableEntry,
	"indirect call type mismatch":   engine.BadSignature,
	"integer divide by zero":        engine.DivideByZero,
	"integer overflow":              engine.Overflow,
	"invalid conversion to integer": engine.BadConversion,
	"stack overflow":                engine.StackOverflow,
}

func translate(err error) error {
	head, trace, _ := strings.Cut(err.Error(), "\n")
	cause, ok := causes[strings.TrimPrefix(head, "wasm error: ")]
	if errors.Is(err, errStop) {
		cause = engine.Stopped
	} else if !ok {
		return errors.New(head)
	}
	trap := &engine.Trap{Cause: cause}
	// A function without a name is listed as ".$12(i32) i32".
	for line := range strings.Lines(trace) {
		digits, _, _ := strings.Cut(strings.TrimPrefix(line, "\t.$"), "(")
		if index, err := strconv.ParseUint(digits, 10, 32); err == nil && len(trap.Frames) < engine.MaxFrames {
			trap.Frames = append(trap.Frames, uint32(index))
		}
	}
	return trap
}
