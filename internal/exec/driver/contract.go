package driver

import (
	"github.com/wasmudf/wasmudf/internal/evaltype"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// contract is one eval type's part in a task. Only emitted is needed. Chunks and
// emissions are borrowed.
type contract struct {
	// asked is told that the guest wants a stream's next batch.
	asked func(wire.Stream) error
	// delivered is told of a chunk that the guest gets, and passed of one that it has left behind,
	// read or not.
	delivered, passed func(*chunk.Chunk) error
	emitted           func(transfer.Emission) error
	// place gives the input row or the group that a row of the emission at hand belongs to. It may
	// not read the emission's Rows.
	place func(e transfer.Emission, index int) int64
	// ended checks the task once the guest has returned.
	ended func() error
	// release runs last, however the task went.
	release func()
	// restart, if set, readies the contract for the same call's next task, which then needs no new one.
	restart func()
	state   guest.State
}

// newContract picks a task's contract by the traits of its eval type.
func newContract(t *task) contract {
	switch traits := t.call.Traits; {
	case t.call.phase.Number == wire.PhaseAddByNumber:
		return partialPerNumber(t)
	case t.call.phase.Number == wire.PhaseAddAndKeep:
		return keepsPartials(t)
	case traits.Stateful:
		return stateful(t)
	case traits.Gives == evaltype.ValuePerRow && traits.WholeStream:
		return valuePerRowOfStream(t)
	case traits.Gives == evaltype.ValuePerRow:
		return valuePerRowOfBatch(t)
	case traits.Gives == evaltype.ValuePerGroup:
		return valuePerGroup(t)
	case traits.Gives == evaltype.RowsPerRow:
		return rowsPerRow(t)
	default:
		return anyRows(t)
	}
}

// anyRows is the contract of the eval types that may emit any number of rows.
func anyRows(t *task) contract {
	return contract{emitted: func(e transfer.Emission) error {
		return t.accept(e, func(results *chunk.Chunk) error {
			return t.give(beside(&chunk.Chunk{Rows: results.Rows}, results, 0))
		})
	}}
}
