package wasi

import (
	"slices"
	"testing"
	"time"
)

type fakeSystem struct {
	written int
	slept   time.Duration
	open    Descriptors
}

func (s *fakeSystem) Write(_ uint32, p []byte)    { s.written += len(p) }
func (s *fakeSystem) Now() time.Time              { return time.Unix(0, 1000) }
func (s *fakeSystem) Uptime() time.Duration       { return 0 }
func (s *fakeSystem) Random([]byte) error         { return nil }
func (s *fakeSystem) Sleep(d time.Duration) error { s.slept += d; return nil }

func (s *fakeSystem) Check() error              { return nil }
func (s *fakeSystem) Descriptors() *Descriptors { return &s.open }

func call(t *testing.T, sys System, mem []byte, name string, args ...uint64) errno {
	t.Helper()
	f := Funcs[slices.IndexFunc(Funcs, func(f Func) bool { return f.Name == name })]
	if err := f.Call(sys, mem, args); err != nil {
		t.Fatal(err)
	}
	return errno(args[0])
}

func TestBadAddresses(t *testing.T) {
	const far = 1<<32 - 1
	mem := make([]byte, 64)
	le.PutUint64(mem[56:], far<<32)
	for _, c := range []struct {
		name string
		args []uint64
	}{
		{"args_sizes_get", []uint64{0, 61}},
		{"clock_res_get", []uint64{0, far}},
		{"clock_time_get", []uint64{0, 0, 57}},
		{"fd_fdstat_get", []uint64{1, 41}},
		{"fd_write", []uint64{1, 0, far, 0}},
		{"fd_write", []uint64{1, 56, 1, 0}},
		{"poll_oneoff", []uint64{0, far, 1, 0}},
		{"poll_oneoff", []uint64{0, 0, 2, 0}},
		{"random_get", []uint64{far, far}},
	} {
		if got := call(t, &fakeSystem{}, mem, c.name, c.args...); got != badAddress {
			t.Errorf("%s gave %d", c.name, got)
		}
	}
}

func TestWriteIsBounded(t *testing.T) {
	sys, mem := &fakeSystem{}, make([]byte, 1<<20)
	le.PutUint32(mem[4:], 1<<20)
	le.PutUint32(mem[12:], 1<<20)
	if got := call(t, sys, mem, "fd_write", Stderr, 0, 2, 16); got != success || sys.written != maxChunk || le.Uint32(mem[16:]) != maxChunk {
		t.Errorf("got %d after %d bytes", got, sys.written)
	}
	if got := call(t, sys, mem, "fd_write", 3, 0, 2, 16); got != badFile {
		t.Errorf("descriptor 3 gave %d", got)
	}
}

func TestPollSleepsUntilTheEarliest(t *testing.T) {
	sys, mem := &fakeSystem{}, make([]byte, 256)
	le.PutUint64(mem[subscriptionTimeout:], 500)
	absolute := mem[subscriptionSize:]
	absolute[0], absolute[subscriptionFlags] = 9, 1
	le.PutUint64(absolute[subscriptionTimeout:], 1200)
	if got := call(t, sys, mem, "poll_oneoff", 0, 128, 2, 200); got != success || sys.slept != 200 || mem[128] != 9 || mem[200] != 1 {
		t.Errorf("got %d after %v, with %d events from subscription %d", got, sys.slept, mem[200], mem[128])
	}
}
