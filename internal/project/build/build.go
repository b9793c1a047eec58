// Package build compiles a guest's source to a WebAssembly module.
package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wasmudf/wasmudf/internal/project/memo"
)

// builds holds some dozens of Go guests. Every edit of a guest makes a new one. The Go toolchain caches
// compiled packages, but would link every time.
var builds = memo.Store{Folder: "build", Bytes: 128 << 20}

// Guest builds the Go package, Rust crate or C files in dir. It writes only to the project's copy
// of the SDK, and for Rust where cargo does. Its errors are text for the guest's author.
// What IsPython accepts is for Python to build.
func Guest(ctx context.Context, dir string) (wasm []byte, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder or a .py file: give the folder that holds the guest's source", dir)
	}
	// The go command matches overlay paths as text, so it must see the same spelling.
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	name, err := detect(dir)
	if err == nil {
		err = refreshSDK(name, dir)
	}
	if err == nil {
		wasm, err = languages[name].build(ctx, dir)
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return wasm, err
}

func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	return cmd
}

// output runs a tool. If that fails, the error is what it printed.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if text := strings.TrimSpace(stderr.String()); err != nil && text != "" {
		return nil, errors.New(text)
	}
	return stdout, err
}
