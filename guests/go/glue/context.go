//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Context is the udf.Context of c.
func Context(c *Call) udf.Context {
	r := repr.Context{Time: &c.time}
	return *(*udf.Context)(unsafe.Pointer(&r))
}

// EnableTimers is for a function that has a Timer method.
func (c *Call) EnableTimers() { c.time.Timers = &timers{call: c, list: make([]int64, 8)} }

// timers implements repr.TimerStore for the group that the call is at.
type timers struct {
	call *Call
	list []int64
}

func (t *timers) Set(millis int64) { hostTimerSet(t.call.Place, millis) }

func (t *timers) Delete(millis int64) { hostTimerDelete(t.call.Place, millis) }

func (t *timers) List() []int64 {
	for {
		n := int(hostTimerList(t.call.Place, addrOfSlice(t.list), int32(len(t.list))))
		if n <= len(t.list) {
			return t.list[:n]
		}
		t.list = make([]int64, n+n/4)
	}
}
