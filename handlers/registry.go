package handlers

import (
	"fmt"

	"github.com/wasmudf/wasmudf/abi"
)

// handler is everything that the host knows about one eval type.
type handler struct {
	evalType abi.EvalType
	category *category
	// allows are the options that it takes beyond its category's.
	allows option
	// family, if set, lets its calls share a pass with others of the same family.
	family string
	// takesRows says that its functions declare an input row, not arguments.
	takesRows bool
	// emitsRows says that the result is a struct whose fields become columns.
	emitsRows bool
	// rowErrors says that an emitted row can stand for an error.
	rowErrors bool
	// streamingForm, if set, says that groups come whole, and names the eval type that streams them.
	streamingForm abi.EvalType
	// framedAs, if set, names the handler that takes over when the plan has a frame.
	framedAs abi.EvalType

	// plan lays out a pass. It is the first call's, and gets all calls.
	plan func(p *planner, calls []*call) (output, error)
	// extend, if set, adds one result for each row to a flow. Such calls can nest.
	extend func(f *flow, c *call) (result, error)
	// contract starts the checks of one run of the guest.
	contract func(r *guestRun) contract
}

// category fixes a handler's input streams.
type category struct {
	allows, needs option
	// grouped streams have ordinals, and paired ones share them.
	grouped, paired bool
}

// registry finds the handler of an eval type.
type registry map[abi.EvalType]*handler

func (r registry) add(h *handler) error {
	if _, taken := r[h.evalType]; taken {
		return fmt.Errorf("eval type %s already has a handler", h.evalType)
	}
	r[h.evalType] = h
	return nil
}

var known = registry{}

// register is called by each handler's file at start-up, so a duplicate stops every test at once.
func register(h *handler) {
	if err := known.add(h); err != nil {
		panic(err)
	}
}
