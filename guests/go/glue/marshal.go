//go:build wasip1

package glue

import (
	"encoding"
	"errors"
	"unsafe"
)

// A zero value goes as no bytes, since it is part of the empty group, and libraries may refuse to
// marshal a value that their constructor did not make.

type marshaler[T any] interface {
	*T
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// Marshal returns the bytes of a value whose type is named typ. An error spoils the row.
func Marshal[T any, P marshaler[T]](c *Call, value P, typ string) []byte {
	if isZero((*T)(value)) {
		return nil
	}
	data, err := value.MarshalBinary()
	if err != nil {
		c.Spoil(errors.New("can't marshal " + typ + ": " + err.Error()))
		return nil
	}
	return data
}

// Unmarshal sets a value from what Marshal gave. An error fails the call.
func Unmarshal[T any, P marshaler[T]](c *Call, value P, typ string, data []byte) {
	var zero T
	*value = zero
	if len(data) == 0 {
		return
	}
	if err := value.UnmarshalBinary(data); err != nil {
		c.Fail(errors.New("can't unmarshal " + typ + ": " + err.Error()))
	}
}

// isZero looks at the memory, as T may have no ==.
func isZero[T any](value *T) bool {
	for _, b := range unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value)) {
		if b != 0 {
			return false
		}
	}
	return true
}
