package runtime

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/symbol"
)

// sampleEvery is the guest time between samples.
const sampleEvery = 250 * time.Microsecond

// profile is an instance's part in Config.Profile.
type profile struct {
	// sampled is the clock's reading at the last sample.
	sampled time.Duration
	names   map[uint32]string
	stack   []string
}

// Sample implements engine.Sampler.
func (in *instance) Sample(frames iter.Seq[uint32]) {
	p, info, reading := &in.profile, &in.module.program.info, in.clock.read()
	if reading-p.sampled < sampleEvery {
		return
	}
	if p.names == nil {
		p.names = map[uint32]string{}
	}
	p.stack = p.stack[:0]
	for index := range frames {
		if !info.IsOriginal(index) {
			continue
		}
		if p.names[index] == "" {
			p.names[index] = cmp.Or(clip(symbol.Demangle(info.FuncName(index)), maxLine), fmt.Sprint("function ", index))
		}
		p.stack = append(p.stack, p.names[index])
	}
	in.module.tenant.runtime.profile(p.stack, reading-p.sampled)
	p.sampled = in.clock.read()
}

// tickLength varies under a profile, or the samples of a regular loop would all fall in one place.
func (in *instance) tickLength() int64 {
	if in.module.tenant.runtime.profile != nil {
		return tickSteps - rand.Int64N(tickSteps/2)
	}
	return in.pace.next(in.clock.reading)
}
