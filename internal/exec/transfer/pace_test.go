package transfer

import (
	"bytes"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

var errStop = errors.New("stop")

// answer is a Caller that always gives the same.
type answer struct{ err error }

func (a answer) Proceed() error { return a.err }

func TestLongCopyStops(t *testing.T) {
	p, out := pacer{caller: answer{errStop}}, make([]byte, 3*piece)
	err := p.copy(out, bytes.Repeat([]byte{1}, len(out)))
	if copied := bytes.Count(out, []byte{1}); !errors.Is(err, errStop) || copied != piece {
		t.Errorf("copied %d bytes, and got %v", copied, err)
	}
}

func TestLongCheckStops(t *testing.T) {
	rows, invalid, never := array.NewNull(1).Data(), errors.New("invalid"), make(chan error)
	defer close(never)
	p := pacer{caller: answer{}}
	if err := p.aside(longCheck, rows, func(arrow.ArrayData) error { return invalid }); !errors.Is(err, invalid) {
		t.Errorf("got %v, want the check's error", err)
	}
	p.caller = answer{errStop}
	if err := p.aside(longCheck, rows, func(arrow.ArrayData) error { return <-never }); !errors.Is(err, errStop) {
		t.Errorf("got %v, want a stop", err)
	}
}
