//go:build wasip1

package glue

import "unsafe"

// slabSize bounds how much one kept pointer or short slice keeps alive.
const slabSize = 512

// Slab hands out memory for pointers and short slices, many from one allocation. It never hands
// out the same memory twice.
type Slab[T any] struct {
	chunk []T
	used  int
}

// New returns a pointer to a zero T.
func (s *Slab[T]) New() *T {
	if s.used == len(s.chunk) {
		s.chunk, s.used = make([]T, slabSize/(unsafe.Sizeof(s.chunk[0])|1)+1), 0
	}
	s.used++
	return &s.chunk[s.used-1]
}

// Make returns a slice of n zero values, with no spare capacity.
func (s *Slab[T]) Make(n int) []T {
	if n == 0 {
		return []T{}
	}
	if s.used+n > len(s.chunk) {
		size := int(slabSize / (unsafe.Sizeof(s.chunk[0]) | 1))
		if n > size/2 {
			return make([]T, n)
		}
		s.chunk, s.used = make([]T, size), 0
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}
