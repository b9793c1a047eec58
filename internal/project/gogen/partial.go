package gogen

import (
	"errors"
	"fmt"
	"go/types"
)

// partialCodec is the codec of a mergeable aggregate's struct.
func partialCodec(t types.Type) (*structCodec, error) {
	c, err := newStructCodec(t, nesting{outer: []types.Type{t}, marshals: true})
	if err == nil && len(c.members) == 0 {
		err = fmt.Errorf("%s %w", show(t), errNoExportedFields)
	}
	if errors.Is(err, errNoExportedFields) {
		err = fmt.Errorf("%w, and only those are kept in a partial: start their names with a capital, or %s", err, marshalAdvice)
	}
	return c, err
}

const marshalAdvice = "hold the data in an exported field whose type has MarshalBinary and UnmarshalBinary"

// hiddenFields lists the unexported fields that c leaves behind, at any depth.
func hiddenFields(c codec) (hidden []*types.Var) {
	var parts []codec
	switch c := c.(type) {
	case *structCodec:
		hidden, parts = append(hidden, c.hidden...), c.codecs
	case *pointerCodec:
		parts = []codec{c.elem}
	case *listCodec:
		parts = []codec{c.item}
	case *arrayCodec:
		parts = []codec{c.item}
	case *mapCodec:
		parts = []codec{c.key, c.value}
	}
	for _, part := range parts {
		hidden = append(hidden, hiddenFields(part)...)
	}
	return hidden
}

// restoreNils follows the read of a partial. Arrow has no nil slice or map, and without this the
// zero value would come back as something else.
func (g *function) restoreNils(c codec, value string) {
	switch c := c.(type) {
	case *structCodec:
		for i, m := range c.members {
			g.restoreNils(c.codecs[i], value+m.selector)
		}
	case *arrayCodec:
		if _, isFixed := c.item.(*fixedCodec); !isFixed {
			c.each(g, func(k string) { g.restoreNils(c.item, value+"["+k+"]") })
		}
	case *listCodec, *mapCodec, *bytesCodec:
		if _, isString := c.goType().Underlying().(*types.Basic); !isString {
			g.line("if len(%s) == 0 {\n%[1]s = nil\n}", value)
		}
	}
}
