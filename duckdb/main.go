//go:build cgo && unix

// Command duckdb is the DuckDB extension, as a shared library. It uses only wasmudf's public API.
//
// shim.c has the callbacks, which end in the functions here. A query's arguments are read from DuckDB's vectors (read.go),
// find a bound call by their types and constants (binding.go), and its results are written to a vector (write.go).
package main

// #cgo linux LDFLAGS: -ldl
// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"runtime/debug"
	"strings"
	"unsafe"

	"github.com/wasmudf/wasmudf/runtime"
)

func main() {}

// This process's Go heap is small and full of short-lived buffers, so by default it would be collected all the time.
func init() { debug.SetGCPercent(200) }

// newCell gives C a reference to a value. If that has the method free, it is called when DuckDB lets go.
func newCell(value any) unsafe.Pointer {
	cell := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(cell) = cgo.NewHandle(value)
	return cell
}

func inCell[T any](cell unsafe.Pointer) T { return (*cgo.Handle)(cell).Value().(T) }

//export wasmudfFree
func wasmudfFree(cell unsafe.Pointer) {
	if value, ok := inCell[any](cell).(interface{ free() }); ok {
		value.free()
	}
	(*cgo.Handle)(cell).Delete()
	C.free(cell)
}

// limitOptions put a limit's name in the words of wasmudf_load.
var limitOptions = strings.NewReplacer(
	"(Limits.Memory)", "(memory)", "(Limits.Timeout)", "(timeout)", "(Limits.Steps)", "(timeout)", "(Limits.HostMemory)", "(memory_limit)", "\x00", `\0`)

// guarded turns an error or a panic into text for C to free.
func guarded(work func() error) (text *C.char) {
	defer func() {
		if r := recover(); r != nil {
			text = C.CString(fmt.Sprint("wasmudf failed: ", r))
		}
	}()
	err := work()
	if err == nil {
		return nil
	}
	// A row's number counts within a vector, which the user never sees.
	if e, ok := errors.AsType[*runtime.Error](err); ok {
		e.Row = 0
	}
	return C.CString(limitOptions.Replace(err.Error()))
}

// cString returns Go memory, which C may read until the call returns.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// takeString frees a string that DuckDB has allocated.
func takeString(s *C.char) string {
	defer C.duckdb_free(unsafe.Pointer(s))
	return C.GoString(s)
}

//export wasmudfLoaded
func wasmudfLoaded(weak *C.weak_database) *C.char {
	return guarded(func() error { return open(weak) })
}

//export wasmudfScalar
func wasmudfScalar(cell unsafe.Pointer, input C.duckdb_data_chunk, output C.duckdb_vector) *C.char {
	return guarded(func() error { return inCell[*entry](cell).evaluate(input, output) })
}

//export wasmudfUpdate
func wasmudfUpdate(cell unsafe.Pointer, input C.duckdb_data_chunk, states *C.duckdb_aggregate_state) *C.char {
	return guarded(func() error {
		return inCell[*entry](cell).update(input, statesAt(states, C.duckdb_data_chunk_get_size(input)))
	})
}

//export wasmudfCombine
func wasmudfCombine(from, into *C.duckdb_aggregate_state, count C.idx_t) *C.char {
	return guarded(func() error { return combine(statesAt(from, count), statesAt(into, count)) })
}

//export wasmudfFinalize
func wasmudfFinalize(cell unsafe.Pointer, states *C.duckdb_aggregate_state, count C.idx_t, output C.duckdb_vector, at C.idx_t) *C.char {
	return guarded(func() error { return inCell[*entry](cell).finalize(statesAt(states, count), output, int(at)) })
}

//export wasmudfDestroy
func wasmudfDestroy(states *C.duckdb_aggregate_state, count C.idx_t) {
	// DuckDB takes no error here.
	C.free(unsafe.Pointer(guarded(func() error {
		destroy(statesAt(states, count))
		return nil
	})))
}

//export wasmudfBind
func wasmudfBind(info C.duckdb_bind_info) *C.char {
	return guarded(func() error {
		bindListing(info)
		return nil
	})
}

//export wasmudfStart
func wasmudfStart(info C.duckdb_init_info) *C.char {
	return guarded(func() error { return startListing(info) })
}

//export wasmudfScan
func wasmudfScan(cell unsafe.Pointer, output C.duckdb_data_chunk) *C.char {
	return guarded(func() error { return inCell[*listing](cell).scan(output) })
}
