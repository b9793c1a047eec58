package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasmudf/wasmudf/internal/project/interpreter"
	"github.com/wasmudf/wasmudf/internal/project/python"
)

// IsPython tells whether a path is a .py file or a Python project.
func IsPython(path string) bool {
	name, _ := detect(path) // which finds no language in a file
	return name == "python" || IsPythonFile(path)
}

// IsPythonFile tells whether a path is a guest of one .py file.
func IsPythonFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && filepath.Ext(path) == ".py"
}

// Python is Guest for what IsPython accepts. It imports the guest, and so needs a sandbox.
func Python(ctx context.Context, path string, sandbox *python.Sandbox) ([]byte, error) {
	if info, err := os.Stat(filepath.Join(path, languages["python"].settings)); err == nil && info.Mode().IsRegular() {
		if err := refreshSDK("python", path); err != nil {
			return nil, err
		}
	}
	wasm, err := sandbox.Build(ctx, path)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return wasm, err
}

func pythonToolchain(context.Context) error {
	_, err := interpreter.Find()
	return err
}

// pythonGuest answers a caller of Guest who has not asked IsPython.
func pythonGuest(_ context.Context, dir string) ([]byte, error) {
	return nil, fmt.Errorf("%s is a Python project, which is built in a sandbox", dir)
}
