package gogen

import "fmt"

// rowLoop writes loops over the _n rows of a batch.
type rowLoop struct {
	g       *function
	args    []arg
	readers []reader
}

// batchTask writes the task method of a function that is called for each row of one batch.
func (g *function) batchTask(args []arg, body func(rowLoop)) {
	in := g.field("batches", "_glue.Batches")
	g.method("task()", func() {
		g.line("if !%s.Next(true) {\nreturn\n}", in)
		g.line("_c, _first, _n := _s.call, %s.First, %[1]s.Rows.Len()", in)
		body(rowLoop{g, args, g.loadReaders(args, in+".Rows")})
	})
}

// open starts the loop, and returns what hoist does.
func (l rowLoop) open() []string {
	slices := l.hoist()
	l.g.line("for _i := 0; _i < _n; _i++ {\n_c.Place = _first + int64(_i)")
	return slices
}

// hoist puts the arguments that are slices already in locals of a known length, which spares the
// loop their loads and bounds checks.
func (l rowLoop) hoist() []string {
	slices := make([]string, len(l.args))
	for i, r := range l.readers {
		if r.slice != "" {
			slices[i] = l.g.local("values")
			l.g.line("%s := %s[:_n]", slices[i], r.slice)
		}
	}
	return slices
}

// call reads row _i, and returns the call of the function on it.
func (l rowLoop) call(slices []string, constants []constant) string {
	return l.g.call(constants, l.values(slices)...)
}

// values reads row _i.
func (l rowLoop) values(slices []string) []string {
	values := make([]string, len(l.args))
	for i, a := range l.args {
		if slices[i] != "" {
			values[i] = fmt.Sprintf("%s[_i]", slices[i])
		} else {
			values[i] = l.g.readLocal(a.codec, l.readers[i], "_i")
		}
	}
	return values
}

// skippingNulls writes a loop twice: for a batch with nulls that the function can't take, and for
// one without. In the loop, skip writes what passes over such a row.
func (l rowLoop) skippingNulls(loop func(skip func())) {
	if hasNulls := anyRequired(l.args, l.readers, "HasNulls()"); hasNulls != "" {
		l.g.line("if %s {", hasNulls)
		loop(func() { l.g.line("if %s {\ncontinue\n}", anyRequired(l.args, l.readers, "IsNull(_i)")) })
		l.g.line("} else {")
		defer l.g.line("}")
	}
	loop(func() {})
}
