package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/internal/project/python"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

// BuildError has a compiler's messages, each on a line of its own.
type BuildError struct{ error }

// Build compiles a guest's folder or a .py file, and checks that the module will load. It runs only a Python
// guest, whose imports it takes a snapshot of. If they fail, what they printed goes to log.
func (s Sandbox) Build(ctx context.Context, dir string, log io.Writer) ([]byte, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if build.IsPython(dir) {
		handler := newLogHandler(log)
		rt, err := s.newRuntime(handler)
		if err != nil {
			return nil, err
		}
		defer func() { _ = rt.Close() }()
		return buildPython(ctx, dir, &python.Sandbox{Runtime: rt, Limits: s.limits()}, handler)
	}
	module, err := compile(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := wasm.Verify(module); err != nil {
		return nil, BuildError{fmt.Errorf("%s would not load: %w", dir, err)}
	}
	return module, nil
}

func compile(ctx context.Context, dir string) ([]byte, error) {
	wasm, err := build.Guest(ctx, dir)
	if err != nil && strings.Contains(err.Error(), "function too big: ") { // Go's own cap
		err = fmt.Errorf("%w\nsplit the function, or if it is a package's init, keep its data in a side file or in go:embed", err)
	}
	if err != nil {
		return nil, BuildError{err}
	}
	return wasm, nil
}

// buildPython holds back what the imports print, as a module that is built shows that when it is loaded.
func buildPython(ctx context.Context, path string, builder *python.Sandbox, handler *logHandler) ([]byte, error) {
	var printed bytes.Buffer
	log := handler.redirect(&printed)
	wasm, err := build.Python(ctx, path, builder)
	handler.redirect(log)
	if err == nil {
		return wasm, nil
	}
	_, _ = printed.WriteTo(log) // the error matters more
	if errors.Is(err, fault.ErrLimit) {
		return nil, err
	}
	return nil, BuildError{err}
}
