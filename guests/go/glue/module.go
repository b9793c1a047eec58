//go:build wasip1

package glue

import (
	"math"
	"runtime/debug"
	"slices"
	"unsafe"
)

// Module is what the generator knows about a guest.
type Module struct {
	// Path and Package are the import paths of the user's Go module and package.
	Path, Package string
	Manifest      string
	// Functions are in the manifest's order. Each prepares a binding, and returns what does a task of it.
	Functions []func(c *Call, constants Array) (task func())
}

var (
	module   Module
	calls    []*Call // by handle; nil once closed
	manifest cBytes
	reply    cReply
)

// Register makes m the module that the exports serve.
func Register(m Module) { module = m }

//go:wasmexport wasmudf_manifest
func exportManifest() Addr {
	manifest = bytesOf(module.Manifest)
	return addrOf(&manifest)
}

//go:wasmexport wasmudf_bind
func exportBind() Addr {
	c := &Call{Place: NoPlace}
	defer c.reportPanic()

	var source blocks // fresh, since constants may point into the block
	request := (*cRequest)(source.next(requestStream, 0))
	limitMemory(request.memoryLimit)
	c.configure(request)
	c.task = module.Functions[request.function](c, Array{follow[cArray](request, request.constants)})

	handle := slices.Index(calls, nil)
	if handle < 0 {
		handle = len(calls)
		calls = append(calls, nil)
	}
	calls[handle] = c
	reply = cReply{size: uint32(unsafe.Sizeof(reply)), handle: uint32(handle)}
	if c.resultSchema != nil {
		reply.result = addrOf(&c.resultSchema.schema)
	}
	return addrOf(&reply)
}

//go:wasmexport wasmudf_run
func exportRun(handle uint32, phase Phase) int32 {
	c := calls[handle]
	defer c.reportPanic()
	c.Place, c.Phase, c.group, c.stopped = NoPlace, phase, 0, false
	c.task()
	c.Flush()
	return 0
}

//go:wasmexport wasmudf_close
func exportClose(handle uint32) { calls[handle] = nil }

// limitMemory makes the collector work harder before the memory is full. It leaves room for what
// the collector does not count: static data, gaps in the heap, and allocation during a cycle.
func limitMemory(limit uint64) {
	const static = 2 << 20
	limit = min(limit, math.MaxUint32)
	debug.SetMemoryLimit(max(int64(limit-limit/4)-static, int64(limit/2)))
}

// Only the host calls these.
var _ = []any{exportManifest, exportBind, exportRun, exportClose}
