package gogen

import (
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// rowCodec is the codec of a type whose fields are columns.
func rowCodec(t types.Type) (codec, error) {
	c, err := codecFor(t)
	if err != nil {
		return nil, err
	}
	if _, ok := c.(*structCodec); !ok {
		return nil, fmt.Errorf("a row must be a struct whose fields are columns, not %s", show(t))
	}
	return c, nil
}

// rowsCodec is the codec of In, for a parameter that is an iter.Seq[In].
func rowsCodec(p param) (codec, error) {
	items := iterItems(p.typ)
	if len(items) != 1 {
		return nil, fmt.Errorf("parameter %s must be an iter.Seq of a struct, not %s", p.name, show(p.typ))
	}
	c, err := rowCodec(items[0])
	if err != nil {
		return nil, fmt.Errorf("parameter %s: %w", p.name, err)
	}
	return c, nil
}

// rowIterator declares _input as an iterator over the current group's rows.
func (g *function) rowIterator(c codec, r reader) {
	var row string
	g.groupIterator(g.typeName(c.goType()), func() { row = g.variable(c) }, func() {
		g.line(takeRow)
		r.read(row, "_i")
		g.line("%s", yield(row))
	})
}

// key is a function's key: one value, or a struct with a field for each key column.
type key struct {
	codec  codec
	reader reader
}

// declareKey puts p in the manifest as the key.
func (g *function) declareKey(p param) (*key, error) {
	c, err := codecFor(p.typ)
	if err != nil {
		return nil, fmt.Errorf("parameter %s: %w", p.name, err)
	}
	k := &key{c, c.reader(g)}
	if g.manifest.Key = []abi.Field{namedField(p.name, c)}; k.isStruct() {
		g.manifest.Key = c.field().Children
	}
	return k, nil
}

func (k *key) isStruct() bool {
	_, ok := k.codec.(*structCodec)
	return ok
}

// load points the reader at _keys.
func (k *key) load() {
	switch {
	case !k.isStruct():
		k.reader.load(child("_keys", 0), false)
	case len(k.codec.field().Children) > 0: // with no key columns, _keys is null
		k.reader.load("_keys", false)
	}
}

// read returns a variable that holds the current group's key.
func (k *key) read(g *function) string {
	name := g.variable(k.codec)
	k.reader.read(name, "_g.Index")
	return name
}

// rowsResult writes the rows of a function that returns iter.Seq[Out] or iter.Seq2[Out, error].
type rowsResult struct {
	*result
	row          types.Type
	yieldsErrors bool
}

func (g *function) rowsResult(sig *signature) (*rowsResult, error) {
	if !gives(valueIterForm)(sig) {
		return nil, fmt.Errorf("it must return iter.Seq[Out] or iter.Seq2[Out, error], and perhaps an error after it")
	}
	items := iterItems(sig.result.typ)
	if len(items) == 2 && !isError(items[1]) {
		return nil, fmt.Errorf("result: the second type of an iter.Seq2 must be error, not %s", show(items[1]))
	}
	c, err := resultCodec(rowCodec, items[0])
	if err != nil {
		return nil, err
	}
	return &rowsResult{g.newResult(c, sig.fails), items[0], len(items) == 2}, nil
}

// putRows writes all rows of the iterator that a call returns, where nil has none. Any error
// fails the run.
func (r *rowsResult) putRows(call string) {
	g := r.g
	r.assignCall(call)
	g.line("if _result != nil {")
	if r.yieldsErrors {
		g.line("_result(func(_row %s, _err error) bool {\nif _err != nil {\n_c.Fail(_err)\nreturn false\n}", g.typeName(r.row))
	} else {
		g.line("_result(func(_row %s) bool {", g.typeName(r.row))
	}
	r.put("_row")
	g.line("return !(%s)\n})\n}", r.stopped())
}
