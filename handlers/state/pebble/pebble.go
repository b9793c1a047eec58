// Package pebble keeps state in a folder, on the embedded Pebble database.
package pebble

import (
	"github.com/wasmudf/wasmudf/handlers/state"
	"github.com/wasmudf/wasmudf/internal/state/storage"
	"github.com/wasmudf/wasmudf/internal/state/storage/disk"
)

// Open opens the state in a folder, or creates it if the folder is absent or empty. It locks the
// folder until the store is closed.
//
// A folder that is in use, damaged, foreign or of a newer format gives a runtime.ErrState, and a
// full disk a runtime.ErrStorage. After a write has failed inside Pebble, only a new process can open the folder again.
func Open(dir string) (state.Store, error) {
	store, err := disk.Open(dir, disk.Options{})
	if err != nil {
		return nil, err
	}
	return storage.Seal(store), nil
}
