package build

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

func pythonToolchain(context.Context) error {
	_, err := interpreter.Find()
	return err
}

func pythonGuest(_ context.Context, dir string) ([]byte, error) {
	home, err := interpreter.Find()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	add := func(from fs.FS, pattern, prefix, trim string) {
		names, _ := fs.Glob(from, pattern)
		for _, name := range names {
			files[prefix+name[len(trim):]], _ = fs.ReadFile(from, name)
		}
	}
	add(os.DirFS(home), "*.zip", "", "")
	add(os.DirFS(dir), "*.py", "src/", "")
	for _, pattern := range []string{"python/*/*.py", "python/*/*/*.py", "python/*/*/*/*.py"} {
		add(guests.Source, pattern, "sdk/", "python/")
	}
	name := interpreter.Wasm
	if os.Getenv("WASMUDF_NUMPY") != "" {
		name = interpreter.NumPyWasm
	}
	code, err := os.ReadFile(filepath.Join(home, name))
	return wasm.Attach(code, files, nil), err
}
