package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// structCodec moves a struct field by field. To copy or clear a whole one would be a slow
// memory.copy or memory.fill.
type structCodec struct {
	typed
	members []member
	codecs  []codec
	hidden  []*types.Var
}

func newStructCodec(t types.Type, in nesting) (*structCodec, error) {
	members, hidden, err := in.fieldsOf(t)
	if err != nil {
		return nil, err
	}
	c := &structCodec{typed: typed{t}, members: members, hidden: hidden}
	for _, m := range members {
		field, err := resolveAll(m.typ, m.options, in)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", m.selector[1:], err)
		}
		c.codecs = append(c.codecs, field)
	}
	return c, nil
}

func (c *structCodec) field() abi.Field {
	f := abi.Field{Format: "+s"}
	for i, m := range c.members {
		f.Children = append(f.Children, namedField(m.name, c.codecs[i]))
	}
	return f
}

func (c *structCodec) reader(g *function) reader {
	at := g.field("r", "_glue.Validity")
	var fields []reader
	for _, field := range c.codecs {
		fields = append(fields, field.reader(g))
	}
	return reader{
		validity: at,
		load: func(array string, borrow bool) {
			g.line("%s.Load(%s)", at, array)
			for k, field := range fields {
				field.load(child(array, k), borrow)
			}
		},
		read: func(dst, i string) {
			for k, field := range fields {
				field.read(dst+c.members[k].selector, i)
			}
		},
	}
}

func (c *structCodec) writer(g *function) writer {
	w := writer{at: g.field("w", "_glue.StructWriter")}
	var fields []writer
	var finished, indexed []string
	var row string // the index of the row that is being written
	for _, codec := range c.codecs {
		var field writer
		if fixed, ok := codec.(*fixedCodec); ok {
			field = fixed.fieldWriter(g, &row, w.at+".Len()")
			indexed = append(indexed, field.at)
		} else {
			field = codec.writer(g)
		}
		fields, finished = append(fields, field), append(finished, field.finish)
		w.width, w.varying = w.width+field.width, append(w.varying, field.varying...)
	}
	w.width = max(w.width, 1) // the host counts every row as a byte at least
	w.finish = call(w.at+".Finish", finished...)

	grow := g.local("grow")
	if len(indexed) > 0 {
		g.method(grow+"()", func() {
			g.line("_n := %s.Grow()", w.at)
			for _, at := range indexed {
				g.line("%s.Grow(_n)", at)
			}
		})
	}
	begin := func() {
		if len(indexed) > 0 {
			row = g.local("row")
			g.line("if %s.Full() {\n_s.%s()\n}\n%s := %[1]s.Len()", w.at, grow, row)
		}
		g.line("%s.Put()", w.at)
	}
	w.put = func(value string) {
		begin()
		if len(fields) == 0 {
			g.line("_ = %s", value)
		}
		for k, field := range fields {
			field.put(value + c.members[k].selector)
		}
	}
	w.pad = func() {
		begin()
		for _, field := range fields {
			field.pad()
		}
	}
	return w
}

func (c *structCodec) encode(g *function, value string) {
	if len(c.codecs) == 0 {
		g.line("_ = %s", value)
	}
	for k, field := range c.codecs {
		field.encode(g, value+c.members[k].selector)
	}
}

func (c *structCodec) decode(g *function, dst string) {
	for k, field := range c.codecs {
		field.decode(g, dst+c.members[k].selector)
	}
}
