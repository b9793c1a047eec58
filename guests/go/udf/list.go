package udf

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
)

// List is a state variable that holds items for each key, in the order of appending. It may be
// larger than the guest's memory. Declare and test it as a [Value].
type List[T any] struct {
	r repr.List[T]
}

// Append adds items at the end, without reading those that are there.
func (l *List[T]) Append(values ...T) {
	if l.r.Store == nil {
		l.r.Local = append(l.r.Local, values...)
		return
	}
	for i := range values {
		l.r.Store.Append(values[i])
	}
}

// All gives the items that the list has when the loop starts. Items that the loop appends are
// left out, and [List.Clear] ends it.
func (l *List[T]) All() iter.Seq[T] { return l.each }

func (l *List[T]) each(yield func(T) bool) {
	if l.r.Store != nil {
		l.r.Store.Each(yield)
		return
	}
	clears := l.r.Clears
	for _, item := range l.r.Local {
		if !yield(item) || l.r.Clears != clears {
			return
		}
	}
}

// Exists reports whether the list has any item.
func (l *List[T]) Exists() bool {
	if l.r.Store != nil {
		return l.r.Store.Exists()
	}
	return len(l.r.Local) > 0
}

// Clear removes all items.
func (l *List[T]) Clear() {
	if l.r.Store != nil {
		l.r.Store.Clear()
		return
	}
	l.r.Local = nil
	l.r.Clears++
}
