package udf

import "github.com/wasmudf/wasmudf/guests/go/internal/repr"

// Value is a state variable that holds one T, or nothing, for each key. Declare it as a field of a
// stateful function's struct, and do not assign to that field. Its methods act on the key that is
// being evaluated. With a tag such as `udf:",ttl=1h"`, what was written expires that much processing
// time later.
//
// Outside a guest the zero Value is an empty variable in memory, so a unit test can use one struct
// for each key. Nothing expires there.
type Value[T any] struct {
	r repr.Value[T]
}

// Get returns the value, or T's zero value and false if there is none. Changes to the result are
// kept only if it is passed to [Value.Set].
func (v *Value[T]) Get() (T, bool) {
	if v.r.Store != nil {
		return v.r.Store.Get()
	}
	return v.r.Local, v.r.Present
}

// Set replaces the value, and restarts its TTL even if the two are equal.
func (v *Value[T]) Set(value T) {
	if v.r.Store != nil {
		v.r.Store.Set(value)
		return
	}
	v.r.Local, v.r.Present = value, true
}

// Clear removes the value.
func (v *Value[T]) Clear() {
	if v.r.Store != nil {
		v.r.Store.Clear()
		return
	}
	v.r = repr.Value[T]{}
}
