// Package reader is a guest that reads a side file.
package reader

import (
	"io"
	"os"
)

// TableSize reads the whole table, so many bytes at a time.
//
//wasmudf:export
func TableSize(part int64) (size int64, err error) {
	file, err := os.Open("table")
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	for buffer := make([]byte, part); ; {
		n, err := file.Read(buffer)
		if size += int64(n); err == io.EOF {
			return size, nil
		} else if err != nil {
			return 0, err
		}
	}
}
