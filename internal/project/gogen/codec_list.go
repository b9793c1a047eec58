package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// listCodec is for slices. A nil slice is empty, not null.
type listCodec struct {
	typed
	item codec
}

func newListCodec(t types.Type, u *types.Slice, o options, in nesting) (codec, error) {
	item, err := resolve(u.Elem(), o, in)
	if err != nil {
		return nil, err
	}
	return &listCodec{typed{t}, item}, nil
}

func (c *listCodec) field() abi.Field {
	return abi.Field{Format: "+l", Children: []abi.Field{namedField("item", c.item)}}
}

func (c *listCodec) reader(g *function) reader {
	at, item := g.field("r", "_glue.ListReader"), c.item.reader(g)
	slab := g.field("slab", "_glue.Slab["+g.typeName(c.item.goType())+"]")
	return reader{
		validity: at + ".Validity",
		load: func(array string, borrow bool) {
			g.line("%s.Load(%s)", at, array)
			item.load(child(array, 0), borrow)
		},
		read: func(dst, i string) {
			from, to, list, k := g.local("from"), g.local("to"), g.local("list"), g.local("k")
			g.line("%s, %s := %s.Span(%s)", from, to, at, i)
			g.line("%s := %s.Make(%s - %s)", list, slab, to, from)
			g.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", k, from, to)
			item.read(fmt.Sprintf("%s[%s-%s]", list, k, from), k)
			g.line("}\n%s = %s", dst, list)
		},
	}
}

func (c *listCodec) writer(g *function) writer {
	item := c.item.writer(g)
	w := listWriter(g, item)
	w.put = func(value string) {
		g.line("%s.Put(len(%s))", w.at, value)
		c.eachItem(g, value, item.put)
	}
	return w
}

// listWriter is the writer of a list or map, but for put.
func listWriter(g *function, item writer) writer {
	at := g.field("w", "_glue.ListWriter")
	return writer{
		at:      at,
		pad:     func() { g.line("%s.Put(0)", at) },
		finish:  call(at+".Finish", item.finish),
		width:   4,
		varying: append([]string{fmt.Sprintf("%s.Items()*%d", at, item.width)}, item.varying...),
	}
}

func (c *listCodec) eachItem(g *function, list string, body func(item string)) {
	k := g.local("k")
	g.line("for %s := range %s {\n_ = %[1]s", k, list)
	body(list + "[" + k + "]")
	g.line("}")
}

func (c *listCodec) encode(g *function, value string) {
	g.line("_e.Count(len(%s))", value)
	c.eachItem(g, value, func(item string) { c.item.encode(g, item) })
}

func (c *listCodec) decode(g *function, dst string) {
	g.line("%s = make(%s, _d.Count())", dst, g.typeName(c.typ))
	c.eachItem(g, dst, func(item string) { c.item.decode(g, item) })
}
