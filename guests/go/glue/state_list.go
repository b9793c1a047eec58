//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/internal/repr"
	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// List backs a udf.List. Its writes go straight to the host.
type List[T any] struct {
	variable
	item coder[T]
	// These counts tell a loop what has happened since it started.
	appends, clears int
}

// Attach makes field the function's variable with that index.
func (l *List[T]) Attach(field *udf.List[T], c *Call, index int32, codec Codec[T]) {
	l.call, l.index = c, index
	l.item.init(codec)
	(*repr.List[T])(unsafe.Pointer(field)).Store = l
}

// Append implements repr.ListStore.
func (l *List[T]) Append(item T) {
	l.put(nil, l.item.encode(item))
	l.appends++
}

// Clear implements repr.ListStore.
func (l *List[T]) Clear() {
	l.delete(nil)
	l.clears++
}

// Each implements repr.ListStore.
//
// The host tells no length. But after n appends the new items are the last n, so an item is old if
// n others follow it. A second cursor goes that far ahead, and the loop ends when that one does.
func (l *List[T]) Each(yield func(T) bool) {
	appends, clears := l.appends, l.clears
	items := l.open(nil)
	var scout *scan
	lead := 0 // how far scout is ahead of items
loop:
	for l.clears == clears && items.next() {
		if scout != nil {
			lead--
		} else if l.appends > appends {
			scout = l.open(items.key)
		}
		for ; lead < l.appends-appends; lead++ {
			if !scout.next() {
				break loop
			}
		}
		if !yield(l.item.decode(items.value)) {
			break
		}
	}
	if scout != nil {
		scout.close()
	}
	items.close()
}
