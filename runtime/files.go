package runtime

import (
	"context"
	"errors"
	"io/fs"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
)

// WithFiles gives the guest side files, which it can read in any call and at start-up. The root of files is both
// the guest's root folder and its current folder. [Mount] makes such a tree from paths, as the example SideFiles
// of handlers.Run shows.
//
// The load copies all the files, and does not use files again. The module's instances share that copy, which counts
// toward Limits.HostMemory until the module is closed. A link must be relative, and lead to another of the files.
// For a folder that a tenant can change, pass the FS of an [os.Root].
func WithFiles(files fs.FS) LoadOption {
	return func(o *loadOptions) { o.files = files }
}

// takeFiles copies the side files, which may be nil.
func (m *Module) takeFiles(ctx context.Context, files fs.FS) error {
	if files == nil {
		return nil
	}
	t := m.tenant
	tree, err := wasi.List(ctx, files, t.limits.Files, t.limits.FileBytes)
	if err == nil {
		if m.ownFiles != nil && tree.Has(wasi.OwnFolder) {
			return fault.Errorf(ErrUsage, "the module keeps its own files in /%s, so give that side file another name", wasi.OwnFolder)
		}
		if err := m.charge(tree.Bytes()); err != nil {
			return err
		}
		m.files, err = tree, tree.Read(ctx, files)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return t.refuseFiles("side files", ErrInput, err)
}

// refuseFiles gives err the code, unless it is that of a limit.
func (t *Tenant) refuseFiles(what string, code Code, err error) error {
	switch {
	case errors.Is(err, wasi.ErrTooMany):
		return fault.Errorf(ErrLimit, "there are more than %d %s and folders (Limits.Files)", t.limits.Files, what)
	case errors.Is(err, wasi.ErrTooLarge):
		return fault.Errorf(ErrLimit, "the %s hold more than %s (Limits.FileBytes)", what, formatBytes(t.limits.FileBytes))
	}
	return fault.Errorf(code, "cannot take the %s: %v", what, err)
}
