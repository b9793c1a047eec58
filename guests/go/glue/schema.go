//go:build wasip1

package glue

import (
	"unsafe"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

// Schema makes a new copy of the schema of Input, Right or Initial.
func (c *Call) Schema(stream Stream) udf.Schema {
	return readField(follow[cSchema](c.request, c.request.schemas[stream])).Children
}

func readField(s *cSchema) udf.Field {
	f := udf.Field{
		Name:       readText(follow[byte](s, s.name)),
		Format:     readText(follow[byte](s, s.format)),
		Nullable:   s.flags&flagNullable != 0,
		KeysSorted: s.flags&flagKeysSorted != 0,
		Metadata:   readMetadata(unsafe.Pointer(follow[byte](s, s.metadata))),
		Children:   make([]udf.Field, s.childCount),
	}
	for i, child := range unsafe.Slice(follow[Addr](s, s.children), s.childCount) {
		f.Children[i] = readField(follow[cSchema](s, child))
	}
	return f
}

func readText(text *byte) string {
	n := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

// Metadata is a count of pairs and then their strings, each after its length.
func readMetadata(at unsafe.Pointer) [][2]string {
	if at == nil {
		return nil
	}
	pairs, offset := make([][2]string, *(*int32)(at)), 4
	for i := range 2 * len(pairs) {
		size := int(*(*int32)(unsafe.Add(at, offset)))
		pairs[i/2][i%2] = string(unsafe.Slice((*byte)(unsafe.Add(at, offset+4)), size))
		offset += 4 + size
	}
	return pairs
}

// schemaNode is an ArrowSchema, and keeps alive what that points at.
type schemaNode struct {
	schema   cSchema
	text     Encoder
	children []schemaNode
	links    []Addr
}

func (n *schemaNode) write(f udf.Field) Addr {
	n.text.Count(len(f.Metadata))
	for _, pair := range f.Metadata {
		n.text.String(pair[0])
		n.text.String(pair[1])
	}
	format := len(n.text.data)
	n.text.data = append(n.text.data, f.Format+"\x00"+f.Name+"\x00"...)

	s := &n.schema
	s.format, s.name = addrOf(&n.text.data[format]), addrOf(&n.text.data[format+len(f.Format)+1])
	if len(f.Metadata) > 0 {
		s.metadata = addrOfSlice(n.text.data)
	}
	if f.Nullable {
		s.flags |= flagNullable
	}
	if f.KeysSorted {
		s.flags |= flagKeysSorted
	}
	n.children, n.links = make([]schemaNode, len(f.Children)), make([]Addr, len(f.Children))
	for i, child := range f.Children {
		n.links[i] = n.children[i].write(child)
	}
	s.childCount, s.children = int64(len(n.links)), addrOfSlice(n.links)
	return addrOf(s)
}
