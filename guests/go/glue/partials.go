//go:build wasip1

package glue

import "errors"

// Numbered holds the partials of a task whose rows carry their group's number.
type Numbered[T any] struct {
	// Partials has one for each group that is open.
	Partials []T
	errs     []error // by number, up to the last group that failed
}

// Reset forgets the groups, and keeps their memory for the next task.
func (n *Numbered[T]) Reset() {
	clear(n.Partials)
	n.Partials, n.errs = n.Partials[:0], nil
}

// Open returns the partials, with one for a number that may be the next.
func (n *Numbered[T]) Open(number int) []T {
	if number >= len(n.Partials) {
		var zero T
		n.Partials = append(n.Partials, zero)
	}
	return n.Partials
}

// Err returns the error of a group, or nil.
func (n *Numbered[T]) Err(number int) error {
	if number < len(n.errs) {
		return n.errs[number]
	}
	return nil
}

// Fail gives a group its error.
func (n *Numbered[T]) Fail(number int, err error) {
	for len(n.errs) <= number {
		n.errs = append(n.errs, nil)
	}
	n.errs[number] = err
}

// ErrorReader reads the texts that stand for partials that failed.
type ErrorReader struct{ BytesReader }

// At is the error of row i, which is not null.
func (r *ErrorReader) At(i int) error {
	from, to := r.Span(i)
	return errors.New(string(r.data[from:to]))
}
