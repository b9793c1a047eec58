package gogen

import (
	"fmt"

	"github.com/wasmudf/wasmudf/abi"
)

func init() {
	shapes = append(shapes, shape{
		title:    "a scalar by row",
		example:  "func(a A, b B) R",
		takes:    takes(plainForm),
		gives:    gives(plainForm),
		generate: generateRowScalar,
	})
}

func generateRowScalar(g *function, sig *signature) error {
	g.manifest.EvalType = abi.Scalar
	args, err := newArgs(sig.params)
	if err != nil {
		return err
	}
	if _, err := g.declare(args, nil); err != nil {
		return err
	}
	out, err := g.valueResult(sig)
	if err != nil {
		return err
	}

	in := g.field("batches", "_glue.Batches")
	g.method("run()", func() {
		g.line("if !%s.Next(true) {\nreturn\n}", in)
		g.line("_c, _first, _n := _s.call, %s.First, %[1]s.Rows.Len()", in)
		loop := rowLoop{g: g, args: args, readers: g.loadReaders(args, in+".Rows"), out: out}
		if hasNulls := anyRequired(args, loop.readers, "HasNulls()"); hasNulls != "" {
			g.line("if %s {", hasNulls)
			loop.general(anyRequired(args, loop.readers, "IsNull(_i)"))
			g.line("return\n}")
		}
		if out.direct && !out.fails {
			loop.dense()
		} else {
			loop.general("")
		}
	})
	return nil
}

// rowLoop writes loops over the _n rows of a batch.
type rowLoop struct {
	g       *function
	args    []arg
	readers []reader
	out     *result
}

// general gives null without a call where isNull holds, unless that is "".
func (l rowLoop) general(isNull string) {
	slices := l.open()
	if isNull != "" {
		l.g.line("if %s {", isNull)
		l.out.putNull(l.g)
		l.out.endRow()
		l.g.line("continue\n}")
	}
	l.out.putCall(l.call(slices))
	l.out.endRow()
	l.g.line("}")
}

// dense stores numbers straight into the output, with no check for each row.
func (l rowLoop) dense() {
	l.g.line("_out := %s.Extend(_n)[:_n]", l.out.at)
	slices := l.open()
	l.g.line("_out[_i] = %s\n}\n_c.AddBatch(_n)", l.call(slices))
}

// open starts the loop. Arguments that are slices already go in locals of a known length, which
// spares the loop their loads and bounds checks.
func (l rowLoop) open() []string {
	slices := make([]string, len(l.args))
	for i, r := range l.readers {
		if r.slice != "" {
			slices[i] = l.g.local("values")
			l.g.line("%s := %s[:_n]", slices[i], r.slice)
		}
	}
	l.g.line("for _i := 0; _i < _n; _i++ {\n_c.Place = _first + int64(_i)")
	return slices
}

// call reads row _i, and returns the call of the function on it.
func (l rowLoop) call(slices []string) string {
	values := make([]string, len(l.args))
	for i, a := range l.args {
		if slices[i] != "" {
			values[i] = fmt.Sprintf("%s[_i]", slices[i])
		} else {
			values[i] = l.g.readLocal(a.codec, l.readers[i], "_i")
		}
	}
	return call(l.g.export.object.Name(), values...)
}
