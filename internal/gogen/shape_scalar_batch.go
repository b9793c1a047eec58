package gogen

import "github.com/wasmudf/wasmudf/abi"

func init() {
	shapes = append(shapes, shape{
		title:    "a scalar by batch",
		example:  "func(a udf.Column[A], b udf.Column[B]) udf.Column[R]",
		takes:    takes(columnForm),
		gives:    gives(columnForm),
		generate: generateBatchScalar,
	})
}

// An error from such a function fails the run. It belongs to no row, and to null the whole batch
// would make results depend on the batch size.
func generateBatchScalar(g *function, sig *signature) error {
	g.manifest.EvalType = abi.Scalar
	args, constants, err := g.declareColumns(sig)
	if err != nil {
		return err
	}
	c, err := resultCodec(columnCodec, sig.result.typ)
	if err != nil {
		return err
	}
	out := g.newResult(c, sig.fails)
	g.manifest.Result.Nullable = true

	in := g.field("batches", "_glue.Batches")
	g.method("run()", func() {
		g.line("if !%s.Next(false) {\nreturn\n}\n_c := _s.call", in)
		columns := g.loadColumns(args, in+".Rows")
		out.assignCall(call(g.export.object.Name(), append(columns, constants...)...))
		out.putColumn("_result")
	})
	return nil
}

// declareColumns declares the parameters of a function that takes columns and then constants.
func (g *function) declareColumns(sig *signature) (args []arg, constants []string, err error) {
	n := sig.leading(columnForm)
	if args, err = newArgs(sig.params[:n]); err != nil {
		return nil, nil, err
	}
	constants, err = g.declare(args, sig.params[n:])
	return args, constants, err
}

// putColumn writes all rows of a udf.Column. Numbers are emitted from where they are.
func (r *result) putColumn(column string) {
	g := r.g
	if r.direct {
		g.line("%s.Borrow(%s.Values())", r.at, column)
		g.line("if %s.NullCount() > 0 {\nfor _i := range %[1]s.Len() {\nif %[1]s.IsNull(_i) {\n%s.MarkNull(_i)\n}\n}\n}", column, r.at)
		g.line("_c.AddBatch(%s.Len())\nif !_c.Flush() {\nreturn\n}", column)
		return
	}
	g.line("_values := %s.Values()\nfor _i := range _values {\nif %[1]s.IsNull(_i) {", column)
	r.putNull(g)
	g.line("} else {")
	r.put("_values[_i]")
	g.line("}")
	r.endRow()
	g.line("}")
}
