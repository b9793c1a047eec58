package gogen

import (
	"fmt"
	"go/types"
	"maps"
)

// marshaledCodec moves a value as the bytes of its own MarshalBinary. It serves only partials, so
// state never asks it to encode.
type marshaledCodec struct{ bytesCodec }

func newMarshaledCodec(t types.Type) codec { return &marshaledCodec{bytesCodec{typed{t}, binaryKind}} }

// isMarshaled reports whether t must go as its own bytes: it can, and no Arrow type holds all of it.
func (in nesting) isMarshaled(t types.Type, o options) bool {
	if !in.marshals || !canMarshal(t) || namedCodecs[valueName(t)] != nil {
		return false
	}
	c, err := resolve(t, maps.Clone(o), in.withoutMarshaling())
	return err != nil || len(hiddenFields(c)) > 0
}

// canMarshal reports whether *t is an encoding.BinaryMarshaler and an encoding.BinaryUnmarshaler.
func canMarshal(t types.Type) bool {
	data := types.NewParam(0, nil, "", byteSlice)
	err := types.NewParam(0, nil, "", types.Universe.Lookup("error").Type())
	method := func(name string, params, results *types.Tuple) *types.Func {
		return types.NewFunc(0, nil, name, types.NewSignatureType(nil, nil, nil, params, results, false))
	}
	return types.Implements(types.NewPointer(t), types.NewInterfaceType([]*types.Func{
		method("MarshalBinary", nil, types.NewTuple(data, err)),
		method("UnmarshalBinary", types.NewTuple(data), types.NewTuple(err)),
	}, nil).Complete())
}

var byteSlice = types.NewSlice(types.Typ[types.Byte])

func (c *marshaledCodec) reader(g *function) reader {
	bytes := &bytesCodec{typed{byteSlice}, binaryKind}
	r := bytes.reader(g)
	read := r.read
	r.read = func(dst, i string) {
		data := g.variable(bytes)
		read(data, i)
		g.line("_glue.Unmarshal(_s.call, &%s, %q, %s)", dst, show(c.typ), data)
	}
	return r
}

func (c *marshaledCodec) writer(g *function) writer {
	w := c.bytesCodec.writer(g)
	put := w.put
	w.put = func(value string) {
		g.spoils++
		put(fmt.Sprintf("_glue.Marshal(_s.call, &%s, %q)", value, show(c.typ)))
	}
	return w
}
