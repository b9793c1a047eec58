package runtime

import (
	"sync"
	"time"
)

// lineOverhead is added to each line's length, so that empty lines can't flood the log.
const lineOverhead = 32

// logBudget enforces Limits.Log, one minute at a time.
type logBudget struct {
	limit int64

	mu   sync.Mutex
	ends time.Duration
	// left is negative once a line has been refused in this minute.
	left int64
}

// spend reports whether a line may be logged, and whether it is the minute's first that may not.
func (b *logBudget) spend(text string) (ok, firstRefusal bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := now(); t >= b.ends {
		b.ends, b.left = t+time.Minute, b.limit
	}
	if b.left < 0 {
		return false, false
	}
	b.left -= int64(len(text)) + lineOverhead
	return b.left >= 0, b.left < 0
}
