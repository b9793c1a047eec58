//go:build wasip1

package glue

import (
	"cmp"
	"slices"
)

// SortedKeys returns m's keys in order, in scratch if they fit.
func SortedKeys[M ~map[K]V, K cmp.Ordered, V any](scratch []K, m M) []K {
	keys := scratch[:0]
	for k := range m {
		keys = append(keys, k)
	}
	slices.Sort(keys)
	return keys
}
