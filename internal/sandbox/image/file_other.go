//go:build !linux

package image

import (
	"errors"
	"os"
)

func newFile(int, func([]byte)) *os.File { return nil }

func mapOver([]byte, *os.File) error { return errors.ErrUnsupported }
