//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
)

// Call is one binding of a function. It counts the result rows that wait in the function's
// writers, and emits them.
type Call struct {
	// Place is the row or group that is being evaluated, for failures.
	Place int64
	// Phase is what the host asks of a mergeable aggregate in this task.
	Phase Phase

	task     func()
	group    int64 // the ordinal to ask for next; one for all streams, as it may never decrease
	failFast bool
	stopped  bool // the host wants no more output from this task

	time repr.Time
	// writeBacks hand the host the state that is held in the guest.
	writeBacks []func()

	request      *cRequest
	resultSchema *schemaNode // nil unless it is settled at bind time

	finish          func() Array
	rows, maxRows   int
	bytes, maxBytes int // bytes leaves out what varies in size
	rowBytes        int
	dense           bool  // between BeginDense and EndDense
	denseFirst      int64 // the place of its first row
	parents         []uint32
	errors          []cRowError
	messages        []string // keeps alive what errors points at
	spoiled         error
	emit            cEmit
}

func (c *Call) configure(r *cRequest) {
	c.request, c.failFast = r, r.flags&flagFailFast != 0
	c.maxRows, c.maxBytes = int(r.batchRows), int(r.batchBytes)
	c.time = repr.Time{ProcessingTime: r.processingTime, Watermark: r.watermark}
}

// SetResult says how many bytes each result row takes at least, and what finishes the writers.
func (c *Call) SetResult(rowBytes int, finish func() Array) {
	c.rowBytes, c.finish = rowBytes, finish
}

// Add counts a row that was just written, and reports whether it is time to Flush. varying is the
// size of the strings and lists in all waiting rows.
func (c *Call) Add(varying int) bool {
	c.rows++
	c.bytes += c.rowBytes
	return c.rows >= c.maxRows || c.bytes+varying >= c.maxBytes
}

// AddBatch counts n rows that were written at once.
func (c *Call) AddBatch(n int) { c.rows += n }

// BeginDense starts a loop that writes a row for each Place from first on, and counts none of them.
func (c *Call) BeginDense(first int64) { c.dense, c.denseFirst = true, first }

// EndDense counts the n rows of that loop.
func (c *Call) EndDense(n int) {
	if c.dense {
		c.rows, c.dense = c.rows+n, false
	}
}

// flushFinished emits the rows before a failure. A later call in the pass may fail on one of them,
// as it would have with smaller batches.
func (c *Call) flushFinished() bool {
	c.EndDense(int(c.Place - c.denseFirst))
	return c.Flush()
}

// AddParent names the input row of a table function's next row.
func (c *Call) AddParent(row int) { c.parents = append(c.parents, uint32(row)) }

// Stopped reports whether the host wants no more output from this task.
func (c *Call) Stopped() bool { return c.stopped }

// RowError attaches err to the next row to be added, which must be null.
func (c *Call) RowError(err error) {
	if c.failFast {
		c.Fail(err)
		return
	}
	message := err.Error()
	c.messages = append(c.messages, message)
	c.errors = append(c.errors, cRowError{uint32(c.rows), bytesOf(message)})
	c.bytes += len(message)
}

// Fail emits the rows that came before err, and ends the call with it. It returns only after a
// stop, when input is cut short and errors mean nothing.
func (c *Call) Fail(err error) {
	if c.flushFinished() {
		hostFail(failError, c.Place, err.Error())
	}
	c.finish() // drops a row that was written but not counted
}

// Spoil notes that a part of the row that is being written does not fit its type. The row is
// finished all the same, which keeps the writers in step.
func (c *Call) Spoil(err error) {
	if c.spoiled == nil {
		c.spoiled = err
	}
}

// Spoiled returns what was wrong with the row just written, if anything, and forgets it.
func (c *Call) Spoiled() error {
	err := c.spoiled
	if err != nil {
		c.spoiled = nil
	}
	return err
}

// Flush emits the waiting rows, and reports whether the host wants more.
func (c *Call) Flush() bool {
	if c.rows == 0 {
		return !c.stopped
	}
	c.emit.size = uint32(unsafe.Sizeof(c.emit))
	rows := c.finish().c
	if rows.length > int64(c.rows) { // a failure is ending the call
		rows.length, rows.nullCount = int64(c.rows), unknownCount
	}
	c.emit.rows = addrOf(rows)
	if len(c.parents) > 0 {
		c.emit.parents = addrOfSlice(c.parents)
	}
	c.emit.errorCount = uint32(len(c.errors))
	c.emit.errors = addrOfSlice(c.errors)
	c.stopped = c.stopped || hostEmit(addrOf(&c.emit)) == emitStop

	c.rows, c.bytes, c.parents = 0, 0, c.parents[:0]
	if len(c.errors) > 0 {
		clear(c.messages)
		c.errors, c.messages = c.errors[:0], c.messages[:0]
	}
	return !c.stopped
}
