package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// maxArray is the host's bound on a fixed size.
const maxArray = 1 << 24

// arrayCodec is for arrays, as fixed-size lists.
type arrayCodec struct {
	typed
	item codec
	size int
}

func newArrayCodec(t types.Type, u *types.Array, o options, in nesting) (codec, error) {
	if u.Len() < 1 || u.Len() > maxArray {
		return nil, fmt.Errorf("%s must have from 1 to %d items", show(t), maxArray)
	}
	if types.Identical(u.Elem(), types.Typ[types.Byte]) {
		return newByteArrayCodec(t, int(u.Len()), o)
	}
	item, err := resolve(u.Elem(), o, in)
	if err != nil {
		return nil, err
	}
	return &arrayCodec{typed{t}, item, int(u.Len())}, nil
}

// newByteArrayCodec is for fixed-size binaries, and for the bytes of decimals that are too wide for
// a udf.Decimal.
func newByteArrayCodec(t types.Type, size int, o options) (codec, error) {
	c := &fixedCodec{typed: typed{t}, format: fmt.Sprint("w:", size), width: size, compare: func(g *function, a, b string) string {
		return fmt.Sprintf("%s.Compare(%s[:], %s[:])", g.importName("bytes"), a, b)
	}}
	if _, ok := o["scale"]; !ok || size != 256/8 {
		return c, nil
	}
	d, err := takeDecimalType(o, 256)
	c.format = d.format()
	return c, err
}

func (c *arrayCodec) field() abi.Field {
	return abi.Field{Format: fmt.Sprint("+w:", c.size), Children: []abi.Field{namedField("item", c.item)}}
}

// each writes a loop over the indices.
func (c *arrayCodec) each(g *function, body func(k string)) {
	k := g.local("k")
	g.line("for %s := 0; %[1]s < %d; %[1]s++ {", k, c.size)
	body(k)
	g.line("}")
}

func (c *arrayCodec) reader(g *function) reader {
	at, item := g.field("r", "_glue.Validity"), c.item.reader(g)
	return reader{
		validity: at,
		load: func(array string, borrow bool) {
			g.line("%s.Load(%s)", at, array)
			item.load(child(array, 0), borrow)
		},
		read: func(dst, i string) {
			c.each(g, func(k string) { item.read(dst+"["+k+"]", fmt.Sprintf("(%s*%d+%s)", i, c.size, k)) })
		},
	}
}

func (c *arrayCodec) writer(g *function) writer {
	at, item := g.field("w", "_glue.StructWriter"), c.item.writer(g)
	return writer{
		at: at,
		put: func(value string) {
			g.line("%s.Put()", at)
			c.each(g, func(k string) { item.put(value + "[" + k + "]") })
		},
		pad: func() {
			g.line("%s.Put()", at)
			c.each(g, func(string) { item.pad() })
		},
		finish:  call(at+".Finish", item.finish),
		width:   c.size * item.width,
		varying: item.varying,
	}
}

func (c *arrayCodec) encode(g *function, value string) {
	c.each(g, func(k string) { c.item.encode(g, value+"["+k+"]") })
}

func (c *arrayCodec) decode(g *function, dst string) {
	c.each(g, func(k string) { c.item.decode(g, dst+"["+k+"]") })
}
