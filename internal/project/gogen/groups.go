package gogen

import "fmt"

// cursor is a variable that points at a glue.Groups or a glue.Rows.
type cursor struct {
	name, stream string
	// ungrouped says that failures name the row last read, and not a key.
	ungrouped bool
}

var (
	inputGroups   = cursor{name: "_g", stream: "Input"}
	rightGroups   = cursor{name: "_right", stream: "Right"}
	initialGroups = cursor{name: "_g", stream: "Initial"}
	timerGroups   = cursor{name: "_g", stream: "Timers"}
	inputRows     = cursor{name: "_g", stream: "Input", ungrouped: true}
)

// loader writes the method that takes each new batch as _rows and _keys, and returns it.
func (c cursor) loader(g *function, load func()) string {
	name := g.local("load" + c.stream)
	g.method(name+"(_rows, _keys _glue.Array)", load)
	return "_s." + name
}

// open puts the cursor before its stream's first group.
func (c cursor) open(g *function, mode string, load func()) {
	g.line("%s.Open(_c, _glue.%s, %s, %s)", c.name, c.stream, mode, c.loader(g, load))
}

// loop writes the loop over the stream's groups. body writes the code for one.
func (c cursor) loop(g *function, mode string, load, body func()) {
	c.open(g, mode, load)
	g.line("for %s.Next() {", c.name)
	body()
	g.line("}")
}

// groupedTask writes the task method of a grouped function.
func (g *function) groupedTask(body func()) { g.groupedMethod("task()", body) }

func (g *function) groupedMethod(head string, body func()) {
	groups := g.field("groups", "_glue.Groups")
	g.method(head, func() {
		g.line("_c, _g := _s.call, &%s", groups)
		body()
	})
}

// streamTask writes the task method of a function that is called once for all of inputRows.
func (g *function) streamTask(mode string, load, body func()) {
	g.streamMethod("task()", mode, load, body)
}

func (g *function) streamMethod(head, mode string, load, body func()) {
	rows := g.field("rows", "_glue.Rows")
	g.method(head, func() {
		g.line("_c, _g := _s.call, &%s\n_g.Open(_c, %s, %s)\ndefer _g.Close()", rows, mode, inputRows.loader(g, load))
		body()
	})
}

// more is true while the group has unread rows, from Row up to End.
func (c cursor) more() string { return fmt.Sprintf("(%s.Row < %[1]s.End || %[1]s.Refill())", c.name) }

// iterator declares and returns an iterator over the current group. It is a function literal
// beside the call, so that the compiler can inline the user's loop into it and allocate nothing.
// items are the types that it yields. before runs once, and step while there are unread rows.
func (c cursor) iterator(g *function, items string, before, step func()) string {
	turn, name := g.local("turn"), g.local("input")
	g.line("%s := %s.Turn\n%s := func(_yield func(%s) bool) {", turn, c.name, name, items)
	before()
	g.line("for %s.Turn == %s && %s {", c.name, turn, c.more())
	step()
	g.line("}\n}")
	return name
}

// takeRow declares _i as the next unread row.
func (c cursor) takeRow(g *function) {
	g.line("_i := %s.Row\n%[1]s.Row = _i + 1", c.name)
	if c.ungrouped {
		g.line("_c.Place = %s.First + int64(_i)", c.name)
	}
}

// takeAll takes the group's unread rows in this batch, and returns their bounds.
func (c cursor) takeAll(g *function) (from, to string) {
	from, to = g.local("from"), g.local("to")
	g.line("%s, %s := %s.Row, %[3]s.End\n%[3]s.Row = %[2]s", from, to, c.name)
	return from, to
}

// takeColumns is takeAll for columns of the batch. It returns each one's part.
func (c cursor) takeColumns(g *function, columns []string) []string {
	from, to := c.takeAll(g)
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = call(column+".Slice", from, to)
	}
	return parts
}

func yield(values ...string) string {
	return fmt.Sprintf("if !%s {\nreturn\n}", call("_yield", values...))
}
