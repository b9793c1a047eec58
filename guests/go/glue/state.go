//go:build wasip1

package glue

// variable is one of a function's state variables. Its methods act on the group that the call is
// at. A key is empty except for a map's entry, and all slices must be on the heap.
type variable struct {
	call  *Call
	index int32
	// spare has the cursors of finished loops, for the sake of their buffers.
	spare []*scan
}

// get reads into buffer, or into a larger one if it must.
func (v *variable) get(key, buffer []byte) (value []byte, found bool) {
	for {
		buffer = buffer[:cap(buffer)]
		size := int(hostStateGet(v.call.Place, v.index, addrOfSlice(key), int32(len(key)), addrOfSlice(buffer), int32(len(buffer))))
		if size <= len(buffer) {
			return buffer[:max(size, 0)], size >= 0
		}
		buffer = heapBytes(size + size/4)
	}
}

func (v *variable) put(key, value []byte) {
	hostStatePut(v.call.Place, v.index, addrOfSlice(key), int32(len(key)), addrOfSlice(value), int32(len(value)))
}

func (v *variable) delete(key []byte) {
	hostStateDelete(v.call.Place, v.index, addrOfSlice(key), int32(len(key)))
}

// Exists asks for a list's or map's first entry, with no room for it.
func (v *variable) Exists() bool {
	return hostStateScan(v.call.Place, v.index, 0, 0, addrOf(&nothing), 0) != 0
}

// heapBytes is never inlined, so that its result cannot be on a stack.
//
//go:noinline
func heapBytes(size int) []byte { return make([]byte, size) }

// Codec is the generated code that encodes and decodes a T.
type Codec[T any] struct {
	Encode func(*Encoder, T)
	Decode func(*Decoder) T
}

// coder is a Codec with its working memory.
type coder[T any] struct {
	Codec[T]
	encoder Encoder
	decoder Decoder
}

// encode returns bytes that are valid until the encoder's next use.
func (c *coder[T]) encode(value T) []byte {
	c.encoder.data = c.encoder.data[:0]
	c.Encode(&c.encoder, value)
	return c.encoder.data
}

func (c *coder[T]) decode(data []byte) T {
	c.decoder.data, c.decoder.at = data, 0
	return c.Decode(&c.decoder)
}

func (c *coder[T]) init(codec Codec[T]) { c.Codec, c.encoder.data = codec, heapBytes(256) }
