package disk

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// syncGuard mends two of Pebble's dealings with folders.
type syncGuard struct {
	vfs.FS
	database *database
}

// Create syncs the folder before a marker is made. Pebble syncs only afterwards, so a power cut
// could keep a marker and lose the manifest that it names.
func (g syncGuard) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(g.PathBase(name), "marker.") {
		if err := (folder{fs: g.FS}).sync(g.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return g.FS.Create(name, category)
}

// OpenDir gives a folder whose failed sync is a Fatalf. Pebble would panic, on a goroutine of its own.
func (g syncGuard) OpenDir(name string) (vfs.File, error) {
	dir, err := g.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return guardedDir{dir, g.database}, nil
}

type guardedDir struct {
	vfs.File
	database *database
}

func (d guardedDir) Sync() error {
	if err := d.File.Sync(); err != nil {
		d.database.Fatalf("%v", err)
	}
	return nil
}
