package accumulate

import (
	"iter"
	"sync"
	"sync/atomic"
)

// The IDs of tables are the process's, so a group tells whose it is, and a store knows another's for a stranger.
var (
	storeOf sync.Map
	lastID  atomic.Uint32
)

func newID(s *Store) uint32 {
	for {
		if id := lastID.Add(1); id != 0 {
			if _, taken := storeOf.LoadOrStore(id, s); !taken {
				return id
			}
		}
	}
}

// ByOwner yields the longest stretches whose groups are empty or have one owner. That is nil if all are empty, or if their store is closed.
func ByOwner(groups []*Ref) iter.Seq2[any, []*Ref] {
	return func(yield func(any, []*Ref) bool) {
		for len(groups) > 0 {
			var owner any
			end, id := 0, uint32(0)
			for ; end < len(groups); end++ {
				if table := groups[end].table; table != 0 && table != id {
					if id != 0 && ownerOf(table) != owner {
						break
					} else if id == 0 {
						owner = ownerOf(table)
					}
					id = table
				}
			}
			if !yield(owner, groups[:end]) {
				return
			}
			groups = groups[end:]
		}
	}
}

func ownerOf(table uint32) any {
	if s, found := storeOf.Load(table); found {
		return s.(*Store).Owner
	}
	return nil
}
