// Package variables keeps a stateful function's variables and timers in a storage.Store, one
// micro-batch at a time. docs/reference/state-format.md describes what it stores, which every later release must read.
package variables

import (
	"encoding/binary"
	"slices"

	"github.com/wasmudf/wasmudf/internal/state/storage"
)

// The first byte of a key says what it is.
const (
	kindData   = 'd' // group key, variable, and an item's or timer's own key
	kindMeta   = 'm'
	kindTimer  = 't' // time, group key
	kindExpiry = 'x' // time, a data key without its first byte
)

// timerVariable stands in the place of a variable's number for a key's timers.
const timerVariable = 0

// appendTime writes milliseconds so that the bytes order as the numbers do.
func appendTime(out []byte, millis int64) []byte {
	return binary.BigEndian.AppendUint64(out, uint64(millis)^(1<<63))
}

func readTime(in []byte) int64 { return int64(binary.BigEndian.Uint64(in) ^ (1 << 63)) }

const (
	timeSize     = 8
	variableSize = 2
)

func appendDataKey(out, group []byte, variable uint16) []byte {
	return binary.BigEndian.AppendUint16(append(append(out, kindData), group...), variable)
}

// appendLimit writes the least key that comes after all those with a prefix, which starts with a kind.
func appendLimit(out, prefix []byte) []byte {
	out = append(out, prefix...)
	for out[len(out)-1] == 0xFF {
		out = out[:len(out)-1]
	}
	out[len(out)-1]++
	return out
}

// record is a variable's value, one item of a list or one entry of a map.
type record struct {
	// version indexes the variable's shapes.
	version int
	expires bool
	expiry  int64
	value   []byte
}

func (r record) append(out []byte) []byte {
	if !r.expires {
		return append(binary.AppendUvarint(out, uint64(r.version)<<1), r.value...)
	}
	return append(appendTime(binary.AppendUvarint(out, uint64(r.version)<<1|1), r.expiry), r.value...)
}

// lasting is a quick test for the usual record: one that never expires, with one byte before its value.
func lasting(in []byte) (version int, ok bool) {
	if len(in) == 0 {
		return 0, false
	}
	return int(in[0] >> 1), in[0]&0x81 == 0
}

func readRecord(in []byte) (record, error) {
	head, n := binary.Uvarint(in)
	r := record{version: int(head >> 1), expires: head&1 != 0}
	if n <= 0 || r.expires && len(in) < n+timeSize {
		return r, damaged("a record")
	}
	r.value = in[n:]
	if r.expires {
		r.expiry, r.value = readTime(r.value), r.value[timeSize:]
	}
	return r, nil
}

// listHeader says which of a list's numbered items can exist: count of those from first up to next.
type listHeader struct{ first, next, count uint64 }

func (h listHeader) append(out []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(out, h.first), h.next), h.count)
}

func readListHeader(in []byte) (h listHeader, err error) {
	for _, field := range []*uint64{&h.first, &h.next, &h.count} {
		var n int
		if *field, n = binary.Uvarint(in); n <= 0 {
			return h, damaged("a list")
		}
		in = in[n:]
	}
	return h, nil
}

func damaged(what string) error {
	return storage.Errorf("the state is damaged: %s cannot be read", what)
}

// walk visits the entries from from up to limit. visit gets copies, and may change the store.
func walk(txn storage.Txn, from, limit []byte, visit func(key, value []byte) (more bool, err error)) error {
	from, limit = slices.Clone(from), slices.Clone(limit)
	var copied []byte
	for {
		key, value, err := txn.Seek(from, limit)
		if key == nil {
			return err
		}
		from, copied = append(append(from[:0], key...), 0), append(copied[:0], value...)
		if more, err := visit(from[:len(from)-1], copied); !more || err != nil {
			return err
		}
	}
}
