package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// pointerCodec makes its element nullable.
type pointerCodec struct {
	typed
	elem codec
}

func newPointerCodec(t types.Type, u *types.Pointer, o options, in nesting) (codec, error) {
	elem, err := resolve(u.Elem(), o, in)
	if err != nil {
		return nil, err
	}
	if elem.field().Nullable {
		return nil, fmt.Errorf("%s is nullable twice: use %s", show(t), show(u.Elem()))
	}
	return &pointerCodec{typed{t}, elem}, nil
}

func (c *pointerCodec) field() abi.Field {
	f := c.elem.field()
	f.Nullable = true
	return f
}

func (c *pointerCodec) reader(g *function) reader {
	elem := c.elem.reader(g)
	return reader{
		validity: elem.validity,
		load:     elem.load,
		elem:     &elem,
		read: func(dst, i string) {
			slab, p := g.field("slab", "_glue.Slab["+g.typeName(c.elem.goType())+"]"), g.local("ptr")
			g.line("if %s.IsNull(%s) {\n%s = nil\n} else {\n%s := %s.New()", elem.validity, i, dst, p, slab)
			elem.read("(*"+p+")", i)
			g.line("%s = %s\n}", dst, p)
		},
	}
}

// readLocal reads row i into a new variable for a direct call. A pointer points at another local,
// which stays on the stack unless the function keeps it.
func (g *function) readLocal(c codec, r reader, i string) string {
	name := g.variable(c)
	p, ok := c.(*pointerCodec)
	if !ok {
		r.read(name, i)
		return name
	}
	g.line("if !%s.IsNull(%s) {", r.validity, i)
	g.line("%s = &%s\n}", name, g.readLocal(p.elem, *r.elem, i))
	return name
}

func (c *pointerCodec) writer(g *function) writer {
	elem := c.elem.writer(g)
	w := elem
	w.direct = false
	w.put = func(value string) {
		g.line("if %s == nil {", value)
		elem.putNull(g)
		g.line("} else {")
		elem.put("(*" + value + ")")
		g.line("}")
	}
	return w
}

func (c *pointerCodec) encode(g *function, value string) {
	g.line("_glue.Encode(_e, %s != nil)\nif %[1]s != nil {", value)
	c.elem.encode(g, "(*"+value+")")
	g.line("}")
}

func (c *pointerCodec) decode(g *function, dst string) {
	g.line("if _glue.Decode[bool](_d) {")
	elem := g.variable(c.elem)
	c.elem.decode(g, elem)
	g.line("%s = &%s\n}", dst, elem)
}
