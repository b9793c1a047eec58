//go:build wasip1

package glue

import "unsafe"

// The imports and structs of docs/reference/abi.md. Go's pointers are 64 bits wide even here, so the structs
// hold addresses as Addr.

//go:wasmimport wasmudf_v1 next
func hostNext(stream Stream, group int64) uint32

//go:wasmimport wasmudf_v1 read
func hostRead(stream Stream, at Addr)

//go:wasmimport wasmudf_v1 emit
func hostEmit(emit Addr) int32

//go:wasmimport wasmudf_v1 fail
func hostFail(kind int32, place int64, text string)

//go:wasmimport wasmudf_v1 state_get
func hostStateGet(group int64, variable int32, key Addr, keyLen int32, buf Addr, capacity int32) int32

//go:wasmimport wasmudf_v1 state_put
func hostStatePut(group int64, variable int32, key Addr, keyLen int32, value Addr, valueLen int32)

//go:wasmimport wasmudf_v1 state_delete
func hostStateDelete(group int64, variable int32, key Addr, keyLen int32)

//go:wasmimport wasmudf_v1 state_scan
func hostStateScan(group int64, variable int32, after Addr, afterLen int32, buf Addr, capacity int32) int32

//go:wasmimport wasmudf_v1 timer_set
func hostTimerSet(group, millis int64)

//go:wasmimport wasmudf_v1 timer_delete
func hostTimerDelete(group, millis int64)

//go:wasmimport wasmudf_v1 timer_list
func hostTimerList(group int64, buf Addr, capacity int32) int32

// Stream is the number of a stream.
type Stream uint32

// The streams.
const (
	Input Stream = iota
	Right
	Initial
	Timers
	requestStream
)

// Phase is a step of a mergeable aggregate.
type Phase uint32

// The phases. Other functions get 0.
const (
	PhaseAdd Phase = iota + 1
	PhaseAddByNumber
	PhaseMerge
	PhaseFinish
	PhaseAddAndKeep
)

const (
	alignment      = 64
	flagFailFast   = 1 // of a request
	flagUnfinished = 1 // of a batch
	flagNullable   = 2 // of a schema
	flagKeysSorted = 4
	unknownCount   = -1
	emitStop       = 1
	failError      = 1
	failPanic      = 2
)

// NoPlace is the place of a failure that belongs to no row or group.
const NoPlace = -1

type cBytes struct {
	data Addr
	len  uint32
}

type cRequest struct {
	_                     uint32 // size
	function, flags       uint32
	batchRows, batchBytes uint32
	_                     uint32 // time mode
	memoryLimit           uint64
	schemas               [3]Addr // by stream
	_                     Addr    // key schema
	constants             Addr
	_                     uint32
	processingTime        int64
	watermark             int64
}

type cReply struct {
	size, handle uint32
	result       Addr
}

type cBatch struct {
	_            uint32 // size
	flags        uint32
	rows         Addr
	groupCount   uint32
	firstGroup   int64
	starts, ends Addr
	firstRow     int64
	keys         Addr
}

type cEmit struct {
	size       uint32
	rows       Addr
	parents    Addr
	errorCount uint32
	errors     Addr
}

type cRowError struct {
	row     uint32
	message cBytes
}

type cArray struct {
	length, nullCount       int64
	offset                  int64
	bufferCount, childCount int64
	buffers, children       Addr
	_                       [4]Addr // dictionary, release, private data, padding
}

type cSchema struct {
	format, name, metadata Addr
	flags, childCount      int64
	children               Addr
	_                      [3]Addr // dictionary, release, private data
}

// Addr is an address that the collector does not see. What it points at must be on the heap, as
// stacks move, and be kept alive by a real pointer.
type Addr uint32

func addrOf[T any](p *T) Addr { return Addr(uintptr(unsafe.Pointer(p))) }

// nothing is where empty buffers point, so that no buffer's address is null.
var nothing byte

func addrOfSlice[T any](s []T) Addr {
	if len(s) == 0 {
		return addrOf(&nothing)
	}
	return addrOf(&s[0])
}

func bytesOf(s string) cBytes { return cBytes{addrOf(unsafe.StringData(s)), uint32(len(s))} }

// follow turns an address into a pointer, given another pointer into the same block.
func follow[T, B any](block *B, to Addr) *T {
	if to == 0 {
		return nil
	}
	return (*T)(unsafe.Add(unsafe.Pointer(block), int(to)-int(addrOf(block))))
}
