package image

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newFile gives nil if the system refuses, as when the process has no descriptor left.
func newFile(size int, fill func([]byte)) *os.File {
	const name = "wasmudf-image"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), name)
	var content []byte
	if err = file.Truncate(int64(size)); err == nil {
		content, err = unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		_ = file.Close()
		return nil
	}
	fill(content)
	_ = unix.Munmap(content) // fails only for addresses that are not mapped
	return file
}

// mapOver maps the file privately, so a page is copied when the guest first writes to it.
func mapOver(memory []byte, file *os.File) error {
	_, err := unix.MmapPtr(int(file.Fd()), 0, unsafe.Pointer(&memory[0]), uintptr(len(memory)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}
