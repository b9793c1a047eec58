package udftest

import "encoding/binary"

// Rows go in as an Arrow stream, because the types of text are guessed, and it has no bytes or maps.
// This file writes the little of FlatBuffers that a stream's messages need.

var le = binary.LittleEndian

// table is a FlatBuffers table, by field number. A field is an int, a string, a table, a []table
// or pairs.
type table []any

// pairs is a vector of structs of two 64-bit numbers.
type pairs [][2]int

// The members of Arrow's unions MessageHeader and Type.
const (
	schemaMessage = 1
	batchMessage  = 3

	arrowNull        = 1
	arrowInt         = 2
	arrowFloat       = 3
	arrowBinary      = 4
	arrowString      = 5
	arrowBool        = 6
	arrowDecimal     = 7
	arrowDate        = 8
	arrowTime        = 9
	arrowTimestamp   = 10
	arrowInterval    = 11
	arrowList        = 12
	arrowStruct      = 13
	arrowFixedBinary = 15
	arrowMap         = 17
	arrowDuration    = 18
)

// batch is a record batch's arrays, in depth-first order.
type batch struct {
	nodes, buffers pairs
	body           []byte
}

func (b *batch) addBuffer(data []byte) {
	b.buffers = append(b.buffers, [2]int{len(b.body), len(data)})
	b.body = pad(append(b.body, data...), 0)
}

// stream returns a whole Arrow stream of this one batch.
func (b *batch) stream(fields []table, rows int) []byte {
	const littleEndian, marker = 0, 0xffffffff
	var out []byte
	message := func(kind int, header table, body []byte) {
		const version5 = 4
		meta := pad(refer(make([]byte, 4), 0, table{version5, kind, header, len(body)}), 0)
		out = le.AppendUint32(le.AppendUint32(out, marker), uint32(len(meta)))
		out = append(append(out, meta...), body...)
	}
	message(schemaMessage, table{littleEndian, fields}, nil)
	message(batchMessage, table{rows, b.nodes, b.buffers}, b.body)
	return le.AppendUint32(le.AppendUint32(out, marker), 0)
}

// pad appends zeros until the length is rest more than a multiple of 8.
func pad(out []byte, rest int) []byte {
	for len(out)%8 != rest {
		out = append(out, 0)
	}
	return out
}

// refer appends a value, and makes the offset at from point to it.
func refer(out []byte, from int, value any) []byte {
	if t, ok := value.(table); ok {
		return referTable(out, from, t)
	}
	out = pad(out, 4) // so that what follows the length is aligned
	le.PutUint32(out[from:], uint32(len(out)-from))
	switch v := value.(type) {
	case string:
		out = append(append(le.AppendUint32(out, uint32(len(v))), v...), 0)
	case pairs:
		out = le.AppendUint32(out, uint32(len(v)))
		for _, pair := range v {
			out = le.AppendUint64(le.AppendUint64(out, uint64(pair[0])), uint64(pair[1]))
		}
	case []table:
		out = le.AppendUint32(out, uint32(len(v)))
		start := len(out)
		out = append(out, make([]byte, 4*len(v))...)
		for i, t := range v {
			out = referTable(out, start+4*i, t)
		}
	}
	return out
}

// referTable gives each field 8 bytes: in little-endian order they serve for a number of any width.
// A nil field is absent.
func referTable(out []byte, from int, t table) []byte {
	out = pad(out, 0)
	vtable, size := len(out), 8+8*len(t)
	out = le.AppendUint16(le.AppendUint16(out, uint16(4+2*len(t))), uint16(size))
	for i, value := range t {
		offset := 0
		if value != nil {
			offset = 8 + 8*i
		}
		out = le.AppendUint16(out, uint16(offset))
	}
	out = pad(out, 0)
	start := len(out)
	out = append(out, make([]byte, size)...)
	le.PutUint32(out[from:], uint32(start-from))
	le.PutUint32(out[start:], uint32(start-vtable))
	for i, value := range t {
		if n, ok := value.(int); ok {
			le.PutUint64(out[start+8+8*i:], uint64(n))
		} else if value != nil {
			out = refer(out, start+8+8*i, value)
		}
	}
	return out
}
