package gogen

import "github.com/wasmudf/wasmudf/abi"

func init() {
	shapes = append(shapes, shape{
		title:    "an aggregate of a whole group",
		example:  "func(a udf.Column[A], b udf.Column[B]) R",
		takes:    takes(columnForm),
		gives:    gives(plainForm),
		generate: generateAgg,
	})
}

func generateAgg(g *function, sig *signature) error {
	g.manifest.EvalType = abi.GroupedAgg
	args, constants, err := g.declareColumns(sig)
	if err != nil {
		return err
	}
	out, err := g.valueResult(sig)
	if err != nil {
		return err
	}

	g.groupedRun(func() {
		var columns []string
		g.groupLoop("Input", "_glue.FlushFirst", func() { columns = g.loadColumns(args, "_rows") }, func() {
			out.putCall(call(g.export.object.Name(), append(g.takeColumns(columns), constants...)...))
			out.endRow()
		})
	})
	return nil
}

// takeColumns takes all of the group's unread rows in this batch, and returns each column's part.
func (g *function) takeColumns(columns []string) []string {
	g.line("_from, _to := _g.Row, _g.End\n_g.Row = _to")
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = column + ".Slice(_from, _to)"
	}
	return parts
}
