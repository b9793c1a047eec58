package runtime

import (
	"slices"
	"sync"
)

// slots shares out the right to run guest code. Tenants that wait take turns, and so do the calls
// of one tenant. A slot is never free while someone who could use it waits.
type slots struct {
	mu   sync.Mutex
	free int
	// turns lists the shares that have a waiter and are under their own limit.
	turns []*share
}

// share is a tenant's part in the slots. slots.mu guards it.
type share struct {
	// free is how many more of the tenant's calls may run.
	free    int
	waiters []waiter
	listed  bool
}

// waiter has room for the one signal that it has been given a slot.
type waiter chan struct{}

// take reports whether it took a slot. If not, the caller must wait for w, or withdraw it.
func (s *slots) take(sh *share, w waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free > 0 && sh.free > 0 {
		s.free--
		sh.free--
		return true
	}
	sh.waiters = append(sh.waiters, w)
	s.list(sh)
	return false
}

func (s *slots) give(sh *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pass(sh)
}

// wanted reports whether a tenant waits that is under its own limit.
func (s *slots) wanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.turns) > 0
}

// withdraw ends a wait, and passes on the slot if one came meanwhile.
func (s *slots) withdraw(sh *share, w waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(sh.waiters, w); i >= 0 {
		sh.waiters = slices.Delete(sh.waiters, i, i+1)
		return
	}
	<-w
	s.pass(sh)
}

// pass frees one of sh's slots for whoever is next.
func (s *slots) pass(sh *share) {
	s.free++
	sh.free++
	s.list(sh)
	for s.free > 0 && len(s.turns) > 0 {
		next := shift(&s.turns)
		next.listed = false
		if len(next.waiters) > 0 {
			s.free--
			next.free--
			shift(&next.waiters) <- struct{}{}
			s.list(next)
		}
	}
}

func (s *slots) list(sh *share) {
	if !sh.listed && sh.free > 0 && len(sh.waiters) > 0 {
		sh.listed = true
		s.turns = append(s.turns, sh)
	}
}

// shift removes a queue's first entry, and keeps its room.
func shift[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = slices.Delete(*queue, 0, 1)
	return first
}
