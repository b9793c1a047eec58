// Package build compiles a guest's source to a WebAssembly module.
package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Guest builds the Go package in dir. It writes nothing there, and the same source and toolchain
// give the same bytes. Its errors are text for the guest's author.
func Guest(ctx context.Context, dir string) (wasm []byte, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give the folder that holds the guest's source", dir)
	}
	// The go command matches overlay paths as text, so it must see the same spelling.
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	wasm, err = goGuest(ctx, dir)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return wasm, err
}
