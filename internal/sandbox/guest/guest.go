// Package guest is the seam between runtime, which owns instances, and the driver, which feeds them.
// It keeps the means to call a guest out of the public API.
package guest

import (
	"bytes"
	"context"
	"time"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/sandbox/hostmem"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Ref is embedded in runtime.Func and runtime.Module, where it adds no exported name, so that Of can see through it.
type Ref struct{ f *Func }

// NewRef wraps f.
func NewRef(f *Func) Ref { return Ref{f} }

func (r Ref) unwrap() *Func { return r.f }

// Of returns the function behind a *runtime.Func.
func Of(r interface{ unwrap() *Func }) *Func { return r.unwrap() }

// MemoryAtStart returns a copy of the memory of a *runtime.Module that has given its manifest, and run no function.
func MemoryAtStart(ctx context.Context, module interface{ unwrap() *Func }) ([]byte, error) {
	m := module.unwrap().Module
	instances, err := m.Tenant().Reserve(ctx, []Module{m}, Reservation{Fresh: true})
	if err != nil {
		return nil, err
	}
	defer instances[0].Release()
	return bytes.Clone(instances[0].Memory()), nil
}

// Func is one function of a loaded module.
type Func struct {
	Spec abi.Function
	// Index is the function's place in the manifest.
	Index  int
	Module Module
}

// Module is a module that a tenant has loaded.
type Module interface {
	Tenant() Tenant
	// Hold keeps the module open until Unhold, even if it is retired meanwhile. It fails if it is so already.
	Hold() error
	Unhold()
}

// Tenant hands out instances within its limits. Tenants compare with ==.
type Tenant interface {
	Name() string
	// Reserve returns a started instance for each entry of modules, which may repeat. It takes
	// all or none, so that callers who each need several cannot deadlock.
	Reserve(ctx context.Context, modules []Module, how Reservation) ([]Instance, error)
	// OnShortage has spare called, on a goroutine of its own, every so often while a Reserve waits.
	// It may still be called just after withdraw.
	OnShortage(spare func()) (withdraw func())
	Limits() Limits
	// Spill charges bytes of temporary files, or returns them if delta is negative. Past the limit
	// it charges nothing, and fails with runtime.ErrSpill.
	Spill(delta int64) error
	// Excuse takes back the fault that a call's error counted as, because the call is repeated.
	Excuse(err error)
	// HostMemory is charged for what the host holds for the tenant.
	HostMemory() *hostmem.Account
	// CountRows adds to the rows that were delivered to guests, and that they emitted.
	CountRows(in, out int64)
}

// Limits has the fields of runtime.Limits that handlers enforce. Memory is in whole pages.
type Limits struct {
	Memory, TotalMemory, Output, Storage int64
	Steps                                int64
	Timeout, TotalTime                   time.Duration
}

// Reservation says how to reserve instances.
type Reservation struct {
	// Fresh asks for instances that have run no function, and will run no other.
	Fresh bool
	// Optional asks for nil, and no error, where the tenant's limits would mean a wait.
	Optional bool
}

// Instance is a started guest. One goroutine uses it at a time.
//
// Bind, Run and Close each start with one allowance of time. Each fails with the context's error,
// with an error that the Host returned, with a *Failure or with a *fault.Error. After any
// failure the instance is only good for Release.
type Instance interface {
	// Bind calls wasmudf_bind, and returns the address of its reply.
	Bind(ctx context.Context, host Host) (reply uint32, err error)
	// Run does one task: it calls wasmudf_run.
	Run(ctx context.Context, host Host, handle uint32, phase wire.Phase) error
	// Close calls wasmudf_close.
	Close(ctx context.Context, handle uint32) error

	// Memory is the guest's whole memory. The view is valid until the guest runs on.
	Memory() []byte
	// Grant, from a Host method, allows the running call time for so many more batches. What was
	// left of the allowance lapses unless carry is set.
	Grant(batches int, carry bool)
	// Pause and Resume, from a Host method, bracket a wait that is not charged to the guest.
	// Resume may wait for a turn, and then fail with the context's error.
	Pause()
	Resume() error
	// Check, from a Host method that has long work to do, fails if the call is to stop. It may let
	// other guests take a turn first.
	Check() error

	// Usage covers the time since Reserve.
	Usage() Usage
	// Park says that the views from Memory are no longer in use, so that closing the module may free
	// the instance before Release. Run and Close end with it. Memory is nil once that has happened.
	Park()
	// Renew, between calls, starts the instance's total time afresh.
	Renew()
	// Discard marks the instance as not to be reused. It counts cause as a fault, so that must not
	// be an error that a call returned.
	Discard(cause error)
	// Release gives the instance back. It is dropped if it failed or was discarded.
	Release()
}

// Usage is what an instance has used.
type Usage struct {
	Time       time.Duration
	Steps      int64
	PeakMemory int64
}

// Host answers a guest's imports during one call, on the calling goroutine. An error stops the
// guest and becomes the call's error. Byte slices are views of guest memory, already checked
// against its bounds, and valid until the method returns.
//
// The runtime itself answers fail, log and the configuration stream.
type Host interface {
	Next(stream wire.Stream, group uint64) (size uint32, err error)
	Read(stream wire.Stream, at uint32) error
	Emit(at uint32) (answer uint32, err error)
	// State returns nil if the call may not use state or timers.
	State() State
}

// State answers the state and timer imports. Results are those of docs/reference/abi.md.
type State interface {
	Get(group uint64, variable uint32, key, buf []byte) (int32, error)
	Put(group uint64, variable uint32, key, value []byte) error
	Delete(group uint64, variable uint32, key []byte) error
	Scan(group uint64, variable uint32, after, buf []byte) (int32, error)
	SetTimer(group uint64, millis int64) error
	DeleteTimer(group uint64, millis int64) error
	// ListTimers writes as many times as fit in buf, 8 bytes each.
	ListTimers(group uint64, buf []byte) (int32, error)
}

// Failure is a guest's call of the fail import.
type Failure struct {
	// Place is a row, a group ordinal or -1. It comes from the guest, unchecked.
	Place int64
	// Err is a *fault.Error that knows no place yet.
	Err error
}

func (f *Failure) Error() string { return f.Err.Error() }

// Unwrap returns Err.
func (f *Failure) Unwrap() error { return f.Err }
