package runtime

import (
	"sync/atomic"
	"unsafe"
)

// lazyMemory is how much of a guest's memory is left for the guest to touch first. That keeps
// small instances quick to start, and costs a few milliseconds at worst.
const lazyMemory = 8 << 20

// lazyImage is the same for a memory that starts from an image. To touch a page of that is to copy it.
const lazyImage = 32 << 20

// touchMemory faults in the pages that the memory has gained. A fault takes as long as a thousand
// instructions and no step, so a guest on new pages could go for a long time without a check.
func (in *instance) touchMemory() error {
	const page, perCheck = 4 << 10, 256 << 10
	memory := in.guest.Memory()
	for in.touched = max(in.touched, lazyMemory); in.touched < len(memory); in.touched += page {
		if in.touched%perCheck == 0 {
			if err := in.Check(); err != nil {
				return err
			}
		}
		// A load and then a store would fault twice.
		atomic.AddUint32((*uint32)(unsafe.Pointer(&memory[in.touched])), 0)
	}
	return nil
}
