package testkit

import (
	"os"

	"github.com/wasmudf/wasmudf/internal/project/interpreter"
)

// UseCache points this process, and its children, at a new cache. That has only the Python interpreter, if it is built.
func UseCache(dir string) error {
	built, missing := interpreter.Find()
	if err := os.Setenv("WASMUDF_CACHE", dir); err != nil || missing != nil {
		return err
	}
	target, err := interpreter.Cached()
	if err != nil {
		return err
	}
	return os.Symlink(built, target)
}
