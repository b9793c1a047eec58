//go:build cgo

package wasmtime

import (
	"sync"
	"sync/atomic"
)

// live numbers the instances for C code. A look-up is an index, where a cgo.Handle's is a hash.
var live handles

type handles struct {
	// slots is replaced when it grows. A slot is written only while its instance cannot run.
	slots atomic.Pointer[[]*instance]
	mu    sync.Mutex
	free  []int
}

func (h *handles) get(handle int) *instance { return (*h.slots.Load())[handle] }

func (h *handles) add(in *instance) (handle int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var slots []*instance
	if old := h.slots.Load(); old != nil {
		slots = *old
	}
	if last := len(h.free) - 1; last >= 0 {
		handle, h.free = h.free[last], h.free[:last]
		slots[handle] = in
		return handle
	}
	slots = append(slots, in)
	h.slots.Store(&slots)
	return len(slots) - 1
}

func (h *handles) remove(handle int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	(*h.slots.Load())[handle], h.free = nil, append(h.free, handle)
}
