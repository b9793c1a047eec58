package state_test

import (
	"fmt"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/state"
)

// The example of handlers.Result.Commit runs two micro-batches on such a store.
func ExampleMemory() {
	plan := handlers.Plan{State: handlers.State{Store: state.Memory(), Name: "visits"}}
	fmt.Println(plan.State.Store.Close())
	// Output: <nil>
}
