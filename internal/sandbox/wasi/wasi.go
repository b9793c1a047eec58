// Package wasi is the least of WASI preview 1 that language runtimes need: output, clocks, randomness,
// sleep, and a snapshot of files to read. A guest has no arguments, environment or sockets.
package wasi

import (
	"encoding/binary"
	"fmt"
	"time"
)

// System is what WASI asks of an instance. An error stops the guest.
type System interface {
	// Write takes output for Stdout or Stderr. It must not keep p.
	Write(fd uint32, p []byte)
	// Now is the wall clock.
	Now() time.Time
	// Uptime is the monotonic clock.
	Uptime() time.Duration
	// Random fills p, which is never long.
	Random(p []byte) error
	Sleep(d time.Duration) error
	// Check comes between the steps of long work.
	Check() error
	Descriptors() *Descriptors
}

// The descriptors that a guest can write to.
const (
	Stdout = 1
	Stderr = 2
)

// Exit is the error of a guest that called proc_exit with this status.
type Exit uint32

func (e Exit) Error() string { return fmt.Sprintf("the guest exited with status %d", uint32(e)) }

// Call runs f on the arguments in stack, and leaves its result in stack[0].
func (f *Func) Call(sys System, mem []byte, stack []uint64) error {
	code, err := f.call(sys, mem, stack)
	stack[0] = uint64(code)
	return err
}

type errno uint16

const (
	success     errno = 0
	badFile     errno = 8
	badAddress  errno = 21
	invalid     errno = 28
	isFolder    errno = 31
	linkLoop    errno = 32
	tooManyOpen errno = 33
	nameTooLong errno = 37
	noEntry     errno = 44
	unsupported errno = 52
	notFolder   errno = 54
	notSocket   errno = 57
	readOnly    errno = 69
	notCapable  errno = 76
)

// A guest can't be stopped inside a call, so each call does a bounded amount of work.
const (
	maxVectors = 1024
	maxChunk   = 64 << 10
)

var le = binary.LittleEndian

type memory []byte

// at returns size bytes at an i32 argument, whose upper half is undefined.
func (m memory) at(ptr, size uint64) ([]byte, bool) {
	ptr = uint64(uint32(ptr))
	if ptr+size > uint64(len(m)) {
		return nil, false
	}
	return m[ptr : ptr+size], true
}

// put stores the low size bytes of v.
func (m memory) put(ptr, size, v uint64) errno {
	to, ok := m.at(ptr, size)
	if !ok {
		return badAddress
	}
	var b [8]byte
	le.PutUint64(b[:], v)
	copy(to, b[:])
	return success
}

// putWords stores 64-bit values one after another.
func (m memory) putWords(ptr uint64, values ...uint64) errno {
	to, ok := m.at(ptr, 8*uint64(len(values)))
	if !ok {
		return badAddress
	}
	for i, v := range values {
		le.PutUint64(to[8*i:], v)
	}
	return success
}

// eachVector visits the buffers of a list of pointers and lengths.
func (m memory) eachVector(ptr, count uint64, visit func([]byte)) errno {
	vectors, ok := m.at(ptr, 8*uint64(min(uint32(count), maxVectors)))
	for ; ok && len(vectors) > 0; vectors = vectors[8:] {
		var p []byte
		if p, ok = m.at(uint64(le.Uint32(vectors)), uint64(le.Uint32(vectors[4:]))); ok {
			visit(p)
		}
	}
	if !ok {
		return badAddress
	}
	return success
}

func answer(code errno) function {
	return func(System, memory, []uint64) (errno, error) { return code, nil }
}

func emptySizes(_ System, mem memory, args []uint64) (errno, error) {
	return max(mem.put(args[0], 4, 0), mem.put(args[1], 4, 0)), nil
}

func exit(_ System, _ memory, args []uint64) (errno, error) { return success, Exit(args[0]) }

// fdWrite may write less than it is given, as write(2) may.
func fdWrite(sys System, mem memory, args []uint64) (errno, error) {
	fd := uint32(args[0])
	if fd != Stdout && fd != Stderr {
		return badFile, nil
	}
	written := 0
	code := mem.eachVector(args[1], args[2], func(p []byte) {
		p = p[:min(len(p), maxChunk-written)]
		sys.Write(fd, p)
		written += len(p)
	})
	if code != success {
		return code, nil
	}
	return mem.put(args[3], 4, uint64(written)), nil
}

func random(sys System, mem memory, args []uint64) (errno, error) {
	p, ok := mem.at(args[0], uint64(uint32(args[1])))
	if !ok {
		return badAddress, nil
	}
	for len(p) > 0 {
		n := min(len(p), maxChunk)
		if err := sys.Random(p[:n]); err != nil {
			return success, err
		}
		p = p[n:]
	}
	return success, nil
}
