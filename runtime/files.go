package runtime

import (
	"context"
	"errors"
	"io/fs"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
)

// WithFiles lets the guest read files, in any call and at start-up. The root of files is the guest's root
// folder, and its current one.
//
// The load copies them all, and never uses files again. The module's instances share that copy, which counts
// toward Limits.HostMemory until the module is closed. A link must be relative, and lead to another of the files.
// For a folder that a tenant can change, pass the FS of an [os.Root].
func WithFiles(files fs.FS) LoadOption {
	return func(o *loadOptions) { o.files = files }
}

// snapshot charges the tenant for what it returns, which is nil if there are no files.
func (t *Tenant) snapshot(ctx context.Context, files fs.FS) (*wasi.Tree, error) {
	if files == nil {
		return nil, nil
	}
	tree, err := wasi.List(ctx, files, t.limits.Files, t.limits.FileBytes)
	if err == nil {
		if err := t.host.Charge(tree.Bytes()); err != nil {
			return nil, err
		}
		if err = tree.Read(ctx, files); err == nil {
			return tree, nil
		}
		t.host.Return(tree.Bytes())
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, wasi.ErrTooMany):
		return nil, fault.Errorf(ErrLimit, "there are more than %d side files and folders (Limits.Files)", t.limits.Files)
	case errors.Is(err, wasi.ErrTooLarge):
		return nil, fault.Errorf(ErrLimit, "the side files hold more than %s (Limits.FileBytes)", formatBytes(t.limits.FileBytes))
	}
	return nil, fault.Errorf(ErrInput, "cannot take the side files: %v", err)
}
