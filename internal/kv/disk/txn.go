package disk

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"strconv"

	"github.com/wasmudf/wasmudf/internal/kv"
)

// A change is stored as one of these bytes, and for a set, the value.
var (
	changeDelete = []byte{0}
	changeSet    = []byte{1}
)

// txn has three layers. Changes go to buffer, and from there to staged, a database in the scratch
// folder, when they pass the store's bufferBytes. The committed keys are untouched until Commit.
type txn struct {
	store   *store
	prefix  []byte
	release func()

	// buffer's keys lack the prefix.
	buffer            *kv.Tree
	buffered          int
	staged, committed *reader

	// scratch is made on first use, and named files in it.
	scratch string
	named   int
	tables  []string
	// from and limit are reused for keys with the prefix.
	from, limit []byte
}

func (s *store) Begin(n kv.Namespace) (kv.Txn, error) {
	release, err := s.claims.Take(n)
	if err != nil {
		return nil, err
	}
	t := &txn{store: s, prefix: prefix(n), release: release, buffer: kv.NewTree()}
	t.committed = &reader{data: s.data, kindAt: len(t.prefix)}
	return t, nil
}

// prefixed overwrites buf with a key as the databases have it.
func (t *txn) prefixed(buf, key []byte) []byte { return append(append(buf[:0], t.prefix...), key...) }

func (t *txn) Get(key []byte) ([]byte, bool, error) {
	if change, found := t.buffer.Get(key); found {
		return change[1:], change[0] == changeSet[0], nil
	}
	return t.getBeneath(key)
}

// getBeneath finds a key in the layers beneath the buffer.
func (t *txn) getBeneath(key []byte) ([]byte, bool, error) {
	t.from = t.prefixed(t.from, key)
	t.limit = append(t.prefixed(t.limit, key), 0)
	key, value, err := t.staged.seek(t.from, t.limit)
	if key != nil && err == nil {
		return value[1:], value[0] == changeSet[0], nil
	}
	if err == nil {
		key, value, err = t.committed.seek(t.from, t.limit)
	}
	return value, key != nil, t.store.failed(err)
}

func (t *txn) Seek(from, limit []byte) (key, value []byte, err error) {
	bare := len(t.prefix)
	for t.from = t.prefixed(t.from, from); ; t.from = append(t.prefixed(t.from, key), 0) {
		// Each layer is searched only before what the one above has found, which hides an equal key.
		var change []byte
		if key, change = t.buffer.Seek(t.from[bare:], limit); key != nil {
			t.limit = t.prefixed(t.limit, key)
		} else {
			t.limit = t.prefixed(t.limit, limit)
		}
		end := t.limit
		stagedKey, stagedChange, err := t.staged.seek(t.from, end)
		if err != nil {
			return nil, nil, t.store.failed(err)
		}
		if stagedKey != nil {
			key, change, end = stagedKey[bare:], stagedChange, stagedKey
		}
		switch committedKey, value, err := t.committed.seek(t.from, end); {
		case err != nil:
			return nil, nil, t.store.failed(err)
		case committedKey != nil:
			return committedKey[bare:], value, nil
		case key == nil:
			return nil, nil, nil
		case change[0] == changeSet[0]:
			return key, change[1:], nil
		}
	}
}

func (t *txn) Set(key, value []byte) error { return t.change(key, changeSet, value) }

func (t *txn) Delete(key []byte) error {
	// A key that only the buffer has leaves no mark, so later seeks need not step over it.
	if _, found, err := t.getBeneath(key); !found {
		t.buffer.Delete(key)
		return err
	}
	return t.change(key, changeDelete, nil)
}

// entryOverhead is about what a tree takes for each entry beyond its bytes.
const entryOverhead = 48

func (t *txn) change(key, kind, value []byte) error {
	t.buffer.Set(key, kind, value)
	if t.buffered += len(key) + len(value) + entryOverhead; t.buffered < t.store.bufferBytes {
		return nil
	}
	return t.store.failed(t.stage())
}

// stage moves the buffer to the staging database.
func (t *txn) stage() error {
	if t.staged == nil {
		if err := t.makeScratch(); err != nil {
			return err
		}
		data, err := openDatabase(t.store.fs, t.newName(), create, cacheBytes/4)
		if err != nil {
			return err
		}
		t.staged = &reader{data: data, kindAt: len(t.prefix)}
	}
	tables, err := t.staged.data.writeTables(t.newName, func(yield func(entry, error) bool) {
		for key, change := range t.buffer.All() {
			if t.from = t.prefixed(t.from, key); !yield(entry{key: t.from, value: change}, nil) {
				return
			}
		}
	})
	if err == nil && len(tables) > 0 {
		err = t.staged.data.ingest(tables)
	}
	t.staged.reset()
	t.buffer, t.buffered = kv.NewTree(), 0
	return err
}

func (t *txn) makeScratch() error {
	if t.scratch != "" {
		return nil
	}
	s := t.store
	t.scratch = s.fs.PathJoin(s.path(scratchDir), strconv.FormatInt(s.scratches.Add(1), 10))
	return s.fs.MkdirAll(t.scratch, 0o777)
}

func (t *txn) newName() string {
	t.named++
	return t.store.fs.PathJoin(t.scratch, strconv.Itoa(t.named))
}

func (t *txn) Prepare(ctx context.Context) error {
	err := t.makeScratch()
	if err == nil && t.staged != nil {
		err = t.stage()
	}
	if err == nil {
		t.tables, err = t.store.data.writeTables(t.newName, t.changes(ctx))
	}
	t.dropLayers()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return t.store.failed(err)
}

// changes gives all changes in order. They are either all in the buffer, or all staged.
func (t *txn) changes(ctx context.Context) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		one := func(key, change []byte, err error) bool {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return yield(entry{}, err)
			}
			return yield(entry{key, change[1:], bytes.Equal(change, changeDelete)}, nil)
		}
		for key, change := range t.buffer.All() {
			if t.from = t.prefixed(t.from, key); !one(t.from, change, nil) {
				return
			}
		}
		if t.staged == nil {
			return
		}
		it, err := t.staged.data.db.NewIter(nil)
		if err != nil {
			yield(entry{}, err)
			return
		}
		for it.First(); it.Valid(); it.Next() {
			if change, err := it.ValueAndErr(); !one(it.Key(), change, err) {
				_ = it.Close()
				return
			}
		}
		if err := it.Close(); err != nil {
			yield(entry{}, err)
		}
	}
}

func (t *txn) Commit() error { return t.store.failed(t.store.commit(t.tables, t.newName)) }

func (t *txn) dropLayers() {
	t.committed.reset()
	if t.staged != nil {
		t.staged.reset()
		_ = t.staged.data.close() // nothing in it is wanted any more
	}
	t.staged, t.buffer = nil, kv.NewTree()
}

func (t *txn) Close() {
	t.dropLayers()
	if t.scratch != "" {
		_ = t.store.fs.RemoveAll(t.scratch) // the next Open tries again
	}
	t.release()
}
