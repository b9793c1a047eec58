package runtime

import (
	"cmp"
	"fmt"
	"time"

	"github.com/wasmudf/wasmudf/internal/wasm"
)

// Limits bounds what a tenant's guests may use. A zero field means its default, never "unlimited".
type Limits struct {
	// Memory is the size in bytes that one instance's memory may grow to. The default is 256 MiB.
	// It is rounded down to whole pages of 64 KiB, and to less than 4 GiB.
	Memory int64
	// Timeout is the time that a guest may spend on one batch, and on each of start-up, manifest
	// and bind. Waiting for input, or for output to be taken, does not count. The default is 30 s.
	Timeout time.Duration
}

func (l Limits) withDefaults() (Limits, error) {
	if l.Memory < 0 {
		return l, errorf(ErrUsage, "the memory limit of %d bytes is negative", l.Memory)
	}
	if l.Timeout < 0 {
		return l, errorf(ErrUsage, "the time limit of %v is negative", l.Timeout)
	}
	l.Memory = min(cmp.Or(l.Memory, 256<<20), wasm.MaxPages*wasm.PageSize)
	l.Timeout = cmp.Or(l.Timeout, 30*time.Second)
	return l, nil
}

// memory is Memory in whole pages.
func (l Limits) memory() int64 { return l.Memory - l.Memory%wasm.PageSize }

func formatBytes(n int64) string {
	switch {
	case n >= 1<<20:
		return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20))
	case n >= 1<<10:
		return fmt.Sprintf("%.4g KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%d bytes", n)
}
