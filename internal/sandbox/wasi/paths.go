package wasi

// lookUp finds the path that a pointer and a length give.
func (f *descriptor) lookUp(mem memory, at, length uint64, follow bool) (*node, errno) {
	name, ok := mem.at(at, uint64(min(uint32(length), maxPath)))
	if !ok {
		return nil, badAddress
	}
	return f.find(string(name), follow)
}

const followLinks = 1

func pathStat(f *descriptor, mem memory, args []uint64) errno {
	n, code := f.lookUp(mem, args[2], args[3], args[1]&followLinks != 0)
	if code != success {
		return code
	}
	return n.stat(mem, args[4])
}

func readLink(f *descriptor, mem memory, args []uint64) errno {
	n, code := f.lookUp(mem, args[1], args[2], false)
	out, ok := mem.at(args[3], uint64(uint32(args[4])))
	switch {
	case code != success:
		return code
	case !ok:
		return badAddress
	case n.kind != linkKind:
		return invalid
	}
	return mem.put(args[5], 4, uint64(copy(out, n.content)))
}

func pathOpen(sys System, mem memory, args []uint64) (errno, error) {
	const create, folderOnly, truncate, appending = 1, 2, 8, 1
	f, flags := sys.Descriptors().get(args[0]), args[4]
	if f == nil {
		return noFile(args[0]), nil
	}
	if flags&(create|truncate) != 0 || args[5]&rightToWrite != 0 || args[7]&appending != 0 {
		return readOnly, nil
	}
	n, code := f.lookUp(mem, args[2], args[3], args[1]&followLinks != 0)
	_, ok := mem.at(args[8], 4)
	switch {
	case code != success:
		return code, nil
	case !ok:
		return badAddress, nil
	case n.kind == linkKind:
		return linkLoop, nil
	case flags&folderOnly != 0 && n.kind != folderKind:
		return notFolder, nil
	}
	fd, code := sys.Descriptors().add(n)
	if code == success {
		code = mem.put(args[8], 4, fd)
	}
	return code, nil
}
