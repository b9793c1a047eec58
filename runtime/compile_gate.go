package runtime

import "sync"

// compileGate bounds the compiles that run at once. A tenant has at most one of them, so that its
// slow modules cannot hold up every other tenant's loads.
type compileGate struct {
	mu   sync.Mutex
	free int
	busy map[string]bool
	// changed is closed, and replaced, when a compile ends.
	changed chan struct{}
}

func newCompileGate(slots int) *compileGate {
	return &compileGate{free: slots, busy: map[string]bool{}, changed: make(chan struct{})}
}

// enter waits for a slot, and reports false if giveUp is closed first.
func (g *compileGate) enter(tenant string, giveUp <-chan struct{}) bool {
	for {
		g.mu.Lock()
		changed, open := g.changed, g.free > 0 && !g.busy[tenant]
		if open {
			g.free, g.busy[tenant] = g.free-1, true
		}
		g.mu.Unlock()
		if open {
			return true
		}
		select {
		case <-changed:
		case <-giveUp:
			return false
		}
	}
}

func (g *compileGate) leave(tenant string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.busy, tenant)
	close(g.changed)
	g.free, g.changed = g.free+1, make(chan struct{})
}
