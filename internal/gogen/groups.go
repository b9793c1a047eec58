package gogen

import "fmt"

// groupLoop writes the loop over a stream's groups, with the cursor in _g. load writes the method
// that takes each new batch as _rows and _keys, and body the code for one group.
func (g *function) groupLoop(stream, mode string, load, body func()) {
	name := "load" + stream
	g.method(name+"(_rows, _keys _glue.Array)", load)
	g.line("_g.Open(_c, _glue.%s, %s, _s.%s)\nfor _g.Next() {", stream, mode, name)
	body()
	g.line("}")
}

// groupedRun writes the run method of a grouped function.
func (g *function) groupedRun(body func()) {
	cursor := g.field("groups", "_glue.Groups")
	g.method("run()", func() {
		g.line("_c, _g := _s.call, &%s", cursor)
		body()
	})
}

// moreRows is true while the group whose turn is _turn has unread rows, from _g.Row up to _g.End.
const moreRows = "_g.Turn == _turn && (_g.Row < _g.End || _g.Refill())"

// groupIterator declares _input as an iterator over the current group. It is a function literal
// beside the call, so that the compiler can inline the user's loop into it and allocate nothing.
// items are the types that it yields. before runs once, and step while there are unread rows.
func (g *function) groupIterator(items string, before, step func()) {
	g.line("_turn := _g.Turn\n_input := func(_yield func(%s) bool) {", items)
	before()
	g.line("for %s {", moreRows)
	step()
	g.line("}\n}")
}

// takeRow declares _i as the next unread row.
const takeRow = "_i := _g.Row\n_g.Row = _i + 1"

func yield(values ...string) string {
	return fmt.Sprintf("if !%s {\nreturn\n}", call("_yield", values...))
}
