package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// mapCodec is for maps. It writes entries in key order, so that output is the same on every run.
// A nil map is empty, not null.
type mapCodec struct {
	typed
	key, value codec
}

func newMapCodec(t types.Type, u *types.Map, o options, in nesting) (codec, error) {
	key, err := resolveAll(u.Key(), o.ofKeys(), in.withoutMarshaling())
	if err != nil {
		return nil, fmt.Errorf("the keys, whose options start with %q: %w", keyPrefix, err)
	}
	if !isOrdered(key) {
		return nil, fmt.Errorf("the keys of a map can't be null or hold a pointer, as %s does", show(u.Key()))
	}
	value, err := resolve(u.Elem(), o, in)
	if err != nil {
		return nil, err
	}
	return &mapCodec{typed{t}, key, value}, nil
}

func (c *mapCodec) field() abi.Field {
	entry := []abi.Field{namedField("key", c.key), namedField("value", c.value)}
	return abi.Field{Format: "+m", Children: []abi.Field{{Name: "entries", Format: "+s", Children: entry}}}
}

func (c *mapCodec) reader(g *function) reader {
	at, key, value := g.field("r", "_glue.ListReader"), c.key.reader(g), c.value.reader(g)
	return reader{
		validity: at + ".Validity",
		load: func(array string, borrow bool) {
			g.line("%s.Load(%s)", at, array)
			key.load(child(child(array, 0), 0), borrow)
			value.load(child(child(array, 0), 1), borrow)
		},
		read: func(dst, i string) {
			from, to, j := g.local("from"), g.local("to"), g.local("k")
			g.line("%s, %s := %s.Span(%s)", from, to, at, i)
			g.line("%s = make(%s, %s-%s)", dst, g.typeName(c.typ), to, from)
			k, v := g.variable(c.key), g.variable(c.value)
			g.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", j, from, to)
			key.read(k, j)
			value.read(v, j)
			g.line("%s[%s] = %s\n}", dst, k, v)
			g.line("if len(%s) != int(%s-%s) {\n_s.call.Fail(_glue.RepeatedKey(%q))\n}", dst, to, from, show(c.typ))
		},
	}
}

func (c *mapCodec) writer(g *function) writer {
	entries, key, value := g.field("w", "_glue.StructWriter"), c.key.writer(g), c.value.writer(g)
	w := listWriter(g, writer{
		finish:  call(entries+".Finish", key.finish, value.finish),
		width:   key.width + value.width,
		varying: append(key.varying, value.varying...),
	})
	w.put = func(m string) {
		g.line("%s.Put(len(%s))", w.at, m)
		c.eachEntry(g, m, func(k, v string) {
			g.line("%s.Put()", entries)
			key.put(k)
			value.put(v)
		})
	}
	return w
}

func (c *mapCodec) eachEntry(g *function, m string, body func(k, v string)) {
	if b, ok := c.key.goType().Underlying().(*types.Basic); !ok || b.Info()&(types.IsInteger|types.IsString) == 0 {
		c.eachComparedEntry(g, m, body)
		return
	}
	keys, k, v := g.field("keys", "[]"+g.typeName(c.key.goType())), g.local("key"), g.local("v")
	g.line("%s = _glue.SortedKeys(%[1]s, %s)", keys, m)
	g.line("for _, %s := range %s {\n%s := %s[%[1]s]", k, keys, v, m)
	body(k, v)
	g.line("}")
}

func (c *mapCodec) eachComparedEntry(g *function, m string, body func(k, v string)) {
	key, i := g.typeName(c.key.goType()), g.local("k")
	entries := g.field("entries", fmt.Sprintf("[]_glue.Entry[%s, %s]", key, g.typeName(c.value.goType())))
	g.line("%s = _glue.SortedEntries(%[1]s, %s, func(_a, _b %s) int {", entries, m, key)
	g.compare(c.key, "_a", "_b")
	g.line("return 0\n})\nfor %s := range %s {", i, entries)
	body(entries+"["+i+"].Key", entries+"["+i+"].Value")
	g.line("}")
}

func (c *mapCodec) encode(g *function, value string) {
	g.line("_e.Count(len(%s))", value)
	c.eachEntry(g, value, func(k, v string) {
		c.key.encode(g, k)
		c.value.encode(g, v)
	})
}

func (c *mapCodec) decode(g *function, dst string) {
	g.line("%s = %s{}\nfor range _d.Count() {", dst, g.typeName(c.typ))
	k, v := g.variable(c.key), g.variable(c.value)
	c.key.decode(g, k)
	c.value.decode(g, v)
	g.line("%s[%s] = %s\n}", dst, k, v)
}
