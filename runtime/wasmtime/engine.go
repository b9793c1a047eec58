//go:build cgo

package wasmtime

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"unsafe"

	// It links the library. Its own calls take microseconds, and a lock that all guests share.
	_ "github.com/bytecodealliance/wasmtime-go/v48"
	"golang.org/x/sys/cpu"

	"github.com/wasmudf/wasmudf/internal/sandbox/child"
	"github.com/wasmudf/wasmudf/internal/sandbox/engine"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/runtime"
)

// Engine selects wasmtime in a [runtime.Config].
func Engine() runtime.Engine { return choice }

// EngineWithoutSignals selects a wasmtime that checks each of a guest's memory accesses, and so is somewhat slower
// than [Engine], which catches a bad access as a signal. Use it in a process where other code may replace the signal
// handlers, as Python's faulthandler does. There, a bad access under Engine would end the process.
func EngineWithoutSignals() runtime.Engine { return withoutSignals }

var (
	choice         = engine.Choose(name, func() (engine.Engine, error) { return open(name, true) })
	withoutSignals = engine.Choose(checkedName, func() (engine.Engine, error) { return open(checkedName, false) })
)

const name, checkedName = "wasmtime", "wasmtime without signals"

func init() {
	child.Serve(choice)
	child.Serve(withoutSignals)
}

const codeFile = "module.cwasm"

type compiler struct {
	c    *C.shim_engine
	name string
	// small is set if memories reserve only their limits, and so the code checks bounds.
	small bool
}

func open(name string, signals bool) (engine.Engine, error) {
	small := C.shim_addresses_are_short()
	e := compiler{C.shim_engine_new(small, C.bool(signals)), name, bool(small)}
	for i, f := range wasm.Imports {
		err := takeError(C.shim_engine_define(e.c, cString(f.Module), cString(f.Name), cString(f.Params), cString(f.Results), C.uint16_t(i)))
		if err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

// ID has the features that Cranelift looks for. wasmtime checks saved code against them too.
func (e compiler) ID() engine.ID {
	x, arm := &cpu.X86, &cpu.ARM64
	id := engine.NewID(e.name, "github.com/bytecodealliance/wasmtime-go/v48", map[string]bool{
		"sse3": x.HasSSE3, "ssse3": x.HasSSSE3, "sse4.1": x.HasSSE41, "sse4.2": x.HasSSE42, "cx16": x.HasCX16,
		"popcnt": x.HasPOPCNT, "bmi1": x.HasBMI1, "bmi2": x.HasBMI2, "fma": x.HasFMA, "avx": x.HasAVX, "avx2": x.HasAVX2,
		"avx512f": x.HasAVX512F, "avx512dq": x.HasAVX512DQ, "avx512vl": x.HasAVX512VL,
		"avx512vbmi": x.HasAVX512VBMI, "avx512bitalg": x.HasAVX512BITALG,
		"lse": arm.HasATOMICS, "fp16": arm.HasFPHP, "dotprod": arm.HasASIMDDP,
	})
	if e.small {
		id.Version += " and bounds checks"
	}
	return id
}

func (e compiler) Close() { C.shim_engine_delete(e.c) }

// Compile leaves the number of workers to wasmtime, which finds it in the child's environment.
func (e compiler) Compile(rewritten []byte, dir string, _ int) error {
	var m module
	if err := takeError(C.shim_module_compile(e.c, (*C.uint8_t)(unsafe.SliceData(rewritten)), C.size_t(len(rewritten)), &m.c)); err != nil {
		return err
	}
	defer m.Close()
	return m.save(filepath.Join(dir, codeFile))
}

// Load maps the file, so an entry may be removed while it is in use, but never written to. It
// copies the file where mapping fails, as on a noexec mount, and on Windows, where it would pin it.
func (e compiler) Load(dir string) (engine.Module, error) {
	var m module
	path := filepath.Join(dir, codeFile)
	if goruntime.GOOS != "windows" && takeError(C.shim_module_load(e.c, cString(path), &m.c)) == nil {
		return m, nil
	}
	code, err := os.ReadFile(path)
	if err == nil {
		err = takeError(C.shim_module_copy(e.c, (*C.uint8_t)(unsafe.SliceData(code)), C.size_t(len(code)), &m.c))
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

type module struct{ c *C.shim_module }

func (m module) save(path string) error {
	var data *C.uint8_t
	var size C.size_t
	if err := takeError(C.shim_module_serialize(m.c, &data, &size)); err != nil {
		return err
	}
	defer C.shim_bytes_delete(data, size)
	return os.WriteFile(path, unsafe.Slice((*byte)(data), size), 0o600)
}

func (m module) Close() { C.shim_module_delete(m.c) }

// cString returns Go memory, which C may read until the call returns.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// takeError frees a message of the shim's, and returns it on one line.
func takeError(message *C.char) error {
	if message == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(message))
	text := strings.Replace(C.GoString(message), "\n\nCaused by:", ":", 1)
	text, _, _ = strings.Cut(text, "Stack backtrace:") // present under RUST_BACKTRACE
	return errors.New(strings.Join(strings.Fields(text), " "))
}
