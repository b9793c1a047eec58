package disk

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// pebbleFormat is part of our format: see docs/reference/state-format.md before changing it.
const pebbleFormat = pebble.FormatWALSyncChunks

// database is a Pebble database that is written only by ingesting tables. That is atomic at any
// size, and a full disk then fails our own write. It would be fatal in Pebble's log, and stall a
// flush for ever.
type database struct {
	db          *pebble.DB
	options     *pebble.Options
	compactions scheduler
	// dead is closed, after cause is set, when Pebble gives up.
	dead    chan struct{}
	cause   error
	dieOnce sync.Once
}

type openMode int

const (
	create openMode = iota
	reopen
	readOnly
)

func openDatabase(fs vfs.FS, dir string, mode openMode, cacheBytes int64) (*database, error) {
	d := &database{dead: make(chan struct{})}
	d.options = &pebble.Options{
		FS: fsGuard{fs, d}, Logger: d, FormatMajorVersion: pebbleFormat, CacheSize: cacheBytes,
		DisableWAL: true, MemTableSize: 256 << 10, MaxOpenFiles: 256,
		ErrorIfNotExists: mode != create, ReadOnly: mode == readOnly,
		EventListener: &pebble.EventListener{
			// The read that met the damage gets an error. The default is to die.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
			// The next ingest shows that there is room again.
			BackgroundError: func(error) { d.compactions.hold() },
		},
	}
	d.options.Experimental.CompactionScheduler = &d.compactions
	d.options.EnsureDefaults()
	return d, d.survive(func() (err error) {
		if d.db, err = pebble.Open(dir, d.options); err == nil && mode != readOnly {
			d.compactions.allow()
		}
		return err
	})
}

func (d *database) Infof(string, ...any)  {}
func (d *database) Errorf(string, ...any) {}

// Fatalf must not return, and must not end the embedder's process. So it parks its goroutine.
func (d *database) Fatalf(format string, args ...any) {
	d.dieOnce.Do(func() {
		d.cause = fmt.Errorf(format, args...)
		for _, arg := range args {
			if err, ok := arg.(error); ok {
				d.cause = err
			}
		}
		close(d.dead)
	})
	select {}
}

// survive makes a call that may end in Fatalf, or wait for a lock that a parked goroutine holds.
func (d *database) survive(call func() error) error {
	select {
	case <-d.dead:
		return d.cause
	default:
	}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				done <- fmt.Errorf("%v", r)
			}
		}()
		done <- call()
	}()
	select {
	case err := <-done:
		return err
	case <-d.dead:
		return d.cause
	}
}

func (d *database) ingest(tables []string) error {
	return d.survive(func() error {
		err := d.db.Ingest(context.Background(), tables)
		if err == nil {
			d.compactions.allow()
		}
		return err
	})
}

func (d *database) close() error { return d.survive(d.db.Close) }

// tableBytes is the size at which a table is cut.
const tableBytes = 32 << 20

// entry is a change to one key.
type entry struct {
	key, value []byte
	deleted    bool
}

// writeTables writes ascending entries as synced tables, with names from name.
func (d *database) writeTables(name func() string, entries iter.Seq2[entry, error]) (tables []string, err error) {
	var w *sstable.Writer
	finish := func() error {
		done := w
		w = nil
		if done == nil {
			return nil
		}
		return done.Close()
	}
	defer func() { err = errors.Join(err, finish()) }()
	size := 0
	for e, err := range entries {
		if err != nil {
			return nil, err
		}
		if w == nil {
			tables, size = append(tables, name()), 0
			file, err := d.options.FS.Create(tables[len(tables)-1], vfs.WriteCategoryUnspecified)
			if err != nil {
				return nil, err
			}
			w = sstable.NewWriter(objstorageprovider.NewFileWritable(file), d.options.MakeWriterOptions(0, d.db.TableFormat()))
		}
		if e.deleted {
			err = w.Delete(e.key)
		} else {
			err = w.Set(e.key, e.value)
		}
		size += len(e.key) + len(e.value)
		if err == nil && size >= tableBytes {
			err = finish()
		}
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}
