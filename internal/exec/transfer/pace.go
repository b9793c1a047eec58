package transfer

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

const (
	// piece is the bytes of work between chances to stop.
	piece = 1 << 20
	// longCheck is the size from which validating an array may take more than a few milliseconds.
	longCheck = 4 << 20
)

// Caller is the task for which an emit is read.
type Caller interface {
	// Proceed returns an error if the guest is to stop.
	Proceed() error
}

// pacer keeps the work on a large emit from putting off the guest's stop.
type pacer struct {
	caller Caller // may be nil
	done   int
}

func (p *pacer) did(bytes int) error {
	if p.done += bytes; p.done < piece || p.caller == nil {
		return nil
	}
	p.done = 0
	return p.caller.Proceed()
}

// copy also lets the garbage collector in. Go can't preempt a single long copy, and every goroutine
// would wait for its end.
func (p *pacer) copy(out, in []byte) error {
	for len(in) > 0 {
		n := copy(out, in[:min(len(in), piece)])
		if err := p.did(n); err != nil {
			return err
		}
		out, in = out[n:], in[n:]
	}
	return nil
}

// aside runs check on rows of that size. A long check gets a goroutine, which a stop leaves to
// finish alone: it reads only the host's copy.
func (p *pacer) aside(size int64, rows arrow.ArrayData, check func(arrow.ArrayData) error) error {
	if size < longCheck || p.caller == nil {
		return check(rows)
	}
	verdict := make(chan error, 1)
	rows.Retain()
	go func() {
		var err error
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("the host failed while it checked it: %v", r)
			}
			rows.Release()
			verdict <- err
		}()
		err = check(rows)
	}()
	poll := time.NewTicker(250 * time.Microsecond)
	defer poll.Stop()
	for {
		select {
		case err := <-verdict:
			return err
		case <-poll.C:
			if err := p.caller.Proceed(); err != nil {
				return err
			}
		}
	}
}
