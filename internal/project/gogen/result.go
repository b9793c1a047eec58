package gogen

import (
	"cmp"
	"fmt"
	"go/types"
	"strings"
)

// result writes a function's output.
type result struct {
	writer
	g     *function
	fails bool // the function also returns an error
	// choose is the statement that makes it the output of the call.
	choose string
}

// newResult puts c in the manifest as the result, and sets up its writer.
func (g *function) newResult(c codec, fails bool) *result {
	r := g.newOutput(c, fails)
	g.manifest.Result = c.field()
	g.line("%s", r.choose)
	return r
}

func (g *function) newOutput(c codec, fails bool) *result {
	r, finish := &result{writer: c.writer(g), g: g, fails: fails}, g.local("finish")
	g.method(finish+"() _glue.Array", func() { g.line("return %s", r.finish) })
	r.choose = fmt.Sprintf("_s.call.SetResult(%d, _s.%s)", r.width, finish)
	return r
}

// valueResult is newResult for a function that returns one plain value.
func (g *function) valueResult(sig *signature) (*result, error) {
	c, err := g.resultCodec(codecFor, sig.result.typ)
	if err != nil {
		return nil, err
	}
	return g.newResult(c, sig.fails), nil
}

func (g *function) resultCodec(resolve func(types.Type, options) (codec, error), t types.Type) (codec, error) {
	c, err := resolve(t, g.optionsOf(resultName))
	if err != nil {
		return nil, fmt.Errorf("result: %w", err)
	}
	return c, nil
}

// putCall writes the value of a call as a row. An error from it is that row's error.
func (r *result) putCall(call string) {
	if !r.fails {
		r.g.line("_result := %s", call)
		r.putValue("_result", "")
		return
	}
	r.g.line("_result, _err := %s", call)
	r.putUnlessFailed(func() { r.putValue("_result", "") })
}

// putUnlessFailed writes a null row with the error _err, or if there is none what put writes.
func (r *result) putUnlessFailed(put func()) {
	r.g.line("if _err != nil {\n_c.RowError(_err)")
	r.putNull(r.g)
	r.g.line("} else {")
	put()
	r.g.line("}")
}

// putChecked writes a row. If a part of it might not fit its type, onError writes what then
// becomes of _err.
func (r *result) putChecked(value string, onError func()) {
	before := r.g.spoils
	r.put(value)
	if r.g.spoils > before {
		r.g.line("if _err := _c.Spoiled(); _err != nil {")
		onError()
		r.g.line("}")
	}
}

// putValue writes a row that has an error of its own if it does not fit. place is that of its
// input row, or "" if the call has it already.
func (r *result) putValue(value, place string) {
	r.putChecked(value, func() {
		if place == "" {
			r.rowError()
			return
		}
		r.g.line("_c.Place = %s", place)
		r.rowError()
		r.g.line("_c.Place = _glue.NoPlace")
	})
}

// rowError makes the row just written null, with the error _err.
func (r *result) rowError() { r.g.line("%s.MarkNull(%[1]s.Len() - 1)\n_c.RowError(_err)", r.at) }

// assignCall declares _result as the value of a call. An error from it fails the run.
func (r *result) assignCall(call string) {
	if r.fails {
		r.g.line("_result, _err := %s\nif _err != nil {\n_c.Fail(_err)\nreturn\n}", call)
	} else {
		r.g.line("_result := %s", call)
	}
}

// stopped is an expression that counts the row just written, emits if it is time to, and tells
// whether the host wants no more.
func (r *result) stopped() string {
	return fmt.Sprintf("_c.Add(%s) && !_c.Flush()", cmp.Or(strings.Join(r.varying, "+"), "0"))
}

// endRow follows each row that the task method itself writes.
func (r *result) endRow() { r.g.line("if %s {\nreturn\n}", r.stopped()) }
