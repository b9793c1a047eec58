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

// Entry is an entry of a map.
type Entry[K, V any] struct {
	Key   K
	Value V
}

// SortedEntries returns m's entries in key order, in scratch if they fit. It serves keys that <
// cannot order, and floats, as a NaN cannot be looked up.
func SortedEntries[M ~map[K]V, K comparable, V any](scratch []Entry[K, V], m M, compare func(a, b K) int) []Entry[K, V] {
	entries := scratch[:0]
	for k, v := range m {
		entries = append(entries, Entry[K, V]{k, v})
	}
	slices.SortFunc(entries, func(a, b Entry[K, V]) int { return compare(a.Key, b.Key) })
	return entries
}
