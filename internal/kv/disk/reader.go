package disk

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"
)

// reader reads a database as it was when each of its iterators was made. A nil reader has no keys.
type reader struct {
	data *database
	// There is an iterator for each kind of key, told by its byte at kindAt. Each kind tends to be
	// read in ascending order, and Pebble is quick to seek a short way forward.
	kindAt    int
	iterators [256]*pebble.Iterator
}

// seek is kv.Txn.Seek.
func (r *reader) seek(from, limit []byte) (key, value []byte, err error) {
	if r == nil {
		return nil, nil, nil
	}
	it := r.iterators[from[r.kindAt]]
	if it == nil {
		if it, err = r.data.db.NewIter(nil); err != nil {
			return nil, nil, err
		}
		r.iterators[from[r.kindAt]] = it
	}
	// The limit keeps Pebble from wading through deleted keys beyond it.
	if it.SeekGEWithLimit(from, limit) != pebble.IterValid || bytes.Compare(it.Key(), limit) >= 0 {
		return nil, nil, it.Error()
	}
	value, err = it.ValueAndErr()
	return it.Key(), value, err
}

// reset lets later reads see what has been ingested.
func (r *reader) reset() {
	if r == nil {
		return
	}
	for i, it := range r.iterators {
		if it != nil {
			_ = it.Close() // its error has been returned by the seek that met it
			r.iterators[i] = nil
		}
	}
}
