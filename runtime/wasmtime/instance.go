//go:build cgo

package wasmtime

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// The shim's arrays must be as long as their counterparts, or this does not compile.
var (
	_ [C.SHIM_ENTRIES]struct{} = [len(wasm.Entries)]struct{}{}
	_ [C.SHIM_PARAMS]uint64    = engine.Stack{}
	_ [C.SHIM_FRAMES]struct{}  = [engine.MaxFrames]struct{}{}
	_ [C.SHIM_GROW]struct{}    = [wasm.ImportGrow]struct{}{}
)

var exportNames = func() (names string) {
	for _, e := range wasm.Entries {
		names += e.Name + "\x00"
	}
	return names + wire.ExportMemory + "\x00" + wasm.ExportCountdown + "\x00" + wasm.ExportStackPointer
}()

type instance struct {
	c       *C.shim_instance
	handle  int
	host    engine.Host
	stopped bool
}

func (m module) Instantiate(host engine.Host, maxMemory int64) (engine.Instance, error) {
	in := &instance{host: host}
	in.handle = live.add(in)
	var c *C.shim_instance
	if err := takeError(C.shim_instantiate(m.c, C.uintptr_t(in.handle), C.int64_t(maxMemory), cString(exportNames), &c)); err != nil {
		live.remove(in.handle)
		return nil, err
	}
	in.c = c
	return in, nil
}

//export wasmudfImport
func wasmudfImport(handle, f C.uintptr_t) C.bool {
	in := live.get(int(handle))
	in.stopped = !in.host.Import(wasm.Import(f), (*engine.Stack)(unsafe.Pointer(&in.c.stack)))
	return C.bool(!in.stopped)
}

// causes goes by wasmtime_trap_code_enum.
var causes = map[C.uint8_t]engine.Cause{
	0: engine.StackOverflow,
	1: engine.BadAddress,
	3: engine.BadTableEntry,
	4: engine.BadTableEntry,
	5: engine.BadSignature,
	6: engine.Overflow,
	7: engine.DivideByZero,
	8: engine.BadConversion,
	9: engine.Unreachable,
}

func (in *instance) Call(entry wasm.Entry, a, b uint32) (uint32, error) {
	in.stopped = false
	switch C.shim_call(in.c, C.int(entry), C.uint32_t(a), C.uint32_t(b)) {
	case C.SHIM_OK:
		return uint32(in.c.result), nil
	case C.SHIM_SMALL_STACK:
		return 0, errors.New("the calling thread has too little stack left to run a guest on wasmtime")
	case C.SHIM_TRAP:
		cause, ok := causes[in.c.trap_code]
		if !ok {
			return 0, fmt.Errorf("wasmtime trapped with the unexpected code %d", in.c.trap_code)
		}
		return 0, in.trap(cause)
	}
	err := takeError(in.c.error)
	if in.stopped {
		err = in.trap(engine.Stopped)
	}
	return 0, err
}

func (in *instance) trap(cause engine.Cause) *engine.Trap {
	trap := &engine.Trap{Cause: cause}
	for _, f := range in.c.frames[:in.c.frame_count] {
		trap.Frames = append(trap.Frames, uint32(f))
	}
	return trap
}

func (in *instance) Memory() []byte {
	if in.c == nil {
		return nil
	}
	return unsafe.Slice((*byte)(in.c.memory), in.c.memory_size)
}

func (in *instance) Grow(pages uint32) error { return takeError(C.shim_grow(in.c, C.uint32_t(pages))) }

func (in *instance) Countdown() int32 { return int32(C.shim_global(in.c, C.SHIM_COUNTDOWN)) }

func (in *instance) StackPointer() uint32 { return uint32(C.shim_global(in.c, C.SHIM_STACK_POINTER)) }

func (in *instance) Close() {
	C.shim_instance_delete(in.c)
	in.c = nil
	live.remove(in.handle)
}
