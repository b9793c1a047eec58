//go:build unix && cgo

package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// sample is the cost of one job. CPU covers every thread of the process.
type sample struct {
	Wall  float64 `json:"wall_seconds"`
	CPU   float64 `json:"cpu_seconds"`
	Guest float64 `json:"guest_seconds,omitempty"`
}

func cpuTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}

func timed(work func() error) (sample, error) {
	cpu, start := cpuTime(), time.Now()
	err := work()
	return sample{Wall: time.Since(start).Seconds(), CPU: (cpuTime() - cpu).Seconds()}, err
}

// turns is the same in bench/peers/arrow-udf.
const turns = 20

// bestCall gives one call's share of the fastest turn.
func bestCall(calls int, call func() error) (sample, error) {
	var best sample
	for turn := range turns {
		s, err := timed(func() (err error) {
			for i := 0; i < calls && err == nil; i++ {
				err = call()
			}
			return err
		})
		if err != nil {
			return s, err
		}
		if turn == 0 || s.Wall < best.Wall {
			best = s
		}
	}
	return sample{Wall: best.Wall / float64(calls), CPU: best.CPU / float64(calls)}, nil
}
