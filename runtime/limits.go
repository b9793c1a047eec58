package runtime

import (
	"cmp"
	"fmt"
	"math"
	goruntime "runtime"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

// Limits bounds what a tenant's guests may use. A zero field means its default, never "unlimited".
type Limits struct {
	// Memory is the size in bytes that one instance's memory may grow to. The default is 256 MiB.
	// It is rounded down to whole pages of 64 KiB, and to less than 4 GiB.
	Memory int64
	// Timeout is the time that a guest may spend on one batch, and on each of start-up, manifest
	// and bind. Waiting for input, for output to be taken, or for a turn to run does not count.
	// The default is 30 s.
	Timeout time.Duration
	// Steps is the metered work that a guest may do wherever it has one Timeout. It stops a
	// deterministic guest at the same point on any engine and machine. The default is 100 for each
	// nanosecond of Timeout, so that time runs out first.
	Steps int64
	// TotalTime is the time that one instance may spend on all the batches of one run, or of one
	// evaluation of a bound call. The default is an hour, or ten times Timeout if that is more.
	TotalTime time.Duration
	// Output is the bytes that a guest may emit for each batch delivered. The default is 4 GiB.
	Output int64

	// TotalMemory is the bytes that all the tenant's instances may hold, idle ones too, with their
	// tables and stacks. The default is 4 GiB, or four times Memory if that is more.
	TotalMemory int64
	// HostMemory is the bytes that the host may hold for the tenant outside its instances: the rows
	// that its plans cast, queue, group and give as results, and its modules' configurations and side files.
	// Grouping spills once half is held. The default is 4 GiB, or 16 times Memory if that is more.
	HostMemory int64
	// Instances is how many instances may live at once, idle ones too. The default is 256.
	Instances int
	// Concurrency is how many guests may run at once. The others take turns. The default is half of
	// GOMAXPROCS and at least 1, which leaves processors for other tenants.
	Concurrency int
	// Spill is the bytes that the tenant's runs may hold in temporary files. The default is 64 GiB.
	Spill int64
	// Storage is the bytes of keys and values that the tenant may have in one state store. The default
	// is 64 GiB. A store in memory is also held to a quarter of TotalMemory.
	Storage int64
	// Log is the bytes that the tenant's guests may log in a minute. The default is 1 MiB.
	Log int64
	// Files is how many side files, folders and links one module may have, and FileBytes is their total
	// size. The defaults are 10,000 and 1 GiB.
	Files     int
	FileBytes int64

	// CompileMemory is the bytes that the process which compiles a module may hold, some 30 MiB of
	// its own included. The default is 1 GiB.
	CompileMemory int64
	// CompileTime is the processor time that it may use, over all its threads. The default is 60 s.
	CompileTime time.Duration
}

func (l Limits) withDefaults() (Limits, error) {
	err := cmp.Or(
		notNegative("Limits.Memory", l.Memory), notNegative("Limits.Timeout", l.Timeout),
		notNegative("Limits.Steps", l.Steps), notNegative("Limits.TotalTime", l.TotalTime),
		notNegative("Limits.Output", l.Output), notNegative("Limits.TotalMemory", l.TotalMemory),
		notNegative("Limits.HostMemory", l.HostMemory), notNegative("Limits.Files", l.Files), notNegative("Limits.FileBytes", l.FileBytes),
		notNegative("Limits.Instances", l.Instances), notNegative("Limits.Concurrency", l.Concurrency),
		notNegative("Limits.CompileMemory", l.CompileMemory), notNegative("Limits.CompileTime", l.CompileTime),
		notNegative("Limits.Spill", l.Spill), notNegative("Limits.Storage", l.Storage), notNegative("Limits.Log", l.Log))
	if err != nil {
		return l, err
	}
	l.Memory = min(cmp.Or(l.Memory, 256<<20), wasm.MaxPages*wasm.PageSize)
	l.Timeout = cmp.Or(l.Timeout, 30*time.Second)
	l.Steps = cmp.Or(l.Steps, addTimes(0, 100, int64(l.Timeout)))
	l.TotalTime = cmp.Or(l.TotalTime, max(time.Hour, addTimes(0, 10, l.Timeout)))
	l.Output = cmp.Or(l.Output, 4<<30)
	l.TotalMemory = cmp.Or(l.TotalMemory, max(4<<30, 4*l.Memory))
	l.HostMemory = cmp.Or(l.HostMemory, max(4<<30, 16*l.Memory))
	l.Instances = cmp.Or(l.Instances, 256)
	l.Concurrency = cmp.Or(l.Concurrency, max(1, goruntime.GOMAXPROCS(0)/2))
	l.Spill = cmp.Or(l.Spill, 64<<30)
	l.Storage = cmp.Or(l.Storage, 64<<30)
	l.Log = cmp.Or(l.Log, 1<<20)
	l.Files = cmp.Or(l.Files, 10_000)
	l.FileBytes = cmp.Or(l.FileBytes, 1<<30)
	l.CompileMemory = cmp.Or(l.CompileMemory, 1<<30)
	l.CompileTime = cmp.Or(l.CompileTime, time.Minute)
	return l, nil
}

func notNegative[T ~int | ~int64](field string, value T) error {
	if value < 0 {
		return fault.Errorf(ErrUsage, "%s is negative: %v", field, value)
	}
	return nil
}

// addTimes returns base + n*each, or the greatest value if that overflows. each must be positive.
func addTimes[T ~int64](base T, n int, each T) T {
	if n > 1 && T(n) > math.MaxInt64/each || base > math.MaxInt64-T(max(n, 0))*each {
		return math.MaxInt64
	}
	return base + T(max(n, 0))*each
}

// memory is Memory in whole pages.
func (l *Limits) memory() int64 { return l.Memory - l.Memory%wasm.PageSize }

func formatBytes(n int64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.4g GiB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20))
	case n >= 1<<10:
		return fmt.Sprintf("%.4g KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%d bytes", n)
}
