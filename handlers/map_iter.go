package handlers

import (
	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// A map_iter sees the whole stream in one run, and emits any rows. It may stop reading, which stops
// the input too.
func init() {
	register(&handler{
		evalType:  abi.MapIter,
		category:  batchCategory,
		takesRows: true,
		emitsRows: true,
		plan:      planMap,
		contract:  anyRows,
	})
}

func planMap(p *planner, calls []*call) (out output, err error) {
	c, f := calls[0], p.input
	if c.request.Input, err = f.rows(c, wire.StreamInput, c.spec.Input); err == nil {
		err = c.bind()
	}
	if err != nil {
		return out, err
	}
	f.keep(c.columns[wire.StreamInput])
	f.limit()
	return c.emitted(c.wholeStream(f.stream()))
}
