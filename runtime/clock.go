package runtime

import "time"

var epoch = time.Now()

// now reads the monotonic clock alone, at half the cost of time.Now.
func now() time.Duration { return time.Since(epoch) }

// clock measures the time that is charged to a guest. It stands still between calls and in waits.
type clock struct {
	running bool
	// since is when it last started, and before is what it read then.
	since, before time.Duration
	// deadline is the reading at which the allowance ends.
	deadline time.Duration
}

func (c *clock) read() time.Duration {
	if c.running {
		return c.before + now() - c.since
	}
	return c.before
}

func (c *clock) start() {
	if !c.running {
		c.running, c.since = true, now()
	}
}

func (c *clock) stop() { c.before, c.running = c.read(), false }

// allow adds n timeouts to the allowance. What was left of it lapses unless carry is set.
func (c *clock) allow(n int, timeout time.Duration, carry bool) {
	if !carry {
		c.deadline = c.read()
	}
	c.deadline = addTimes(c.deadline, n, timeout)
}
