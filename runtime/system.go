package runtime

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	mathrand "math/rand/v2"
	"time"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
)

// These methods make an instance a wasi.System.

// fixedWorld is where an instance's clock and randomness start, if they are not real.
type fixedWorld struct {
	start time.Time
	seed  uint64
}

func (w *fixedWorld) randomness() io.Reader {
	if w == nil {
		return rand.Reader
	}
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], w.seed)
	return mathrand.NewChaCha8(seed)
}

func (in *instance) Write(fd uint32, p []byte) { in.output.write(fd, p) }

func (in *instance) Descriptors() *wasi.Descriptors { return &in.descriptors }

func (in *instance) Now() time.Time {
	if w := in.module.world; w != nil {
		return w.start.Add(in.Uptime())
	}
	return time.Now()
}

func (in *instance) Uptime() time.Duration {
	if in.module.world == nil {
		return now() - in.born
	}
	// A clock that stood still would hang a guest that waits for it.
	in.fixedUptime += time.Microsecond
	return in.fixedUptime
}

func (in *instance) Random(p []byte) error {
	if _, err := io.ReadFull(in.random, p); err != nil {
		return fault.Errorf(ErrInternal, "the host has no randomness: %v", err)
	}
	return in.Check()
}

// Sleep is charged to the guest, like any other time in an import, but needs no turn.
func (in *instance) Sleep(d time.Duration) error {
	const publishEvery = 100 * time.Millisecond
	in.Pause()
	for start := now(); ; {
		reading := in.clock.read()
		if err := in.overdue(reading); err != nil {
			return err
		}
		rest := d - (now() - start)
		if rest <= 0 {
			break
		}
		nap, from := min(rest, in.clock.deadline-reading, in.totalEnd-reading, publishEvery), now()
		select {
		case <-time.After(nap):
		case <-in.ctx.Done():
		case <-in.module.done:
		}
		in.clock.slept(nap, now()-from)
		in.publish()
	}
	in.fixedUptime += d
	return in.Resume()
}
