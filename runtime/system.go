package runtime

import (
	"crypto/rand"
	"time"
)

// These methods make an instance a wasi.System.

// napTime bounds how long a sleeping guest takes to notice that its module was closed.
const napTime = 20 * time.Millisecond

// fixedWorld is where an instance's clock and randomness start, if they are not real.
type fixedWorld struct {
	start time.Time
	seed  uint64
}

func (in *instance) Write(fd uint32, p []byte) { in.output.write(fd, p) }

func (in *instance) Now() time.Time { return time.Now() }

func (in *instance) Uptime() time.Duration { return now() - in.born }

func (in *instance) Random(p []byte) error {
	if _, err := rand.Read(p); err != nil {
		return errorf(ErrInternal, "the host has no randomness: %v", err)
	}
	return in.check()
}

// Sleep is charged to the guest, like any other time in an import.
func (in *instance) Sleep(d time.Duration) error {
	for start := now(); ; {
		if err := in.check(); err != nil {
			return err
		}
		rest := d - (now() - start)
		if rest <= 0 {
			return nil
		}
		select {
		case <-time.After(min(rest, in.clock.left(), napTime)):
		case <-in.ctx.Done():
		}
	}
}
