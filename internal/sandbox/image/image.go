// Package image holds the memory that a module's instances start with.
package image

import (
	"os"
	"sync"
)

// Image is safe for concurrent use.
type Image struct {
	mu sync.RWMutex
	// An image is in a file where instances can share its pages, and else in content.
	file    *os.File
	content []byte
}

// New has fill write an image into size bytes of zeros, which it must not keep.
func New(size int, fill func([]byte)) *Image {
	if file := newFile(size, fill); file != nil {
		return &Image{file: file}
	}
	content := make([]byte, size)
	fill(content)
	return &Image{content: content}
}

// Restore replaces a guest's memory, which has the image's size and is a mapping of its own.
func (i *Image) Restore(memory []byte) error {
	i.mu.RLock()
	defer i.mu.RUnlock()
	switch {
	case i.file != nil:
		return mapOver(memory, i.file)
	case i.content != nil:
		copy(memory, i.content)
		return nil
	}
	return os.ErrClosed
}

// Close leaves the memories that were restored as they are. The image may be nil.
func (i *Image) Close() {
	if i == nil {
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	_ = i.file.Close() // it is in memory, so nothing is lost
	i.file, i.content = nil, nil
}
