package wasi

import (
	"cmp"
	"math"
	"slices"
)

// Descriptors are one instance's open files. The first are the roots of its trees, which are preopened.
type Descriptors struct{ open []descriptor }

type descriptor struct {
	*node     // nil once it is closed
	offset    int64
	preopened string // the name, if it is
}

const (
	firstDescriptor = Stderr + 1
	maxOpen         = 1024
)

// OwnFolder is where a guest finds the files that are part of its module.
const OwnFolder = "wasmudf"

// NewDescriptors opens the folder of the side files, and that of the module's own if it has any. Either may be nil.
func NewDescriptors(side, own *Tree) Descriptors {
	open := []descriptor{{node: &cmp.Or(side, noFiles).root, preopened: "/"}}
	if own != nil {
		open = append(open, descriptor{node: &own.root, preopened: "/" + OwnFolder})
	}
	return Descriptors{open}
}

// get takes an i32 argument.
func (d *Descriptors) get(fd uint64) *descriptor {
	if i := uint32(fd) - firstDescriptor; i < uint32(len(d.open)) && d.open[i].node != nil {
		return &d.open[i]
	}
	return nil
}

func (d *Descriptors) add(n *node) (fd uint64, code errno) {
	i := slices.IndexFunc(d.open, func(f descriptor) bool { return f.node == nil })
	if i < 0 {
		if i = len(d.open); i == maxOpen {
			return 0, tooManyOpen
		}
		d.open = append(d.open, descriptor{})
	}
	d.open[i] = descriptor{node: n}
	return uint64(firstDescriptor + i), success
}

// onFile makes a function of one whose first argument is an open file or folder.
func onFile(call func(f *descriptor, mem memory, args []uint64) errno) function {
	return func(sys System, mem memory, args []uint64) (errno, error) {
		if f := sys.Descriptors().get(args[0]); f != nil {
			return call(f, mem, args), nil
		}
		return noFile(args[0]), nil
	}
}

func noFile(fd uint64) errno {
	if uint32(fd) <= Stderr {
		return unsupported
	}
	return badFile
}

// always gives the same answer for any open file.
func always(code errno) function {
	return onFile(func(*descriptor, memory, []uint64) errno { return code })
}

func fdClose(f *descriptor, _ memory, _ []uint64) errno {
	*f = descriptor{}
	return success
}

// C libraries and Go list the preopened folders until they get badFile.
func prestat(f *descriptor, mem memory, args []uint64) errno {
	if f.preopened == "" {
		return badFile
	}
	return mem.put(args[1], 8, uint64(len(f.preopened))<<32)
}

func prestatName(f *descriptor, mem memory, args []uint64) errno {
	out, ok := mem.at(args[1], uint64(len(f.preopened)))
	switch {
	case f.preopened == "":
		return badFile
	case int(uint32(args[2])) < len(f.preopened):
		return nameTooLong
	case !ok:
		return badAddress
	}
	copy(out, f.preopened)
	return success
}

// The rights that matter here.
const (
	rightToWrite = 1 << 6
	allRights    = 1<<28 - 1
)

func fdStat(sys System, mem memory, args []uint64) (errno, error) {
	var kind, rights, inherited uint64 = characterDevice, 0, 0
	switch f, fd := sys.Descriptors().get(args[0]), uint32(args[0]); {
	case f != nil:
		// wasi-libc drops the rights that are not inherited, and would so open a file to write it, and fail later.
		kind, rights, inherited = uint64(f.kind), allRights&^rightToWrite, allRights
	case fd > Stderr:
		return badFile, nil
	case fd >= Stdout:
		rights = rightToWrite
	}
	return mem.putWords(args[1], kind, rights, inherited), nil
}

// stat gives no times, so that a function's results follow from the files' contents alone.
func (n *node) stat(mem memory, at uint64) errno {
	const device, links = 1, 1
	return mem.putWords(at, device, n.number, uint64(n.kind), links, uint64(n.size), 0, 0, 0)
}

func fileStat(f *descriptor, mem memory, args []uint64) errno { return f.stat(mem, args[1]) }

func seek(f *descriptor, mem memory, args []uint64) errno {
	origins, whence, distance := [...]int64{0, f.offset, f.size}, uint8(args[2]), int64(args[1])
	if int(whence) >= len(origins) || distance < -origins[whence] || distance > math.MaxInt64-origins[whence] {
		return invalid
	}
	code := mem.put(args[3], 8, uint64(origins[whence]+distance))
	if code == success {
		f.offset = origins[whence] + distance
	}
	return code
}

func tell(f *descriptor, mem memory, args []uint64) errno {
	return mem.put(args[1], 8, uint64(f.offset))
}

func fdRead(sys System, mem memory, args []uint64) (errno, error) {
	f := sys.Descriptors().get(args[0])
	if f == nil {
		return noFile(args[0]), nil
	}
	return f.read(sys, mem, args[1], args[2], &f.offset, args[3])
}

func fdReadAt(sys System, mem memory, args []uint64) (errno, error) {
	f, offset := sys.Descriptors().get(args[0]), int64(args[3])
	switch {
	case f == nil:
		return noFile(args[0]), nil
	case offset < 0:
		return invalid, nil
	}
	return f.read(sys, mem, args[1], args[2], &offset, args[4])
}

// read fills the vectors from an offset, which it moves on. As for any regular file, only its end makes the read short.
func (n *node) read(sys System, mem memory, vectorsAt, count uint64, offset *int64, resultAt uint64) (errno, error) {
	if n.kind != fileKind {
		return isFolder, nil
	}
	rest := n.content[min(*offset, n.size):]
	rest = rest[:min(len(rest), math.MaxInt32)]
	start := len(rest)
	var stopped error
	code := mem.eachVector(vectorsAt, count, func(to []byte) {
		for len(to) > 0 && len(rest) > 0 && stopped == nil {
			copied := copy(to[:min(len(to), maxChunk)], rest)
			to, rest, stopped = to[copied:], rest[copied:], sys.Check()
		}
	})
	if code == success {
		code = mem.put(resultAt, 4, uint64(start-len(rest)))
	}
	if code == success {
		*offset += int64(start - len(rest))
	}
	return code, stopped
}

// readFolder lists a folder from an entry on. A full buffer tells the guest to ask again, so the last entry may be cut.
func readFolder(f *descriptor, mem memory, args []uint64) errno {
	out, ok := mem.at(args[1], uint64(uint32(args[2])))
	switch {
	case !ok:
		return badAddress
	case f.kind != folderKind:
		return notFolder
	}
	written := 0
	for i := args[3]; i < uint64(2+len(f.children)) && written < len(out); i++ {
		n, name := f.node, "."
		switch {
		case i > 1:
			n, name = f.children[i-2], f.children[i-2].name
		case i == 1 && f.parent != nil:
			n, name = f.parent, ".."
		case i == 1:
			name = ".."
		}
		var header [24]byte
		le.PutUint64(header[:], i+1)
		le.PutUint64(header[8:], n.number)
		le.PutUint32(header[16:], uint32(len(name)))
		header[20] = n.kind
		written += copy(out[written:], header[:])
		written += copy(out[written:], name)
	}
	return mem.put(args[4], 4, uint64(written))
}
