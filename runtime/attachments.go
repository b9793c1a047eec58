package runtime

import (
	"errors"
	"os"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/image"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
)

// attach takes the files and the image that a module has from offset on.
func (m *Module) attach(bin []byte, offset int) error {
	t := m.tenant
	attached, err := wasm.ReadAttachments(bin, offset)
	if err != nil {
		return fault.Errorf(ErrModule, "%v", err)
	}
	if attached.HasFiles {
		files, err := wasi.Gather(attached.Files(), t.limits.Files, t.limits.FileBytes)
		if err != nil {
			return t.refuseFiles("attached files", ErrModule, err)
		}
		if err := m.charge(files.Bytes()); err != nil {
			return err
		}
		files.Keep()
		m.ownFiles = files
	}
	if size := attached.MemorySize; size > 0 {
		if err := t.fitsAtStart(size); err != nil {
			return err
		}
		if err := m.charge(int(size)); err != nil {
			return err
		}
		m.image, m.imageSize = image.New(int(size), attached.FillMemory), size
	}
	return nil
}

// checkImage comes once the module's code is known.
func (m *Module) checkImage() error {
	info, pages := m.program.info, uint32(m.imageSize/wasm.PageSize)
	if m.image != nil && (pages < info.MinPages || pages > info.MaxPages) {
		return fault.Errorf(ErrModule, "the module's image has %d pages, and its memory takes from %d to %d", pages, info.MinPages, info.MaxPages)
	}
	return nil
}

// restore gives a new instance the module's image, if it has one.
func (in *instance) restore() error {
	m := in.module
	if m.image == nil {
		return nil
	}
	err := in.guest.Grow(uint32(m.imageSize/wasm.PageSize) - m.program.info.MinPages)
	if err == nil {
		err = m.image.Restore(in.guest.Memory())
	}
	in.touched = int(min(m.imageSize, lazyImage))
	if errors.Is(err, os.ErrClosed) {
		return errClosed("module")
	} else if err != nil {
		return m.tenant.errNoRoom(err)
	}
	return nil
}
