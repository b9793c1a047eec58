package gogen

import (
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// numbers are laid out alike in Go and Arrow. An int has 64 bits in a guest.
var numbers = map[types.BasicKind]struct {
	format string
	width  int
}{
	types.Int8: {"c", 1}, types.Int16: {"s", 2}, types.Int32: {"i", 4}, types.Int64: {"l", 8}, types.Int: {"l", 8},
	types.Uint8: {"C", 1}, types.Uint16: {"S", 2}, types.Uint32: {"I", 4}, types.Uint64: {"L", 8}, types.Uint: {"L", 8},
	types.Float32: {"f", 4}, types.Float64: {"g", 8},
}

// fixedCodec is for types of a fixed width.
type fixedCodec struct {
	typed
	format string
	width  int
	// conversion is nil if the Go type has the Arrow layout.
	conversion *conversion
}

// conversion goes between a Go type and the one that has its Arrow layout.
type conversion struct {
	stored               string
	fromStored, toStored func(g *function, value string) string
}

func (c *fixedCodec) field() abi.Field { return abi.Field{Format: c.format} }

func (c *fixedCodec) stored(g *function) string {
	if c.conversion != nil {
		return c.conversion.stored
	}
	return g.typeName(c.typ)
}

func (c *fixedCodec) fromStored(g *function, value string) string {
	if c.conversion != nil {
		return c.conversion.fromStored(g, value)
	}
	return value
}

func (c *fixedCodec) toStored(g *function, value string) string {
	if c.conversion != nil {
		return c.conversion.toStored(g, value)
	}
	return value
}

func (c *fixedCodec) reader(g *function) reader {
	at := g.field("r", "_glue.FixedReader["+c.stored(g)+"]")
	r := reader{
		validity: at + ".Validity",
		load:     func(array string, _ bool) { g.line("%s.Load(%s)", at, array) },
		read:     func(dst, i string) { g.line("%s = %s", dst, c.fromStored(g, at+".Values["+i+"]")) },
	}
	if c.conversion == nil {
		r.slice = at + ".Values"
	}
	return r
}

func (c *fixedCodec) writer(g *function) writer {
	at := g.field("w", "_glue.FixedWriter["+c.stored(g)+"]")
	return writer{
		at:     at,
		direct: c.conversion == nil,
		put:    func(value string) { g.line("%s.Put(%s)", at, c.toStored(g, value)) },
		pad:    func() { g.line("%s.Put(0)", at) },
		finish: at + ".Finish()",
		width:  c.width,
	}
}

func (c *fixedCodec) encode(g *function, value string) {
	g.line("_glue.Encode(_e, %s)", c.toStored(g, value))
}

func (c *fixedCodec) decode(g *function, dst string) {
	g.line("%s = %s", dst, c.fromStored(g, "_glue.Decode["+c.stored(g)+"](_d)"))
}
